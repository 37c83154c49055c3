/** How far a long call has come. */
export interface Progress {
  /** The work so far, in the job's own unit. */
  operations: number;
  /** Operations a second, over the last second or two. */
  rate: number;
  /** Since the call began, less pauses. */
  seconds: number;
}

/** How far a search has come. */
export interface SearchProgress extends Progress {
  /** The chance that the search would have succeeded by now, if there is something to find. */
  probability: number;
}

/** The options that every long call takes. */
export interface CallOptions<P extends Progress = Progress> {
  /** Stops the call, which then rejects with `signal.reason`. */
  signal?: AbortSignal | undefined;
  /** Called about ten times a second. If it throws, the call stops and rejects with what it threw. */
  onProgress?: ((progress: P) => void) | undefined;
}
