// How many keys of each kind this device tests in a second, for the time that is shown before a search.
import type { Progress, VanityKind, VanityPattern } from "fieldhop/worker";
import { engine, onEngineChange } from "../../engine/client.js";

/** Patterns that a brief search will not meet. */
const UNFINDABLE: Record<VanityKind, string> = {
  p2pkh: "1zzzzzzzzz",
  "p2sh-p2wpkh": "3AAAAAAAAAA",
  p2wpkh: "bc1qqqqqqqqqqqqq",
  p2tr: "bc1pqqqqqqqqqqqq",
  ethereum: "0x000000000000000",
  npub: "npub1qqqqqqqqqqqq",
  "x-mask": "000000000000000",
};
/** Reports of progress, at ten a second, until a rate is steady. */
const STEADY = 7;

const rates = new Map<string, Promise<number | undefined>>();
let measuring = new AbortController();

onEngineChange(() => rates.clear());

function keyOf(kind: VanityKind, pattern: VanityPattern) {
  return `${kind} ${"compressed" in pattern && pattern.compressed === false}`;
}

async function measure(kind: VanityKind, pattern: VanityPattern) {
  const done = new AbortController();
  let reports = 0;
  let rate: number | undefined;
  const onProgress = (progress: Progress) => {
    if (++reports < STEADY) return;
    rate = progress.rate;
    done.abort();
  };
  const compressed = "compressed" in pattern ? pattern.compressed : undefined;
  const unfindable = { kind, prefix: UNFINDABLE[kind], compressed } as VanityPattern;
  const signal = AbortSignal.any([done.signal, measuring.signal]);
  // If the device fails, the search itself will say so.
  await engine.vanity.search({ ...unfindable, signal, onProgress }).catch(() => {});
  if (rate === undefined) rates.delete(keyOf(kind, pattern));
  return rate;
}

/** The rate, which a search of under a second measures the first time. `undefined` if it cannot be had now. */
export async function rateOf(kind: VanityKind, pattern: VanityPattern) {
  const key = keyOf(kind, pattern);
  if (!rates.has(key) && !measuring.signal.aborted) rates.set(key, measure(kind, pattern));
  return rates.get(key);
}

/** Runs a real search, which has the device to itself and whose progress gives the rate from then on. */
export async function learningRate<T>(
  kind: VanityKind,
  pattern: VanityPattern,
  search: (learn: (progress: Progress) => void) => Promise<T>,
) {
  let reports = 0;
  measuring.abort();
  try {
    return await search(({ rate }) => ++reports >= STEADY && rates.set(keyOf(kind, pattern), Promise.resolve(rate)));
  } finally {
    measuring = new AbortController();
  }
}
