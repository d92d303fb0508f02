// The service worker. Export puts `RELEASE` above: a version, and the files to keep.

const FAMILY = `fsct ${registration.scope} `, CACHE = FAMILY + RELEASE.version;

self.oninstall = (event) => {
  const requests = RELEASE.files.map((file) => new Request(file, { cache: "no-cache" }));
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(requests)).then(() => skipWaiting()));
};

self.onactivate = (event) => {
  const drop = (names) => Promise.all(names.filter((name) => name.startsWith(FAMILY) && name !== CACHE).map((name) => caches.delete(name)));
  event.waitUntil(caches.keys().then(drop).then(() => clients.claim()));
};

async function answer(request) {
  const cache = await caches.open(CACHE), [address] = request.url.split(/[?#]/);
  const kept = await cache.match(address === registration.scope ? "index.html" : address, { ignoreVary: true });
  // Some hosts redirect index.html, and browsers refuse a page that came that way.
  if (kept) return kept.redirected ? new Response(kept.body, kept) : kept;
  // The WebGPU runtime is large, so only the devices that use it keep it.
  const runtime = address.startsWith(`${registration.scope}ort/`);
  const response = await fetch(request, runtime ? { cache: "no-cache" } : {});
  if (runtime && response.ok) await cache.put(address, response.clone());
  return response;
}

self.onfetch = (event) => {
  if (event.request.method === "GET" && event.request.url.startsWith(registration.scope)) event.respondWith(answer(event.request));
};
