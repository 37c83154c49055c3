// What a search looks for.

export interface SearchJob {
  start: bigint;
  end: bigint;
  stride: bigint;
  publicKeys: string[];
  /** One for each key; empty where it has none. */
  labels: string[];
}

export function isSameJob(a: SearchJob, b: SearchJob) {
  return a.start === b.start && a.end === b.end && a.stride === b.stride && a.publicKeys.join() === b.publicKeys.join();
}

export function candidates({ start, end, stride }: Pick<SearchJob, "start" | "end" | "stride">) {
  return (end - start) / stride + 1n;
}

/** A private key as people copy it: 64 hex digits. */
export function keyHex(key: bigint) {
  return key.toString(16).padStart(64, "0");
}

export function shorten(hex: string) {
  return hex.length > 20 ? `${hex.slice(0, 10)}…${hex.slice(-6)}` : hex;
}
