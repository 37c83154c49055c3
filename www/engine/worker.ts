// The worker that owns the engine, so that no job can hold up the page and no hidden tab can slow a job.
import { FieldhopError, open } from "fieldhop";
import { type Result, runBenchmarks, select } from "../bench/harness.js";
import type { Path, Reply, Request } from "./messages.js";

async function openServices() {
  const engine = await open();
  return {
    engine,
    info: () => engine.info,
    benchmark: (options: { signal: AbortSignal; onResult: (result: Result) => void }) =>
      runBenchmarks(engine, select([], false), { ...options, full: false, open }),
  };
}

/** What the page can call. */
export type Services = Awaited<ReturnType<typeof openServices>>;

const services = openServices();
const running = new Map<number, AbortController>();

function reply(message: Reply) {
  postMessage(message);
}

function follow(root: unknown, path: Path): unknown {
  let owner: unknown;
  let value = root;
  for (const step of path) {
    if (typeof step === "string") [owner, value] = [value, Reflect.get(value as object, step)];
    else value = Reflect.apply(value as () => unknown, owner, step);
  }
  return value;
}

async function call({ id, path, args, standIns }: Request & { type: "call" }) {
  const controller = new AbortController();
  running.set(id, controller);
  for (const { argument, option, kind } of standIns) {
    const callback = (...args: unknown[]) => reply({ id, type: "callback", option, args });
    Reflect.set(args[argument] as object, option, kind === "signal" ? controller.signal : callback);
  }
  try {
    reply({ id, type: "result", value: await follow(await services, [...path, args]) });
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    const { code, argument } = error instanceof FieldhopError ? error : {};
    reply({ id, type: "error", message, code, argument });
  } finally {
    running.delete(id);
  }
}

addEventListener("message", ({ data }: MessageEvent<Request>) => {
  if (data.type === "call") void call(data);
  else running.get(data.id)?.abort();
});
