// The CPU's workers, in a browser or in Node. They know no job: src/threads.rs says what a task is.
import { cores, importThreads } from "./node.js";

/**
 * A worker's whole script. It gets the compiled module by message and loads nothing, so no bundler has to find it, and
 * in a browser it falls under the page's own content security policy.
 */
const SCRIPT = `const serve = (post) => {
  const jobs = new Map();
  let wasm, held, rested;
  const run = ({ job, routine, shared, task, load }) => {
    if (shared) jobs.set(job, shared);
    if (!task) return void jobs.delete(job);
    const began = performance.now(), words = jobs.get(job), room = wasm.task_room(words.length + task.length);
    const at = (address) => new Uint32Array(wasm.memory.buffer, address >>> 0);
    if (held !== job) at(room).set(words);
    held = job;
    at(room).set(task, words.length);
    const view = at(wasm.task_run(routine, words.length)), answer = view.slice(0, view[0]);
    const busy = performance.now() - began;
    answer[0] = Math.min(1e9, (1000 * busy) / load);
    post(answer, [answer.buffer]);
    if (load < 1) return new Promise((wake) => setTimeout(wake, busy / load - busy));
  };
  const start = async (module) => {
    const imports = {};
    for (const { module: from, name } of WebAssembly.Module.imports(module)) {
      (imports[from] ??= {})[name] = () => { throw new Error("a task called " + name); };
    }
    wasm = (await WebAssembly.instantiate(module, imports)).exports;
    const lock = "fieldhop " + Math.random(), ready = (lock) => new Promise(() => post({ lock }));
    if (typeof require == "function" || !navigator.locks) ready();
    else navigator.locks.request(lock, () => ready(lock)).catch(() => ready());
  };
  return (data) => (rested = (rested?.then(() => run(data)) ?? start(data)).catch((error) => post("" + error)));
};
if (typeof require == "function") {
  const port = require("node:worker_threads").parentPort;
  port.on("message", serve((...all) => port.postMessage(...all)));
} else {
  const receive = serve(postMessage.bind(self));
  onmessage = ({ data }) => receive(data);
}`;

/** An answer; that the worker is ready, and the Web Lock that it holds while it lives; or the cause of its end. */
type News = Uint32Array | { lock?: string } | string;

interface Port {
  postMessage(message: unknown): void;
  terminate(): unknown;
  ref?(): void;
  unref?(): void;
}

type Spawn = (hear: (news: News) => void) => Port;

async function spawner(): Promise<Spawn> {
  if (typeof Worker === "function") {
    return (hear) => {
      const url = URL.createObjectURL(new Blob([SCRIPT], { type: "text/javascript" }));
      const worker = new Worker(url, { type: "module" });
      worker.onmessage = ({ data }) => {
        URL.revokeObjectURL(url);
        // A browser does not say when a worker is killed, but it frees the worker's locks.
        if (data.lock) void navigator.locks.request(data.lock, () => hear("it was stopped"));
        hear(data);
      };
      worker.onerror = worker.onmessageerror = (event: Event) => {
        event.preventDefault();
        hear((event as ErrorEvent).message || "the page must allow worker-src blob:");
      };
      return worker;
    };
  }
  const threads = await importThreads();
  return (hear) => {
    const worker = new threads.Worker(SCRIPT, { eval: true, execArgv: [] });
    worker.on("message", hear);
    for (const end of ["error", "messageerror", "exit"]) worker.on(end, (cause) => hear(`${end} ${cause}`));
    return worker;
  };
}

interface Task {
  job: number;
  routine: number;
  shared: Uint32Array;
  task: Uint32Array;
  load: number;
  /** The workers that have died while they ran it. */
  deaths: number;
  settle(answer: Uint32Array | string): void;
}

interface Hand {
  port: Port;
  /** In the order in which it answers. */
  tasks: Task[];
  /** Those whose shared words it holds. */
  jobs: Set<number>;
}

/** Starts up to `size` workers as the tasks need them, and replaces those that die. */
class Pool {
  readonly #hands = new Set<Hand>();
  #waiting: Task[] = [];
  #lastJob = 0;

  constructor(
    readonly size: number,
    readonly spawn: Spawn,
    readonly module: WebAssembly.Module,
    readonly living: Set<{ destroy(): void }>,
  ) {}

  /** `onStart` hears that the worker is ready, or why it has ended. */
  hire(onStart?: (failure?: string) => void): Hand {
    const port = this.spawn((news) => {
      if (!this.#hands.has(hand)) return;
      if (typeof news === "string") this.#bury(hand, news);
      else if (news instanceof Uint32Array) hand.tasks.shift()?.settle(news);
      onStart?.(typeof news === "string" ? news : undefined);
      this.#deal();
    });
    const hand: Hand = { port, tasks: [], jobs: new Set() };
    port.postMessage(this.module);
    this.#hands.add(hand);
    return hand;
  }

  #bury(hand: Hand, cause: string) {
    this.#hands.delete(hand);
    hand.port.terminate();
    const [first] = hand.tasks;
    if (first && ++first.deaths > 3) this.#fail(hand.tasks.shift(), cause);
    this.#waiting.unshift(...hand.tasks.filter(({ job }) => hand.jobs.has(job)));
  }

  #fail(task: Task | undefined, cause: unknown) {
    task?.settle(`The CPU's workers keep failing (${cause}). Open the engine with fewer threads.`);
  }

  #deal() {
    for (let task = this.#waiting[0]; task; task = this.#waiting[0]) {
      let [hand] = [...this.#hands].sort((a, b) => a.tasks.length - b.tasks.length);
      try {
        if (!hand || (hand.tasks.length > 0 && this.#hands.size < this.size)) hand = this.hire();
      } catch (error) {
        // The system has no thread to spare, so those that run must do.
        if (!hand) this.#fail(this.#waiting.shift(), error);
      }
      if (!hand) continue;
      if (hand.tasks.length > 1) break;
      const { settle, shared, ...message } = task;
      hand.port.postMessage(hand.jobs.has(task.job) ? message : { ...message, shared });
      hand.jobs.add(task.job);
      hand.tasks.push(...this.#waiting.splice(0, 1));
    }
    // In Node, only a worker that somebody waits for keeps the process alive.
    for (const { port, jobs } of this.#hands) port[jobs.size > 0 ? "ref" : "unref"]?.();
  }

  /** The arrays that come from the module are views of its memory, and so are copied. */
  begin(routine: number, words: Uint32Array) {
    const [job, shared] = [++this.#lastJob, words.slice()];
    const own = new Set<Task["settle"]>();
    return {
      send: (task: Uint32Array, load: number) =>
        new Promise<Uint32Array | string>((resolve) => {
          const settle: Task["settle"] = (answer) => own.delete(settle) && resolve(answer);
          own.add(settle);
          this.#waiting.push({ job, routine, shared, task: task.slice(), load, deaths: 0, settle });
          this.#deal();
        }),
      end: () => {
        // The module frees what waits for an answer only when one comes.
        for (const settle of own) settle("");
        this.#waiting = this.#waiting.filter((task) => task.job !== job);
        for (const { port, jobs } of this.#hands) if (jobs.delete(job)) port.postMessage({ job });
        this.#deal();
      },
    };
  }

  destroy() {
    for (const { port } of this.#hands) port.terminate();
    this.living.delete(this);
    this.#hands.clear();
    this.#waiting = [];
  }
}

/**
 * @internal A pool of `count` workers, or of one for each core if that is 0; nothing for one thread; or what is wrong
 * with the option. One worker is started now, so that a place which allows none is known at once. The pool is in
 * `living` until it is destroyed.
 */
export async function startThreads(module: WebAssembly.Module, count: number, living: Pool["living"]) {
  try {
    const size = count || Math.min(await cores(), 1024);
    if (size < 2) return undefined;
    const pool = new Pool(size, await spawner(), module, living);
    await new Promise<void>((resolve, reject) => pool.hire((failure) => (failure ? reject(failure) : resolve())));
    living.add(pool);
    return pool;
  } catch (cause) {
    return count ? `is ${count}, but no worker starts here (${cause}). Give 1, or "auto".` : undefined;
  }
}
