// Near misses: the nonces of a range that meet an easier target, and so show that it was searched.

export const P = 2n ** 64n - 2n ** 32n + 1n;
/** A range has about this many near misses, and a report at most `MOST_MISSES`. */
const MISSES = 64n;
export const MOST_MISSES = 192;

export function nearTarget(target: bigint, count: bigint): bigint {
  const near = count <= MISSES ? P : (MISSES * P) / count;
  return near > target ? near : target;
}

/** The fewest near misses to believe of `searched` nonces: 20 of 64. Fewer turn up with a chance below 10^−10. */
export function leastMisses(near: bigint, searched: bigint): number {
  const mean = (Number(searched) * Number(near)) / Number(P);
  return mean - 5.5 * Math.sqrt(mean);
}
