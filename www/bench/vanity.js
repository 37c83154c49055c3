// Keys a second for each kind. Every run must find keys as it goes, and says how many its rate promised.

/** @typedef {import("fieldhop").AddressPattern | import("fieldhop").MaskPattern} Pattern */

const BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";

/**
 * Different P2PKH prefixes that are spread over all hashes, and too long to be found.
 * @param {number} count
 */
function hardPrefixes(count) {
  return Array.from({ length: count }, (_, index) => {
    const digits = [1 + (index % 22), index / 22, index / (22 * 58)].map((digit) => BASE58[Math.floor(digit) % 58]);
    return `1${digits.join("")}FieLdhop`;
  });
}

/**
 * The longest pattern that does not pass `difficulty`.
 * @param {import("./harness.js").Engine} engine
 * @param {(length: number) => Pattern} pattern
 * @param {number} difficulty
 */
async function hardestWithin(engine, pattern, difficulty) {
  let length = 1;
  while ((await engine.vanity.estimate(pattern(length + 1))).difficulty <= difficulty) length++;
  return pattern(length);
}

/**
 * Searches for a while, and gives the rate from the third report on, when the search is up to speed.
 * @param {import("./harness.js").Engine} engine
 * @param {Pattern} pattern
 * @param {number} length In reports of progress, which come ten times a second while it runs.
 * @param {AbortSignal} outer
 */
async function measure(engine, pattern, length, outer) {
  const stop = new AbortController();
  let reports = 0;
  let first = { operations: 0, seconds: 0 };
  let last = first;
  /** @type {(import("fieldhop").AddressKey | import("fieldhop").MaskKey)[]} */
  const keys = [];
  const search = engine.vanity.searchMany({
    ...pattern,
    count: 100_000,
    signal: AbortSignal.any([outer, stop.signal]),
    onResult: (key) => keys.push(key),
    onProgress(progress) {
      if (++reports <= 3) first = progress;
      last = progress;
      if (reports >= 3 + length) stop.abort();
    },
  });
  await search.catch((error) => {
    if (!stop.signal.aborted) throw error;
  });
  return { rate: (last.operations - first.operations) / (last.seconds - first.seconds), keys, tested: last.operations };
}

/**
 * @param {string} name
 * @param {(length: number) => Pattern} pattern Harder for each length.
 * @param {string[]} [others] More prefixes to look for.
 * @returns {import("./harness.js").Benchmark}
 */
function rate(name, pattern, others = []) {
  return {
    name: `vanity.${name}`,
    unit: "keys/s",
    async run(engine, { software, full, signal }) {
      // A long search of these kinds starts by timing two kernels, and the engine keeps the faster.
      const isTuning = /^p2(?!tr)/.test(name) && !software;
      const rough = await measure(engine, await hardestWithin(engine, pattern, 2 ** 48), isTuning ? 30 : 1, signal);
      const easy = await hardestWithin(engine, pattern, Math.max(rough.rate / 2, 2 ** 17));
      const asked = others.length > 0 ? { ...easy, prefix: [String(easy.prefix), ...others] } : easy;
      const { rate, keys, tested } = await measure(engine, asked, full ? 40 : software ? 4 : 10, signal);
      for (const key of keys) {
        const shown = key.kind === "x-mask" ? key.publicKey.slice(2) : key.address.toLowerCase();
        if (!shown.startsWith(String(easy.prefix).toLowerCase())) throw new Error(`${shown} does not match`);
      }
      const expected = tested / (await engine.vanity.estimate(asked)).difficulty;
      if (keys.length === 0 && expected > 20) throw new Error("no key was found");
      return { value: rate, detail: `${keys.length} keys found, ${expected.toFixed(0)} hits expected` };
    },
  };
}

/**
 * @param {string} lead
 * @param {string} text
 * @param {Partial<Pattern>} [options]
 * @returns {(length: number) => Pattern}
 */
function starting(lead, text, options) {
  return (length) => ({ ...options, prefix: lead + text.repeat(8).slice(0, length) });
}

/** @type {import("./harness.js").Benchmark[]} */
export const vanityBenchmarks = [
  rate("p2pkh", starting("1", "Hop")),
  rate("p2pkh-10000-prefixes", starting("1", "Hop"), hardPrefixes(9999)),
  rate("x-mask", starting("", "fff", { kind: "x-mask" })),
  rate("npub", starting("npub1", "me")),
  rate("ethereum", starting("0x", "dead")),
  rate("p2tr", starting("bc1p", "cat")),
  { ...rate("p2wpkh", starting("bc1q", "cat")), full: true },
  { ...rate("p2sh-p2wpkh", starting("3", "Hop")), full: true },
  { ...rate("p2pkh-uncompressed", starting("1", "Hop", { compressed: false })), full: true },
  {
    name: "vanity.x-mask-default",
    unit: "s",
    full: true,
    async run(engine, { software, signal }) {
      const leadingOnes = software ? 16 : 36;
      const key = await engine.vanity.search({ kind: "x-mask", leadingOnes, signal });
      const top = BigInt(`0x${key.publicKey.slice(2)}`) >> BigInt(256 - leadingOnes);
      if (top !== 2n ** BigInt(leadingOnes) - 1n) throw new Error(`${key.publicKey} does not match`);
      return {
        value: key.seconds,
        detail: `${key.publicKey.slice(2, 18)}… after ${key.operations.toPrecision(3)} keys`,
      };
    },
  },
];
