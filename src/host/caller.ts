/** How long a call that has ended waits for the promises of its callbacks. */
const PATIENCE_MS = 5000;

/** The caller's side of one long call. The first callback that throws or rejects decides how the call ends. */
export class Caller {
  #failure: { reason: unknown } | undefined;
  #hasEnded = false;
  readonly #pending = new Set<Promise<void>>();

  get hasFailed(): boolean {
    return this.#failure !== undefined;
  }

  tell(callback: (...values: unknown[]) => unknown, values: unknown[]): void {
    try {
      const result = callback(...values);
      if (typeof (result as PromiseLike<unknown> | undefined)?.then !== "function") return;
      const pending: Promise<void> = Promise.resolve(result)
        .catch((reason: unknown) => this.#fail(reason))
        .then(() => void this.#pending.delete(pending));
      this.#pending.add(pending);
    } catch (reason) {
      this.#fail(reason);
    }
  }

  #fail(reason: unknown): void {
    if (this.#hasEnded) console.error("A callback failed after its call to Fieldhop had ended:", reason);
    this.#failure ??= { reason };
  }

  /** Waits for the callbacks, and throws what the first of them to fail did. */
  async end(): Promise<void> {
    if (this.#pending.size > 0) {
      let timer: ReturnType<typeof setTimeout> | undefined;
      const patience = new Promise((resolve) => {
        timer = setTimeout(resolve, PATIENCE_MS);
      });
      await Promise.race([Promise.all(this.#pending), patience]);
      clearTimeout(timer);
    }
    this.#hasEnded = true;
    if (this.#failure) throw this.#failure.reason;
  }
}
