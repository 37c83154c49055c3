// The service worker: keeps a copy of the site, and serves it when the server is gone, hangs or fails.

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

/** How long the server may take to begin an answer. */
const PATIENCE_MS = 3000;
/** Whether it has failed since the page was last asked for. The other files then come from the copy at once. */
let isServerDown = false;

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
  const isPage = request.mode === "navigate";
  const copy = await caches.match(request, { cacheName: CACHE, ignoreSearch: true, ignoreVary: true });
  if (copy && isServerDown && !isPage) return copy;
  // Revalidating keeps the files of two releases from meeting.
  const fetching = fetch(request, { cache: "no-cache" });
  if (!copy) return fetching;
  const patience = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MS));
  const answer = await Promise.race([fetching.catch(() => undefined), patience]);
  const isUsable = answer !== undefined && answer.status < 500;
  if (isPage || !isUsable) isServerDown = !isUsable;
  return isUsable ? answer : copy;
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => event.respondWith(respond(event.request)));

export {};
