// How much work a search is, and how long this device takes for it.
import type { AnyVanityKind, AnyVanityPattern, Scoring, VanityEstimate, VanityPattern } from "fieldhop/worker";
import { engine } from "../../engine/client.js";
import { rateOf, searchRate, secondsOf } from "../../engine/rates.js";
import { type Child, notice } from "../../ui/dom.js";
import { formatCount, formatDuration, formatExact, formatPower, formatRate } from "../../ui/format.js";
import { facts } from "../../ui/results.js";
import { KIND_NAMES, NETWORK_NAMES } from "./pattern-fields.js";

const YEAR = 365.25 * 86400;
/** Each hit is checked on the CPU and starts a new walk. From this many on, that time counts too. */
const MANY_HITS = 32;

/** For each kind, a prefix that most keys soon meet, and one that a brief search will not. */
const PROBES: Record<AnyVanityKind, [easy: string, unfindable: string]> = {
  p2pkh: ["1", "1zzzzzzzzz"],
  "p2sh-p2wpkh": ["3", "3AAAAAAAAAA"],
  p2wpkh: ["bc1q", "bc1qqqqqqqqqqqqq"],
  p2tr: ["bc1p", "bc1pqqqqqqqqqqqq"],
  ethereum: ["0x0", "0x000000000000000"],
  create: ["0x0", "0x000000000000000"],
  create2: ["0x0", "0x000000000000000"],
  create3: ["0x0", "0x000000000000000"],
  solana: ["A", "zzzzzzzzz"],
  npub: ["npub1", "npub1qqqqqqqqqqqq"],
  "x-mask": ["0", "000000000000000"],
};

export type Call =
  | { method: "search"; options: AnyVanityPattern & { publicKey?: string | undefined } }
  | { method: "searchMany"; options: AnyVanityPattern & { count: number } }
  | { method: "searchAll"; options: AnyVanityPattern & { prefix: string[] } }
  | { method: "best"; options: AnyVanityPattern & Scoring };

type Estimate = VanityEstimate<AnyVanityKind>;

export function nounOf({ options: { kind } }: Call) {
  return kind === "create2" || kind === "create3" ? "salt" : "key";
}

export function keysWanted({ method, options }: Call) {
  return method === "searchAll" ? options.prefix.length : method === "searchMany" ? options.count : 1;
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
export function meanKeys(call: Call, { difficulty, difficulties }: Estimate, found: number[] = []) {
  if (call.method !== "searchAll") return difficulty * (keysWanted(call) - found.length);
  const done = new Set(found);
  return done.size === difficulties.length ? 0 : meanToFindAll(difficulties.filter((_, at) => !done.has(at)));
}

async function meanSeconds(call: Call, estimate: Estimate) {
  const { kind } = estimate;
  const compressed = "compressed" in call.options ? call.options.compressed : undefined;
  // CreateX costs one more hash. Nothing else of a contract changes the rate.
  const factory = "factory" in call.options && call.options.factory === "createx" ? "createx" : undefined;
  const deployer = factory || nounOf(call) === "key" ? undefined : "11".repeat(20);
  const terms = { compressed, factory, deployer, initCode: kind === "create2" ? "0x00" : undefined };
  const name = `${kind} ${compressed} ${factory}`;
  const [easy, unfindable] = PROBES[kind].map((prefix) => ({ kind, prefix, ...terms }) as VanityPattern);
  const rate = await searchRate(name, (watch) => engine.vanity.search({ ...unfindable, ...watch }));
  const timeHits = async (signal: AbortSignal) =>
    MANY_HITS / (await secondsOf(() => engine.vanity.searchMany({ ...easy, count: MANY_HITS, signal })));
  const hitRate = keysWanted(call) >= MANY_HITS ? await rateOf(`${name} hits`, timeHits) : Number.POSITIVE_INFINITY;
  return rate && hitRate ? { rate, seconds: meanKeys(call, estimate) / rate + keysWanted(call) / hitRate } : undefined;
}

/** The highest score that has even odds among this many addresses. */
function likelyScore({ score }: Scoring, addresses: number) {
  // The share of addresses with just this many zero bytes, which is nearly that with at least as many.
  const bytes = (count: number): number =>
    count ? (bytes(count - 1) * (21 - count)) / count / 255 : (255 / 256) ** 20;
  const share = (count: number) => (score === "zeroBytes" ? bytes(count) : 16 ** -count);
  let count = 0;
  while (addresses * share(count + 1) >= Math.LN2) count++;
  return count;
}

/** The difficulty at once, and the time as soon as the rate is known. */
export async function forecast(call: Call, show: (content: Child) => void) {
  const estimate = await engine.vanity.estimate(call.options);
  const difficulty = call.method === "searchAll" ? hardest(estimate.difficulties) : estimate.difficulty;
  const unit = `${nounOf(call)}s`;
  const figure = difficulty < 1e15 ? formatExact(difficulty) : formatPower(difficulty);
  const known = {
    Kind: estimate.network
      ? `${NETWORK_NAMES[estimate.network]} ${estimate.kind.toUpperCase()}`
      : KIND_NAMES[estimate.kind],
    Difficulty:
      call.method === "searchAll"
        ? `${figure}, for the hardest prefix`
        : (call.method !== "best" || difficulty > 1) && figure,
    Work:
      (call.method === "searchMany" || call.method === "searchAll") &&
      `${formatCount(meanKeys(call, estimate))} ${unit} for all ${formatExact(keysWanted(call))}`,
  };
  const warning = estimate.warning && notice("warning", estimate.warning);
  const outlook = call.method === "best" ? "Likely score" : "Mean time";
  show([facts({ ...known, [outlook]: "measuring…" }), warning]);
  const time = await meanSeconds(call, estimate);
  const describe = ({ seconds }: { seconds: number }) => {
    if (call.method !== "best") return formatDuration(seconds);
    const matches = call.options.seconds / seconds;
    return matches < 1 ? "no match in that time" : `${likelyScore(call.options, matches)} or more`;
  };
  show([
    facts({ ...known, [outlook]: time && describe(time), Rate: time && formatRate(time.rate, unit) }),
    time && time.seconds > YEAR && notice("warning", "That is out of this device's reach. Shorten the pattern."),
    warning,
  ]);
}
