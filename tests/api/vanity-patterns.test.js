import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { base58 } from "@scure/base";
import fc from "fast-check";
import { base58check, expectedKey, ORDER } from "../support/addresses.js";
import { assertFails, openEngine } from "../support/engine.js";

const { vanity } = await openEngine({ backend: "cpu" });
const difficulty = (pattern) => vanity.estimate(pattern).difficulty;
const BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";

/** Until their ends, any set of these may still fit an address. */
const TANGLED = Array.from({ length: 20 }, (_, at) => `0x${"?".repeat(at)}a${"?".repeat(19)}b`);

function assertClose(actual, expected) {
  assert.ok(Math.abs(actual / expected - 1) < 2e-6, `${actual} is not ${expected}`);
}

test("difficulties are the published ones", () => {
  for (const [pattern, expected] of [
    [{ prefix: "1Love" }, 4_476_342],
    [{ prefix: "1ALice" }, 259_627_881],
    [{ prefix: "1TryMe" }, 15_318_045_009],
    [{ prefix: "1" }, 1],
    [{ prefix: "111" }, 2 ** 16],
    [{ prefix: "bc1quantum" }, 2 ** 30],
    [{ prefix: "bc1pcat" }, 2 ** 15],
    [{ prefix: `npub1${"q".repeat(51)}s` }, 2 ** 256],
    [{ prefix: "0xdead" }, 2 ** 16],
    [{ prefix: "0xdead", ignoreCase: false }, 2 ** 20],
    [{ prefix: "0xDe4d", suffix: "f0" }, 2 ** 28],
    [{ prefix: "0xDe4d", suffix: "f0", ignoreCase: true }, 2 ** 24],
    [{ prefix: ["0xab", "0xabc", "0xAB", "0xcd"], ignoreCase: true }, 2 ** 7],
    [{ prefix: "0x?A?", suffix: "0?" }, 2 ** 9],
    [{ prefix: "bc1q??cat" }, 2 ** 15],
    [{ prefix: "0x00", mask: (0xf0fn << 148n) | 0x3fffn, target: 0xc0n }, 2 ** 26],
    [{ kind: "x-mask" }, 2 ** 36],
    [{ kind: "x-mask", mask: 0x8000000000000101n, target: 1n }, 8],
  ]) {
    assert.equal(difficulty(pattern), expected);
  }
  assert.deepEqual(vanity.estimate({ prefix: ["0xa", "0xab"] }), {
    kind: "ethereum",
    difficulty: 16,
    difficulties: [16, 256],
  });
  assert.equal(vanity.estimate({ prefix: "3D2" }).kind, "p2sh-p2wpkh");
});

/** Counts the addresses that start with `prefix` in another library's Base58, by bisection on their text. */
function bisectedDifficulty(prefix, version = prefix[0] === "3" ? 5 : 0) {
  const [digits, size] = version === "none" ? [64, 1n << 256n] : [50, 1n << 192n];
  const text = (number) => base58.encode(Buffer.from(number.toString(16).padStart(digits, "0"), "hex"));
  const least = version === "none" ? 0n : BigInt(version) * size;
  const end = least + size;
  // Between these cuts, every text has the same length and the same ones in front, and so they are in order.
  const powers = (base) => Array.from({ length: 45 }, (_, power) => base ** BigInt(power));
  const inner = [...powers(58n), ...powers(256n)].filter((cut) => cut > least && cut < end && cut > 2n ** 140n);
  const cuts = [least, ...inner, end].sort((a, b) => (a < b ? -1 : 1));
  const firstAtLeast = (bound, low, high) => {
    while (low < high) {
      const middle = (low + high) / 2n;
      [low, high] = text(middle) >= bound ? [low, middle] : [middle + 1n, high];
    }
    return low;
  };
  const sizes = cuts
    .slice(1)
    .map((cut, at) => firstAtLeast(`${prefix}~`, cuts[at], cut) - firstAtLeast(prefix, cuts[at], cut));
  return Number(size) / Number(sizes.reduce((sum, size) => sum + size));
}

test("Base58 difficulties equal a count made with another library", () => {
  for (const prefix of ["111a", "1112", "11z", "1Q", "1QLb", "1R", "12", "31h", "31h1", "3R", "3R2c", "3D2"]) {
    assertClose(difficulty({ prefix }), bisectedDifficulty(prefix));
  }
  const hashes = fc.tuple(fc.constantFrom(0, 5), fc.nat(2), fc.uint8Array({ minLength: 20, maxLength: 20 }));
  const property = fc.property(hashes, fc.integer({ min: 1, max: 5 }), ([version, zeros, hash], length) => {
    const prefix = base58check.encode(Uint8Array.of(version, ...hash.slice().fill(0, 0, zeros))).slice(0, length);
    if (!/^1+$/.test(prefix)) assertClose(difficulty({ prefix }), bisectedDifficulty(prefix));
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

test("so do those of other networks, and of Solana", () => {
  for (const [version, prefixes] of [
    [0x6f, ["m", "n", "mfW", "n4r", "mz"]],
    [0xc4, ["2", "2Ms", "2NF", "2N5"]],
    [0x30, ["LK", "Li", "LTC"]],
    [0x32, ["M7", "MX", "MAX"]],
    [0x1e, ["D5", "DU", "DEV"]],
    ["none", ["1a", "112", "2", "4", "H", "J", "JE", "JF", "So", "z"]],
  ]) {
    const kind = version === "none" ? "solana" : undefined;
    for (const prefix of prefixes) assertClose(difficulty({ kind, prefix }), bisectedDifficulty(prefix, version));
  }
  assert.equal(difficulty({ kind: "solana", prefix: "11" }), 2 ** 16);
  assertClose(difficulty({ kind: "solana", suffix: "pump" }), 58 ** 4);
  const both = { kind: "solana", prefix: "2", suffix: "a1o", ignoreCase: true };
  assertClose(difficulty(both), (bisectedDifficulty("2", "none") * 58 ** 3) / 2);
});

test("a list with wildcards is as hard as a count of all its matches says", () => {
  const word = fc.string({ unit: fc.constantFrom("?", "?", "0", "7", "a"), minLength: 1, maxLength: 3 });
  const starts = Array.from({ length: 4096 }, (_, at) => at.toString(16).padStart(3, "0"));
  const property = fc.property(fc.array(word, { minLength: 1, maxLength: 8 }), (words) => {
    const any = new RegExp(`^(${words.join("|").replaceAll("?", ".")})`);
    const matches = starts.filter((start) => any.test(start)).length;
    assertClose(difficulty({ kind: "ethereum", prefix: words.map((word) => `0x${word}`) }), 4096 / matches);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
  // A word anywhere in the address: one less the chance of 40 digits without it.
  const anywhere = Array.from({ length: 39 }, (_, at) => `0x${"?".repeat(at)}c0`);
  const lacking = [1, 1];
  while (lacking.length <= 40) lacking.push(lacking.at(-1) - lacking.at(-2) / 256);
  assertClose(difficulty({ prefix: anywhere }), 1 / (1 - lacking[40]));
});

test("ignoring case counts every spelling", () => {
  const spellings = [..."aA"].flatMap((a) => [..."bB"].map((b) => `1${a}oiL${b}`));
  const share = spellings.reduce((sum, prefix) => sum + 1 / bisectedDifficulty(prefix), 0);
  assertClose(difficulty({ prefix: "1aOIlb", ignoreCase: true }), 1 / share);
  assertClose(difficulty({ prefix: [...BASE58].map((digit) => `11${digit}`) }), 256);
});

test("what cannot be searched is refused by name", async () => {
  for (const [pattern, message, code = "invalid-input"] of [
    [{ prefix: "1Oil" }, /^prefix has 'O', which Base58 lacks/],
    [{ prefix: "bc1qbob" }, /^prefix has 'b', which Bech32 lacks/],
    [{ prefix: "0xgg" }, /^prefix has 'g', which hex lacks/],
    [{ prefix: ["1A", "1é"] }, /^prefix\[1\] has 'é'/],
    [{ prefix: ["1A", "3A"] }, /^prefix\[1\] must start with 1/],
    [{ prefix: "1Lo*e" }, /Wildcards/],
    [{ prefix: "^1Love" }, /regular expression/],
    [{ prefix: "1Lo?e" }, /Wildcards/],
    [{ prefix: "bcrt1qcat" }, /regtest/],
    [{ prefix: "Dz" }, /^prefix starts like no supported address: on dogecoin they run from D596 to DU/],
    [{ prefix: "Lo", network: "litecoin" }, /^prefix is a start that no address can have. They run from LKDx to LiZ/],
    [{ prefix: "1A", network: "testnet" }, /^prefix must start with m or n, as every p2pkh address on testnet/],
    [{ prefix: ["DA", "La"] }, /^prefix\[1\] must start with D/],
    [{ kind: "p2wpkh", prefix: "cat", network: "dogecoin" }, /^network is dogecoin, which has no p2wpkh/],
    [{ prefix: "0xa", network: "litecoin" }, /^network is for Bitcoin's kinds/],
    [{ prefix: "1A", network: "regtest" }, /^network must be one of/],
    [{ kind: "ethereum", prefix: "0xa", mask: 1n << 159n, target: 0n }, /^prefix clashes with mask/],
    [{ kind: "ethereum", suffix: "a", mask: 1n, target: 1n }, /^suffix clashes with mask/],
    [{ kind: "ethereum", mask: 1n << 160n, target: 0n }, /^mask has more than 160 bits/],
    [{ prefix: "bc1qa", kind: "p2wpkh", mask: 1n, target: 1n }, /^mask is for the kind x-mask/],
    [{ prefix: Array(129).fill("0x?a") }, /^prefix has more than the 128/, "limit"],
    [{ prefix: TANGLED }, /^prefix has wildcards that overlap in too many ways/, "limit"],
    [{ prefix: "0xa", score: "zeroBytes" }, /^score is an option of best/],
    [{ prefix: "Love" }, /^prefix starts like no supported address/],
    [{ prefix: "3z" }, /^prefix is a start that no address can have/],
    [{ prefix: "1".repeat(30) }, /no address can have/],
    [{ prefix: `npub1${"q".repeat(51)}p` }, /no address has there/],
    [{ prefix: `0x${"0".repeat(41)}` }, /longer than the 42/],
    [{ prefix: "0x00", suffix: "0".repeat(39) }, /^suffix is longer than the 38/],
    [{ prefix: "1A", suffix: "z" }, /^suffix is not supported for p2pkh, which ends in a checksum/],
    [{ prefix: "bc1qq", compressed: false }, /^compressed/],
    [{ prefix: "1A", ignorecase: true }, /^ignorecase is not supported/],
    [{ prefix: "1A", count: 2 }, /^count .* searchMany/],
    [{ kind: "p2wsh", prefix: "bc1q" }, /"p2wsh" is not supported/],
    [{ kind: "p2tr", prefix: "bc1qq" }, /must start with bc1p/],
    [{ prefix: 1 }, /^prefix has the type number/],
    [{ prefix: "" }, /^prefix is missing/],
    [{ kind: "x-mask", prefix: [] }, /^prefix is an empty list/],
    [undefined, /^prefix is missing/],
    [{ kind: "x-mask", mask: 1n, target: 2n }, /^target has bits outside mask/],
    [{ kind: "x-mask", mask: 1n << 64n, target: 0n }, /^mask has more than 64 bits/],
    [{ kind: "x-mask", mask: 1n }, /^target is missing/],
    [{ kind: "x-mask", leadingOnes: 1, leadingZeros: 1 }, /^leadingZeros cannot go with leadingOnes/],
    [{ prefix: "1A", leadingOnes: 1 }, /^leadingOnes is for the kind x-mask/],
    [{ prefix: "1FieLdhopFieLdhop" }, /^prefix takes 2\^92.\d keys a hit: 10\^10 years/, "limit"],
    [{ prefix: "1BgGZ9tcN4rm9KBzDn7KprQz87SZ26SAMH" }, /checksum/, "limit"],
    [{ prefix: `1${"a".repeat(21)}`, ignoreCase: true }, /^ignoreCase .* spellings/, "limit"],
    [{ prefix: Array(100_001).fill("1A") }, /^prefix has 100001 items/, "limit"],
  ]) {
    await assertFails(() => vanity.search(pattern), code, message);
  }
});

test("a key that starts with zeros keeps all its 64 digits", () => {
  const key = vanity.derive({ kind: "p2pkh", privateKey: "26eede" });
  assert.deepEqual([key.privateKey, key.address], ["26eede".padStart(64, "0"), "1Love5toqW4usAGrUjPZmdrHmfgo2y51K1"]);
});

test("derive agrees with other libraries, and reads back every form that it writes", async () => {
  const kinds = fc.constantFrom("p2pkh", "p2sh-p2wpkh", "p2wpkh", "p2tr", "ethereum", "npub");
  const property = fc.property(kinds, fc.bigInt(1n, ORDER - 1n), fc.boolean(), (kind, number, long) => {
    const compressed = kind === "p2pkh" ? !long : undefined;
    const key = expectedKey(kind, number.toString(16).padStart(64, "0"), compressed);
    for (const privateKey of [` 0x${key.privateKey.toUpperCase()}\n`, key.wif ?? key.nsec ?? key.privateKey]) {
      assert.deepEqual(vanity.derive({ kind, privateKey, compressed }), key);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
  for (const privateKey of ["", "0", ORDER.toString(16), "1".repeat(65), "nsec1x", "é"]) {
    await assertFails(() => vanity.derive({ kind: "p2pkh", privateKey }), "invalid-input", /^privateKey is (not|zero)/);
  }
});

test("derive writes each network's forms, and a WIF names its own", async () => {
  const privateKey = "1".padStart(64, "0");
  for (const network of ["testnet", "litecoin", "dogecoin"]) {
    const others = network === "dogecoin" ? [] : [["p2sh-p2wpkh"], ["p2wpkh"], ["p2tr"]];
    for (const [kind, compressed] of [["p2pkh"], ["p2pkh", false], ...others]) {
      const key = expectedKey(kind, privateKey, compressed, network);
      assert.deepEqual(vanity.derive({ kind, privateKey, compressed, network }), key);
      assert.deepEqual(vanity.derive({ kind, privateKey: key.wif }), key);
      const onBitcoin = vanity.derive({ kind, privateKey: key.wif, network: "bitcoin" });
      assert.deepEqual(onBitcoin, expectedKey(kind, privateKey, compressed));
    }
  }
  const { wif } = vanity.derive({ kind: "p2pkh", privateKey, network: "dogecoin" });
  assert.deepEqual(vanity.derive({ kind: "ethereum", privateKey: wif }), expectedKey("ethereum", privateKey));
  await assertFails(() => vanity.derive({ kind: "p2sh-p2wpkh", privateKey: wif }), "invalid-input", /has no p2sh/);
});

test("partial keys of every form still combine", async () => {
  const forms = JSON.parse(readFileSync(new URL("../fixtures/partial-keys.json", import.meta.url), "utf8"));
  for (const { privateKey, partialKey, address } of forms) {
    assert.equal(vanity.combine({ privateKey, partialKey }).address, address);
  }
  await assertFails(
    () => vanity.combine({ ...forms[0], network: "litecoin" }),
    "invalid-input",
    /^network is not that/,
  );
});
