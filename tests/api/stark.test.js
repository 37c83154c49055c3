import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { FFT, rootsOfUnity } from "@noble/curves/abstract/fft.js";
import { pedersen, poseidonHash, poseidonHashMany, poseidonHashSingle } from "@scure/starknet";
import { edges, ORACLES, pack, seeded } from "../support/elements.js";
import { assertFails, BACKENDS, openEngine, watchedGpu } from "../support/engine.js";
import { assertSampled, fallible } from "../support/faults.js";

const F = ORACLES.stark252;
const p = F.ORDER;
const fft = FFT(rootsOfUnity(F, 3n), F);
const HASHES = { poseidon: poseidonHash, pedersen: (x, y) => BigInt(pedersen(x, y)) };

/** A polynomial's value, by Horner's rule. */
const valueAt = (coefficients, x) => coefficients.reduceRight((high, low) => F.add(F.mul(high, x), low), 0n);
const polynomial = (length, seed) => [...edges(p).reverse(), ...seeded(p, length, seed)].slice(0, length);

function rootOf(leaves, hash) {
  if (leaves.length === 1) return leaves[0];
  return hash(rootOf(leaves.slice(0, leaves.length / 2), hash), rootOf(leaves.slice(leaves.length / 2), hash));
}

const extremes = [0n, 1n, p - 1n, 2n ** 248n - 1n, 2n ** 248n, 2n ** 251n - 1n];
const pairs = extremes.flatMap((x) => extremes.map((y) => [x, y]));
pairs.push(...seeded(p, 30).map((x, i, all) => [x, all.at(i - 1)]));
const digests = Object.fromEntries(
  Object.entries(HASHES).map(([name, hash]) => [name, pairs.map(([x, y]) => hash(x, y))]),
);

/** From `merkle.MerkleTree` of starknet.js 6.24.1: the root over these leaves, and the path of the third. */
const SORTED = {
  leaves: [5n, p - 1n, 2n ** 128n + 1n, 2n ** 128n, 2n ** 32n, 7n, 0n, 0n],
  pedersen: [
    0x4b11c3912318a398d31effa25867a03db0efdb525042589ca20ae9efbff6c34n,
    2n ** 128n,
    0x96739c39af25ab138024958a23660cfa4f51edfa095deec419ca3fbfcc9374n,
    0x565c4cc4b199986d4241e3aac408ac9c71abf8fc25b778456acb75c4f234852n,
  ],
  poseidon: [
    0x5c30f420a49d3b02e491c084c1c0c8f943a75ac475f29887bd3e6beeda86217n,
    2n ** 128n,
    0x7575bfbc278b5e7cbf1fa5b520ac24c14cfc903ec9756d3ea5a4dc568a3571cn,
    0x6d9c4d388a0de1c2a3477230c9057371c2a75833b2f25160019727c6e33bf0cn,
  ],
};
const TREE_LEAVES = seeded(p, 16, 4);
/** The nodes over those leaves, by @scure/starknet's hashes. */
const trees = Object.entries(HASHES).flatMap(([hash, join]) =>
  [false, true].map((sorted) => {
    const nodes = [...Array(16).fill(0n), ...TREE_LEAVES];
    for (let node = 15; node > 0; node--) {
      const [left, right] = nodes.slice(2 * node);
      nodes[node] = sorted && right < left ? join(right, left) : join(left, right);
    }
    return { root: nodes[1], height: 4, nodes, hash, sorted };
  }),
);

for (const [backend, options] of Object.entries(BACKENDS)) {
  const engine = await openEngine({ ...options, gpu: await watchedGpu(fallible), limits: "default" });
  const { stark } = engine;
  const f = engine.field("stark252");

  describe(`stark on ${backend}`, () => {
    test("the NTT agrees with noble's at every size, and its inverse undoes it", async () => {
      for (let bits = 0; bits <= 10; bits++) {
        const coefficients = polynomial(2 ** bits, bits);
        const values = await stark.ntt(coefficients);
        assert.deepEqual(values, fft.direct(coefficients), `2^${bits}`);
        assert.deepEqual(await stark.ntt(values, { inverse: true }), coefficients, `2^${bits}`);
      }
    });

    test("a coset NTT gives the values at offset × 3^(i (p − 1)/n)", async () => {
      // 2^17 is the least that takes three passes in float limbs. It is slow without a GPU, so it goes one way only.
      const largest = backend === "float limbs" ? 2 ** 17 : 2 ** 9;
      for (const [length, size, offset] of [
        [1, 1, 5n],
        [2, 2, p - 1n],
        [8, 8, 3n],
        [0, 4, 3n],
        [300, largest, p - 9n],
      ]) {
        const coefficients = polynomial(length, 1);
        const resident = await stark.ntt(await f.upload(coefficients), { offset, size });
        const values = await resident.toArray();
        assert.equal(values.length, size);
        const root = F.pow(3n, (p - 1n) / BigInt(size));
        for (let i = size - 1; i >= 0; i -= 1 + 2 * Math.floor(size / 99)) {
          assert.equal(values[i], valueAt(coefficients, F.mul(offset, F.pow(root, BigInt(i)))), `${i} of ${size}`);
        }
        if (size > 2 ** 9) continue;
        const back = await stark.ntt(resident, { offset, inverse: true });
        assert.deepEqual(await back.toArray(), [...coefficients, ...new Array(size - length).fill(0n)]);
      }
    });

    test("polynomial products agree with the schoolbook", async () => {
      for (const [m, n] of [
        [1, 1],
        [1, 5],
        [4, 5],
        [5, 5],
        [100, 313],
      ]) {
        const [a, b] = [polynomial(m, 1), polynomial(n, 2)];
        const expected = new Array(m + n - 1).fill(0n);
        for (const [i, x] of a.entries())
          for (const [j, y] of b.entries()) expected[i + j] = (expected[i + j] + x * y) % p;
        assert.deepEqual(await stark.multiplyPolynomials(a, b), expected);
      }
      const product = await stark.multiplyPolynomials(await f.upload([1n, 1n]), pack([1n, 1n], 32));
      assert.deepEqual(await (await f.add(product, [1n, 1n, 1n])).toArray(), [2n, 3n, 2n]);
    });

    for (const [name, hash] of Object.entries(HASHES)) {
      test(`${name} agrees with @scure/starknet, in pairs and in trees`, async () => {
        assert.deepEqual(await stark[name](pairs), digests[name]);
        assert.deepEqual(await stark[name](pack(pairs.flat(), 32)), pack(digests[name], 32));
        assert.deepEqual(await (await stark[name](await f.upload(pairs.flat()))).toArray(), digests[name]);
        for (const count of [1, 2, 16]) {
          const leaves = seeded(p, count, 3);
          assert.equal(await stark.merkleRoot(leaves, { hash: name }), rootOf(leaves, hash));
          assert.equal(await stark.merkleRoot(await f.upload(leaves), { hash: name }), rootOf(leaves, hash));
        }
      });
    }

    test("whole trees agree with @scure/starknet in every form, and give paths that hold for nothing else", async () => {
      for (const expected of trees) {
        const { root, nodes, hash, sorted } = expected;
        const forms = [TREE_LEAVES, pack(TREE_LEAVES, 32), await f.upload(TREE_LEAVES)];
        const [listed, packed, resident] = await Promise.all(
          forms.map((form) => stark.merkleTree(form, { hash, sorted })),
        );
        assert.deepEqual(listed, expected);
        assert.deepEqual(packed, { ...expected, nodes: pack(nodes, 32) });
        assert.deepEqual({ ...resident, nodes: await resident.nodes.toArray() }, expected);
        const paths = [
          [20, 11, 4, 3],
          [30, 14, 6, 2],
        ].map((path) => path.map((node) => nodes[node]));
        assert.deepEqual([stark.merklePath(listed, 5), stark.merklePath(packed, 15)], paths);
        assert.deepEqual(await stark.merklePath(resident, 5), paths[0]);
        for (const tree of [listed, resident]) assert.deepEqual(await stark.merklePaths(tree, [5, 15]), paths);

        const holds = (index, leaf, path, rule = listed) => stark.verifyMerklePath(root, index, leaf, path, rule);
        assert.equal(holds(5, nodes[21], paths[0]), true);
        assert.equal(holds(4, nodes[21], paths[0]), sorted, "a sorted tree binds no index");
        assert.equal(holds(21, nodes[21], paths[0]), false);
        assert.equal(holds(5, F.add(nodes[21], 1n), paths[0]), false);
        assert.equal(holds(5, nodes[21], paths[0].slice(0, 3)), false);
      }
      assert.deepEqual((await stark.merkleTree([7n])).nodes, [0n, 7n]);
    });

    test("sorted trees are those of starknet.js", async () => {
      for (const hash of Object.keys(HASHES)) {
        const tree = await stark.merkleTree(SORTED.leaves, { hash, sorted: true });
        assert.deepEqual([tree.root, ...stark.merklePath(tree, 2)], SORTED[hash]);
        assert.equal(await stark.merkleRoot(SORTED.leaves, { hash, sorted: true }), tree.root);
      }
    });

    test("Poseidon of one element and of many agrees with @scure/starknet", async () => {
      assert.deepEqual(
        await stark.poseidonSingle(extremes),
        extremes.map((x) => poseidonHashSingle(x)),
      );
      const messages = [0, 1, 2, 33, 3, 4, 14, 15, 16, 17, 0, 32, 0].map((length) => polynomial(length, length));
      assert.deepEqual(
        await stark.poseidonMany(messages),
        messages.map((message) => poseidonHashMany(message)),
      );
      assert.deepEqual(await stark.poseidonMany([[]]), [poseidonHashMany([])]);
      const rows = [1, 2, 3].map((seed) => seeded(p, 5, seed));
      const resident = await stark.poseidonMany(await f.upload(rows.flat()), { length: 5 });
      assert.deepEqual(
        await resident.toArray(),
        rows.map((row) => poseidonHashMany(row)),
      );
    });

    test("Merkle trees use the two-input Poseidon, which is not the sponge on two elements", async () => {
      const [[two], [many]] = [await stark.poseidon([[1n, 2n]]), await stark.poseidonMany([[1n, 2n]])];
      assert.notEqual(two, many);
      assert.equal(await stark.merkleRoot([1n, 2n]), two);
    });

    if (backend === "float limbs") {
      test("a GPU that goes wrong after its trials gives self-test", async () => {
        const leaves = await f.upload(TREE_LEAVES);
        await assertSampled({
          ntt: () => stark.ntt(TREE_LEAVES),
          poseidon: () => stark.poseidon(pairs),
          pedersen: () => stark.pedersen(pairs),
          poseidonMany: () => stark.poseidonMany(pairs),
          merkleRoot: () => stark.merkleRoot(leaves, { sorted: true }),
        });
      });
    }

    test("an empty batch gives an empty result", async () => {
      for (const call of ["ntt", "poseidon", "poseidonSingle", "poseidonMany", "pedersen"]) {
        assert.deepEqual(await stark[call]([]), []);
      }
      assert.deepEqual(await stark.multiplyPolynomials([1n], []), []);
    });

    test("bad input is refused by name and index", async () => {
      const refusals = [
        [() => stark.ntt([1n, 2n, 3n]), /^values has the length 3, which is no power of two. Set size to 4/],
        [() => stark.ntt([1n, p]), /^values\[1\] is not below the modulus/],
        [() => stark.ntt([1n], { offset: 0n }), /^offset is 0/],
        [() => stark.ntt([1n], { offset: p }), /^offset is not below/],
        [() => stark.ntt([1n], { inverse: "yes" }), /^inverse has the type string/],
        [() => stark.ntt([1n, 2n, 3n], { size: 2 }), /^size is 2. Give a power of two of at least 3/],
        [() => stark.ntt([1n], { size: 2, inverse: true }), /^size pads coefficients/],
        [
          () =>
            stark.poseidon([
              [1n, 2n],
              [3n, p],
            ]),
          /^pairs\[1\]\[1\] is not below/,
        ],
        [() => stark.pedersen([[1n, 2n], [3n]]), /^pairs\[1\] has the length 1. Give two/],
        [() => stark.pedersen([[1n, 2n, 3n], [4n]]), /^pairs\[0\] has the length 3. Give two/],
        [() => stark.poseidon([1n, 2n]), /^pairs\[0\] has the type bigint/],
        [() => stark.poseidon(new Uint8Array(96)), /^pairs has the length 3, which is odd/],
        [() => stark.poseidonMany([[], [1n, -1n]]), /^messages\[1\]\[1\] is negative/],
        [() => stark.poseidonMany([1n, 2n]), /^messages\[0\] has the type bigint/],
        [() => stark.poseidonMany([[1n], new Array(2)]), /^messages\[1\]\[0\] is missing/],
        [() => stark.poseidonMany(new Uint8Array(96)), /^length is missing/],
        [() => stark.poseidonMany(new Uint8Array(96), { length: 2 }), /^messages has 3 elements/],
        [() => stark.merkleRoot([]), /^leaves has the length 0/],
        [() => stark.merkleRoot([1n, 2n, 3n]), /^leaves has the length 3, which is no power of two/],
        [() => stark.merkleRoot([1n], { hash: "sha256" }), /^hash must be one of/],
        [() => stark.merkleTree([1n, 2n, 3n]), /^leaves has the length 3, which is no power of two/],
        [() => stark.merklePath([1n, 2n], 0), /^tree is no Merkle tree/],
        [() => stark.merklePath({ nodes: [0n, 1n, 2n, p] }, 0), /^nodes\[3\] is not below/],
        [() => stark.merklePaths(trees[0], [0, 16]), /^indices\[1\] is 16/],
        [() => stark.verifyMerklePath(1n, 0, 1n, [p]), /^path\[0\] is not below/],
      ];
      for (const [call, message] of refusals) await assertFails(call, "invalid-input", message);
      await assertFails(() => stark.poseidonMany([new Array(2 ** 20 + 1)]), "limit", /^messages\[0\] has 1048577/);
      await assertFails(() => stark.ntt([1n], { size: 2 ** 26 }), "limit", /^size is 67108864/);
    });
  });
}
