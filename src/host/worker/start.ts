// Starts the engine's worker, in a browser or in Node.
import { FieldhopError } from "../errors.js";
import { importThreads } from "../node.js";
import type { Reply, Request } from "./messages.js";

/** A worker, with the differences between platforms taken out. */
export interface WorkerPort {
  listen(onReply: (reply: Reply) => void, onDeath: (cause: string) => void): void;
  post(request: Request, transfer?: ArrayBuffer[]): void;
  /** Whether the worker keeps Node from exiting. */
  setBusy(busy: boolean): void;
  terminate(): unknown;
}

export function workerFailure(cause: string) {
  return new FieldhopError("closed", `The engine's worker has ended: ${cause}`);
}

const UNREADABLE = "its answer could not be read, perhaps for lack of memory.";
const NOT_LOADED =
  "its script did not load. It must be served from the page's own origin; with a bundler that does not follow " +
  "new Worker(…), bundle fieldhop/worker/script and give its address as workerUrl.";

function startInBrowser(url: string | URL | undefined): WorkerPort {
  // Bundlers find the script by this very form.
  const worker = url
    ? new Worker(url, { type: "module" })
    : new Worker(new URL("./engine-worker.js", import.meta.url), { type: "module" });
  return {
    listen(onReply, onDeath) {
      worker.addEventListener("message", ({ data }) => onReply(data));
      worker.addEventListener("messageerror", () => onDeath(UNREADABLE));
      worker.addEventListener("error", (event) => {
        event.preventDefault();
        onDeath(event.message || NOT_LOADED);
      });
    },
    post: (request, transfer = []) => worker.postMessage(request, transfer),
    setBusy() {},
    terminate: () => worker.terminate(),
  };
}

async function startInNode(url: string | URL | undefined): Promise<WorkerPort> {
  const threads = await importThreads();
  // Hidden from bundlers, which would take the script for an asset as well.
  const name = "./engine-worker.js";
  const script = url || new URL(/* @vite-ignore */ /* webpackIgnore: true */ name, import.meta.url);
  const place = String(script).startsWith("file:") ? new URL(script) : script;
  // Some of the process's own flags, such as --input-type, would keep a worker from starting.
  const worker = new threads.Worker(place, { execArgv: [] });
  return {
    listen(onReply, onDeath) {
      worker.on("message", onReply);
      worker.on("messageerror", () => onDeath(UNREADABLE));
      worker.on("error", (error: unknown) => onDeath(String(error)));
      worker.on("exit", (status: number) => onDeath(`it exited with status ${status}.`));
    },
    post: (request, transfer = []) => worker.postMessage(request, transfer),
    setBusy: (busy) => (busy ? worker.ref() : worker.unref()),
    terminate: () => worker.terminate(),
  };
}

export async function startWorker(url: string | URL | undefined): Promise<WorkerPort> {
  try {
    return typeof Worker === "function" ? startInBrowser(url) : await startInNode(url);
  } catch (error) {
    throw workerFailure(`${NOT_LOADED} (${error})`);
  }
}
