// The service worker: keeps a copy of the site, and serves it when the network does not answer.

// The build defines these two.
declare const SITE_FILES: string[];
declare const SITE_VERSION: string;

// The little of the service worker's types that is needed; its library clashes with the DOM's.
interface WorkerEvent {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}
declare const self: {
  registration: { scope: string };
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(type: "install" | "activate" | "fetch", listener: (event: WorkerEvent) => void): void;
};

// Caches belong to the origin, which other sites may share.
const PREFIX = `fieldhop ${self.registration.scope} `;
const CACHE = PREFIX + SITE_VERSION;

async function install() {
  const cache = await caches.open(CACHE);
  await cache.addAll(["./", ...SITE_FILES].map((file) => new Request(file, { cache: "no-cache" })));
  await self.skipWaiting();
}

async function activate() {
  const old = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function respond(request: Request) {
  try {
    // Revalidating keeps the files of two releases from meeting.
    return await fetch(request, { cache: "no-cache" });
  } catch {
    return (
      (await caches.match(request, { cacheName: CACHE, ignoreSearch: true, ignoreVary: true })) ?? Response.error()
    );
  }
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => event.respondWith(respond(event.request)));

export {};
