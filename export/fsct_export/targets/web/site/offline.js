// The service worker. Export puts `RELEASE` above: a version, and the files to keep.

const PREFIX = `fsct ${registration.scope} `; // of the caches of all this site's releases
const CACHE = PREFIX + RELEASE.version;

self.oninstall = (event) => {
  const requests = RELEASE.files.map((file) => new Request(file, { cache: "no-cache" }));
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(requests)).then(() => skipWaiting()));
};

self.onactivate = (event) => {
  event.waitUntil(deleteOldCaches().then(() => clients.claim()));
};

async function deleteOldCaches() {
  const old = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
}

async function respond(request) {
  const cache = await caches.open(CACHE);
  const [address] = request.url.split(/[?#]/);
  const cached = await cache.match(address === registration.scope ? "index.html" : address, { ignoreVary: true });
  // Some hosts redirect index.html, and browsers refuse a page that came that way.
  if (cached) return cached.redirected ? new Response(cached.body, cached) : cached;
  // The WebGPU runtime is large, so only the devices that use it keep it.
  const isRuntime = address.startsWith(`${registration.scope}ort/`);
  const response = await fetch(request, isRuntime ? { cache: "no-cache" } : {});
  if (isRuntime && response.ok) await cache.put(address, response.clone());
  return response;
}

self.onfetch = (event) => {
  if (event.request.method === "GET" && event.request.url.startsWith(registration.scope)) event.respondWith(respond(event.request));
};
