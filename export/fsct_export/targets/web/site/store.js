// The examples that were taught in this browser. Each site, by its path, has a database of its own.

const NAME = `fsct ${new URL(".", import.meta.url).pathname}`;
const FORMAT = 1;
const EXAMPLES = "examples";
const REFUSED = "This browser would not store the change. Free some space, or allow this site to store data.";

function openDatabase() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(NAME, FORMAT);
    request.onupgradeneeded = () => request.result.createObjectStore(EXAMPLES, { keyPath: "id", autoIncrement: true });
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(new Error(REFUSED, { cause: request.error }));
  });
}

/** All of `work` is stored, or none. */
async function transact(mode, work) {
  const database = await openDatabase();
  const transaction = database.transaction(EXAMPLES, mode, { durability: "strict" });
  const request = work(transaction.objectStore(EXAMPLES));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request?.result);
    transaction.onabort = () => reject(new Error(REFUSED, { cause: transaction.error }));
  }).finally(() => database.close());
}

/** Each is { id, pose, picture (JPEG bytes), body, fingerprint, embedding }. */
export const examples = () => transact("readonly", (store) => store.getAll());
export const put = (all) => transact("readwrite", (store) => all.forEach((example) => store.put(example)));
export const remove = (all) => transact("readwrite", (store) => all.forEach(({ id }) => store.delete(id)));
