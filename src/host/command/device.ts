// Opens the engine that the flags ask for, and says what it runs on.
import { type Engine, type Gpu, type OpenOptions, open } from "fieldhop";
import { plural } from "../report/format.js";
import { Failure, Status } from "./failure.js";
import { type CommonFlags, numberOf } from "./flags.js";
import { say, warn } from "./terminal.js";

/** The `webgpu` package, or why there is none and how to get it. */
async function loadDawn(): Promise<{ create(flags: string[]): Gpu } | string> {
  // Without this, Vulkan's loader reports an error that is none.
  process.env.XDG_RUNTIME_DIR ??= "/";
  return import("webgpu").catch((error: NodeJS.ErrnoException) =>
    error.code === "ERR_MODULE_NOT_FOUND"
      ? "The webgpu package is not installed. To use a GPU, run `npm install webgpu` where fieldhop is installed."
      : `The webgpu package does not load here (${error.message}). To use a GPU, install a version that does.`,
  );
}

const DRIVER_ADVICE = "To use a GPU, install its driver: on Linux its Vulkan driver, with libvulkan1.";
/** Dawn crashes if such an object is collected while it is in use. */
const kept: Gpu[] = [];

/** The adapters that Dawn offers, and advice if there are none. */
export async function listAdapters() {
  const dawn = await loadDawn();
  if (typeof dawn === "string") return { adapters: [], advice: dawn };
  // Dawn lists its adapters only when it is asked for one that it does not have.
  const gpu = dawn.create(["adapter=\x01"]);
  kept.push(gpu);
  const refusal = await (async () => gpu.requestAdapter())().then(() => "", String);
  const rows = [...refusal.matchAll(/backend: '(.*?)', name: '(.*)'/g)].filter(([, api]) => api !== "null");
  const adapters = rows.map(([, api = "", name = ""]) => ({ name, api }));
  return { adapters, advice: adapters.length > 0 ? undefined : `WebGPU offers no adapter here. ${DRIVER_ADVICE}` };
}

/** The full name of the adapter that `part` is of, in any case. */
async function findAdapter(part: string) {
  const { adapters, advice } = await listAdapters();
  if (advice) throw new Failure(advice, Status.deviceFailed);
  const found = adapters.find(({ name }) => name.toLowerCase().includes(part.toLowerCase()));
  if (found) return found.name;
  throw new Failure(
    `--adapter is part of no adapter's name. There are: ${adapters.map(({ name }) => name).join("; ")}.`,
  );
}

function shareOf(text: string) {
  const share = text.trim().endsWith("%") ? Number(text.replace("%", "")) / 100 : Number(text);
  if (share >= 0.05 && share <= 1) return share;
  throw new Failure("--load must be from 0.05 to 1, or from 5% to 100%.");
}

async function openOptions({ backend, threads = "auto", adapter }: CommonFlags): Promise<OpenOptions> {
  if (adapter !== undefined && backend === "cpu") throw new Failure("--adapter cannot go with --backend cpu.");
  const dawn = backend === "cpu" ? undefined : await loadDawn();
  if (backend === "webgpu" && typeof dawn === "string") throw new Failure(dawn, Status.deviceFailed);
  const count = threads === "auto" ? threads : numberOf("--threads", threads);
  return { backend, threads: count, adapter: adapter === undefined ? undefined : await findAdapter(adapter) };
}

/** What an engine says of its adapter may be only the driver's name, so the card's is added where that is known. */
async function deviceName({ info }: Engine, chosen: string | undefined) {
  if (info.backend === "cpu") return `the CPU, with ${plural(info.threads, "thread")}`;
  const names = chosen ? [chosen] : (await listAdapters()).adapters.map(({ name }) => name);
  return names.length === 1 ? `${names[0]} (${info.adapter})` : info.adapter;
}

let opened: Engine | undefined;

export function closeDevice() {
  opened?.close();
}

/** The engine for a long job. */
export async function openDevice(flags: CommonFlags) {
  const load = shareOf(flags.load ?? "1");
  const options = await openOptions(flags);
  const engine = await open(options);
  opened = engine;
  engine.setLoad(load);
  say(
    `Device: ${await deviceName(engine, options.adapter)}${load < 1 ? `, for ${Math.round(100 * load)}% of the time` : ""}`,
  );
  if (engine.info.backend === "cpu" && flags.backend !== "cpu") {
    const dawn = await loadDawn();
    warn(`No GPU is used. ${typeof dawn === "string" ? dawn : `${engine.info.reason} ${DRIVER_ADVICE}`}`);
  }
  return { engine, load, options };
}

/** An engine that only reads and checks, and so needs no GPU. */
export function openReader() {
  return open({ backend: "cpu" });
}
