/** An `AbortSignal` that can also hold its calls. It fires `pausechange` when `paused` changes. */
export interface JobSignal extends AbortSignal {
  readonly paused: boolean;
}

const CHANGE = "pausechange";

/**
 * An `AbortController` that also pauses the calls that have its signal, with their work intact. Other calls go on.
 *
 * @example
 * const job = new JobController();
 * const hit = engine.tip5.mine({ message: [1n], target: 2n ** 32n, signal: job.signal });
 * job.pause();
 * job.resume();
 */
export class JobController extends AbortController {
  declare readonly signal: JobSignal;
  readonly #parent: Partial<JobSignal> | undefined;
  #isPaused = false;

  /** It also stops and pauses with `parent`, whose pause `AbortSignal.any` would not pass on. */
  constructor(parent?: AbortSignal) {
    super();
    this.#parent = parent;
    this.#update();
    if (parent?.aborted) this.abort(parent.reason);
    const untilStopped = { signal: this.signal };
    parent?.addEventListener("abort", () => this.abort(parent.reason), untilStopped);
    parent?.addEventListener(CHANGE, () => this.#update(), untilStopped);
  }

  pause(): void {
    this.#isPaused = true;
    this.#update();
  }

  resume(): void {
    this.#isPaused = false;
    this.#update();
  }

  #update(): void {
    const value = this.#isPaused || this.#parent?.paused === true;
    if (value === this.signal.paused) return;
    Object.defineProperty(this.signal, "paused", { value, configurable: true });
    this.signal.dispatchEvent(new Event(CHANGE));
  }
}
