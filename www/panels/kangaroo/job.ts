// What a search looks for.
import type { SearchJob } from "../../../src/host/report/results.js";

export * from "../../../src/host/report/results.js";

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
