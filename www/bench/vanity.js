// Keys a second for each kind. Every run must find about as many keys as its rate promises.

/** @typedef {import("fieldhop").AnyVanityPattern} Pattern */
/** @typedef {import("fieldhop").AnyVanityKey} Key */

const DEPLOYER = "0x4e59b44847b379578588920cA78FbF26c0B4956C";
const CREATE2 = /** @type {const} */ ({ kind: "create2", deployer: DEPLOYER, initCode: "0x00" });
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
  /** @type {Key[]} */
  const keys = [];
  const search = engine.vanity.searchMany({
    ...pattern,
    count: 100_000,
    signal: AbortSignal.any([outer, stop.signal]),
    onResult: (/** @type {Key} */ key) => keys.push(key),
    onProgress(/** @type {import("fieldhop").Progress} */ progress) {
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
 * Hits that share a base give one key, so half may be lost where they are common.
 * @param {number} found
 * @param {number} expected
 */
function assertEnough(found, expected) {
  if (found < expected / 2 - 4 * Math.sqrt(expected)) throw new Error(`${found} keys of ${expected} were found`);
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
      // A long search of these kinds starts by racing two kernels, and the engine keeps the faster.
      const isTuning = /^p2(?!tr)/.test(name) && !software;
      const rough = await measure(engine, await hardestWithin(engine, pattern, 2 ** 48), isTuning ? 30 : 1, signal);
      const easy = await hardestWithin(engine, pattern, Math.max(rough.rate / 2, 2 ** 17));
      const asked = others.length > 0 ? { ...easy, prefix: [String(easy.prefix), ...others] } : easy;
      const { rate, keys, tested } = await measure(engine, asked, full ? 25 : software ? 4 : 10, signal);
      for (const key of keys) {
        const shown = key.kind === "x-mask" ? key.publicKey.slice(2) : key.address.toLowerCase();
        if (!shown.startsWith(String(easy.prefix).toLowerCase())) throw new Error(`${shown} does not match`);
      }
      const expected = tested / (await engine.vanity.estimate(asked)).difficulty;
      assertEnough(keys.length, expected);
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
  return (length) => /** @type {Pattern} */ ({ ...options, prefix: lead + text.repeat(8).slice(0, length) });
}

/**
 * @param {"leadingZeros" | "zeroBytes"} score
 * @returns {import("./harness.js").Benchmark}
 */
function scored(score) {
  return {
    name: `vanity.ethereum-${score}`,
    unit: "keys/s",
    full: score === "zeroBytes",
    async run(engine, { full, signal }) {
      await engine.vanity.search({ prefix: "0x0", signal });
      let tested = { operations: 0, seconds: 1 };
      const onProgress = (/** @type {typeof tested} */ progress) => (tested = progress);
      const best = await engine.vanity.best({ kind: "ethereum", score, seconds: full ? 3 : 1, signal, onProgress });
      const digits = best.address.slice(2);
      const zeros =
        score === "zeroBytes" ? digits.match(/../g)?.filter((byte) => byte === "00") : /^0*/.exec(digits)?.[0];
      // Both scores pass that of so many leading zero bits.
      const least = Math.floor((Math.log2(tested.operations) - 4) / (score === "zeroBytes" ? 8 : 4));
      if (zeros?.length !== best.score || best.score < least) throw new Error(`${best.address} is not the best`);
      return { value: tested.operations / tested.seconds, detail: `${best.address} scores ${best.score}` };
    },
  };
}

/** @type {import("./harness.js").Benchmark[]} */
export const vanityBenchmarks = [
  {
    // It comes first, since it is to show what a search gets before any race.
    name: "vanity.p2pkh-with-hits",
    unit: "keys/s",
    full: true,
    async run(engine, { software, signal }) {
      const [prefix, count] = software ? ["1AL", 40] : ["1ALice", 400];
      await engine.vanity.search({ prefix: "1A", signal });
      const keys = await engine.vanity.searchMany({ prefix, count, signal });
      if (!keys.every(({ address }) => address.startsWith(prefix))) throw new Error("a key does not match");
      const { operations = 0, seconds = 1 } = keys.at(-1) ?? {};
      const expected = operations / (await engine.vanity.estimate({ prefix })).difficulty;
      assertEnough(count, expected);
      return { value: operations / seconds, detail: `${count} keys found, ${expected.toFixed(0)} hits expected` };
    },
  },
  rate("p2pkh", starting("1", "Hop")),
  rate("p2pkh-10000-prefixes", starting("1", "Hop"), hardPrefixes(9999)),
  rate("x-mask", starting("", "fff", { kind: "x-mask" })),
  rate("npub", starting("npub1", "me")),
  rate("ethereum", starting("0x", "dead")),
  rate("p2tr", starting("bc1p", "cat")),
  scored("leadingZeros"),
  scored("zeroBytes"),
  rate("create2", starting("0x", "dead", CREATE2)),
  rate("solana", starting("", "Hop", { kind: "solana" })),
  { ...rate("create", starting("0x", "dead", { kind: "create" })), full: true },
  { ...rate("create3", starting("0x", "dead", { kind: "create3", deployer: DEPLOYER })), full: true },
  {
    ...rate("create3-createx", starting("0x", "dead", { kind: "create3", factory: "createx", sender: DEPLOYER })),
    full: true,
  },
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
