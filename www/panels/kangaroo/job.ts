// What a search looks for.

export interface SearchJob {
  start: bigint;
  end: bigint;
  stride: bigint;
  publicKeys: string[];
  /** One for each key; empty where it has none. */
  labels: string[];
  /** The key with gaps that the search is for, if it has one. It is as secret as a key. */
  template?: string | undefined;
  /** The template is no single range. The bounds only count its candidates, from 1, and its work holds derived keys. */
  scattered?: true | undefined;
}

export function isSameJob(a: SearchJob, b: SearchJob) {
  const hasSameBounds = a.start === b.start && a.end === b.end && a.stride === b.stride;
  const hasSameGaps = a.scattered === b.scattered && (!a.scattered || a.template === b.template);
  return hasSameBounds && hasSameGaps && a.publicKeys.join() === b.publicKeys.join();
}

/** A job's candidates, as the engine takes them. */
export function rangeOf({ start, end, stride, template }: SearchJob) {
  return template === undefined ? { start, end, stride } : { template };
}

export function candidates({ start, end, stride }: Pick<SearchJob, "start" | "end" | "stride">) {
  return (end - start) / stride + 1n;
}

/** A private key as people copy it: 64 hex digits. */
export function keyHex(key: bigint) {
  return key.toString(16).padStart(64, "0");
}
