// How much work a search is, and how long this device takes for it.
import type { VanityEstimate, VanityKind, VanityPattern } from "fieldhop/worker";
import { engine } from "../../engine/client.js";
import { rateOf, searchRate, secondsOf } from "../../engine/rates.js";
import { type Child, notice } from "../../ui/dom.js";
import { formatCount, formatDuration, formatExact, formatPower, formatRate } from "../../ui/format.js";
import { facts } from "../../ui/results.js";
import { KIND_NAMES } from "./pattern-fields.js";

const YEAR = 365.25 * 86400;
/** Each hit is checked on the CPU and starts a new walk. From this many on, that time counts too. */
const MANY_HITS = 32;

/** For each kind, a prefix that most keys soon meet, and one that a brief search will not. */
const PROBES: Record<VanityKind, [easy: string, unfindable: string]> = {
  p2pkh: ["1", "1zzzzzzzzz"],
  "p2sh-p2wpkh": ["3", "3AAAAAAAAAA"],
  p2wpkh: ["bc1q", "bc1qqqqqqqqqqqqq"],
  p2tr: ["bc1p", "bc1pqqqqqqqqqqqq"],
  ethereum: ["0x0", "0x000000000000000"],
  npub: ["npub1", "npub1qqqqqqqqqqqq"],
  "x-mask": ["0", "000000000000000"],
};

export type Call =
  | { method: "search"; options: VanityPattern & { publicKey?: string | undefined } }
  | { method: "searchMany"; options: VanityPattern & { count: number } }
  | { method: "searchAll"; options: VanityPattern & { prefix: string[] } };

export function keysWanted({ method, options }: Call) {
  return method === "search" ? 1 : method === "searchMany" ? options.count : options.prefix.length;
}

function hardest(difficulties: number[]) {
  return difficulties.reduce((a, b) => Math.max(a, b), 0);
}

/** The mean keys until every prefix has had a hit: the area above the chance that all have, against work. */
function meanToFindAll(difficulties: number[]) {
  const counts = new Map<number, number>();
  for (const one of difficulties) counts.set(one, (counts.get(one) ?? 0) + 1);
  const step = hardest(difficulties) / 8;
  const chance = (keys: number) =>
    [...counts].reduce((all, [one, count]) => all * (-Math.expm1(-keys / one)) ** count, 1);
  return Array.from({ length: 200 }, (_, at) => step * (1 - chance(step * (at + 0.5)))).reduce((a, b) => a + b);
}

/** The mean keys that are left to test. `found` has the index of each hit's prefix. */
export function meanKeys(call: Call, { difficulty, difficulties }: VanityEstimate, found: number[] = []) {
  if (call.method !== "searchAll") return difficulty * (keysWanted(call) - found.length);
  const done = new Set(found);
  return done.size === difficulties.length ? 0 : meanToFindAll(difficulties.filter((_, at) => !done.has(at)));
}

async function meanSeconds(call: Call, estimate: VanityEstimate) {
  const { kind } = estimate;
  const compressed = "compressed" in call.options ? call.options.compressed : undefined;
  const name = `${kind} ${compressed}`;
  const [easy, unfindable] = PROBES[kind].map((prefix) => ({ kind, prefix, compressed }) as VanityPattern);
  const rate = await searchRate(name, (watch) => engine.vanity.search({ ...unfindable, ...watch }));
  const timeHits = async (signal: AbortSignal) =>
    MANY_HITS / (await secondsOf(() => engine.vanity.searchMany({ ...easy, count: MANY_HITS, signal })));
  const hitRate = keysWanted(call) >= MANY_HITS ? await rateOf(`${name} hits`, timeHits) : Number.POSITIVE_INFINITY;
  return rate && hitRate ? { rate, seconds: meanKeys(call, estimate) / rate + keysWanted(call) / hitRate } : undefined;
}

/** The difficulty at once, and the time as soon as the rate is known. */
export async function forecast(call: Call, show: (content: Child) => void) {
  const estimate = await engine.vanity.estimate(call.options);
  const difficulty = call.method === "searchAll" ? hardest(estimate.difficulties) : estimate.difficulty;
  const figure = difficulty < 1e15 ? formatExact(difficulty) : formatPower(difficulty);
  const known = {
    Kind: KIND_NAMES[estimate.kind],
    Difficulty: call.method === "searchAll" ? `${figure}, for the hardest prefix` : figure,
    Work:
      call.method !== "search" &&
      `${formatCount(meanKeys(call, estimate))} keys for all ${formatExact(keysWanted(call))}`,
  };
  show(facts({ ...known, "Mean time": "measuring…" }));
  const time = await meanSeconds(call, estimate);
  show([
    facts({ ...known, "Mean time": time && formatDuration(time.seconds), Rate: time && formatRate(time.rate, "keys") }),
    time && time.seconds > YEAR && notice("warning", "That is out of this device's reach. Shorten the pattern."),
  ]);
}
