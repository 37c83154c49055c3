// Tip5 through the public API. The native tests hold the `cpu` backend to the crate twenty-first, so it is the oracle
// here, beside published answers.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { exampleTrace, prove } from "../../examples/fri/prover.mjs";
import { assertFails, BACKENDS, disguisedGpu, openEngine, watchedGpu } from "../support/engine.js";
import { assertSampled, fallible } from "../support/faults.js";

const P = 2n ** 64n - 2n ** 32n + 1n;
const { tip5: cpu } = await openEngine({ backend: "cpu" });

const range = (length, from = 0) => Array.from({ length }, (_, at) => BigInt(from) + BigInt(at));
const chunks = (items, size) => range(items.length / size).map((_, at) => [...items.slice(at * size, (at + 1) * size)]);

/** Seeded elements. Every third has a Montgomery form whose halves are at their edges. */
function elements(count, seed = 1n) {
  const edges = [0n, 1n, 0x7fffffffn, 0x80000000n, 0xfffffffen, 0xffffffffn];
  let state = seed;
  return BigUint64Array.from({ length: count }, (_, at) => {
    state = (state * 0xd1342543de82ef95n + 1n) % P;
    return at % 3 ? state : (((edges[state % 6n] << 32n) + edges[(state / 6n) % 6n]) * (P - 2n ** 32n)) % P;
  });
}

/** The block templates of cyberia-to/trisha's fixtures for Neptune 0.15.1, whose elements count up from `first`. */
function template(first) {
  const digests = chunks(range(330, first), 5);
  return {
    pow: { root: digests[0], nonce: digests[1], pathA: digests.slice(2, 31), pathB: digests.slice(31, 60) },
    mastPaths: { pow: digests.slice(60, 63), header: digests.slice(63, 65), kernel: digests.slice(65) },
  };
}

const BLOCK_HASHES = [
  [0, "6a03a4525bb2408647bd4442537033af74719a291dc9444a50296262fabee0f11425b269bfd4b39b"],
  [1000, "1e1a66ac0ac917af8e90ab4230d82ea9585d1e50e9ba6999d0c44320be683cb75c6d352d4c5a343c"],
];

/** Every hit of a range, by going on after each. */
async function allHits(tip5, options, first, count) {
  const hits = [];
  for (let next = first; ; next = hits.at(-1).nonce + 1n) {
    const hit = next < P && (await tip5.mine({ ...options, firstNonce: next, count: first + count - next }));
    if (!hit) return hits;
    hits.push(hit);
  }
}

const engines = {};
for (const [name, options] of Object.entries(BACKENDS)) {
  engines[name] = await openEngine({ ...options, gpu: await watchedGpu(fallible), limits: "default" });
  const { tip5 } = engines[name];

  describe(name, () => {
    test("hash10 gives the published chain of twenty-first", async () => {
      const input = Array(10).fill(0n);
      for (let at = 0; at < 6; at++) input.splice(at, 5, ...(await tip5.hash10([input]))[0]);
      const [digest] = await tip5.hash10([input]);
      assert.equal(
        tip5.toHex(digest),
        "109cc2fe453bd9962f754b96d8f5b919b60af030940a275f5540da195fef65ee651c1b6fa19b2c6a",
      );
      assert.deepEqual(await tip5.hashPairs([chunks(input, 5)]), [digest]);
      assert.notDeepEqual(await tip5.hashVarlen([input]), [digest]);
    });

    test("hashVarlen gives the published sum of twenty-first, the empty message included", async () => {
      const digests = await tip5.hashVarlen(range(20).map((length) => range(Number(length))));
      const sum = digests.reduce((total, digest) => total.map((element, at) => (element + digest[at]) % P));
      assert.equal(tip5.toHex(sum), "efbafa86622a9c69652f8a1c4ffd734f021ad23a0a8085412a877de0f9170b18ea4ff69b6fff9a03");
    });

    test("hashVarlen takes short and long messages together, listed or packed", async () => {
      const lengths = range(900).map((_, at) => (at % 41 ? at % 23 : [319, 320, 321, 640, 1003][at % 5]));
      const messages = lengths.map((length, at) => [...elements(length, BigInt(at))]);
      const digests = await tip5.hashVarlen(messages);
      for (const [at, message] of messages.entries()) {
        // A search that every nonce wins hashes by another route.
        const alone = { message: message.slice(0, -1), firstNonce: message.at(-1), target: P };
        if (message.length > 0) assert.deepEqual(digests[at], (await cpu.mine(alone)).digest, `message ${at}`);
      }
      const packed = { elements: BigUint64Array.from(messages.flat()), lengths: Uint32Array.from(lengths) };
      assert.deepEqual(await tip5.hashVarlen(packed), BigUint64Array.from(digests.flat()));
      const rows = elements(7 * 40);
      assert.deepEqual(
        chunks(await tip5.hashVarlen({ elements: rows, lengths: 7 }), 5),
        await cpu.hashVarlen(chunks(rows, 7)),
      );
    });

    test("packed batches come back in their own kind, from any offset and over several submissions", async () => {
      const inputs = elements(10 * 2500);
      const expected = BigUint64Array.from((await cpu.hash10(chunks(inputs, 10))).flat());
      assert.deepEqual(await tip5.hash10(inputs), expected);
      const bytes = new Uint8Array(inputs.byteLength + 3).subarray(3);
      bytes.set(new Uint8Array(inputs.buffer));
      assert.deepEqual(await tip5.hashPairs(bytes), new Uint8Array(expected.buffer));
    });

    test("an empty batch gives an empty result", async () => {
      for (const call of ["hashVarlen", "hash10", "hashPairs"]) assert.deepEqual(await tip5[call]([]), []);
      assert.deepEqual(await tip5.hash10(new BigUint64Array()), new BigUint64Array());
      assert.deepEqual(await tip5.hashVarlen({ elements: new Uint8Array(), lengths: [] }), new Uint8Array());
    });

    test("a tree's nodes are the hashes of their children, and its paths lead to its root", async () => {
      for (const height of [0, 1, 3, 8, 9, 12]) {
        const leaves = elements(5 << height, BigInt(height));
        const tree = await tip5.merkleTree(leaves);
        assert.equal(tree.height, height);
        assert.deepEqual(tree.nodes.subarray(5 << height), leaves);
        assert.deepEqual(tree.nodes.subarray(5, 5 << height), await cpu.hashPairs(tree.nodes.subarray(10)));
        assert.deepEqual(tree.root, [...tree.nodes.subarray(5, 10)]);
        assert.deepEqual(await tip5.merkleRoot(chunks(leaves, 5)), tree.root);
        const last = 2 ** height - 1;
        assert.ok(tip5.verifyMerklePath(tree.root, last, leaves.subarray(-5), tip5.merklePath(tree, last)));
      }
    });

    const f = engines[name].field("goldilocks");
    const upload = (packed) => f.upload(new Uint8Array(packed.buffer));
    const read = async (vector) => new BigUint64Array((await (await vector).toBytes()).buffer);

    test("resident vectors give resident digests", async () => {
      const all = elements(1400);
      const x = await upload(all);
      assert.deepEqual(await read(tip5.hash10(x)), await cpu.hash10(all));
      assert.deepEqual(await read(tip5.hashPairs(x)), await cpu.hashPairs(all));
      for (const lengths of [7, 10, 350, [0, 320, 9, 640, 0, 431]]) {
        const expected = await cpu.hashVarlen({ elements: all, lengths });
        assert.deepEqual(await read(tip5.hashVarlen({ elements: x, lengths })), expected, `lengths ${lengths}`);
      }
      assert.equal((await tip5.hashVarlen({ elements: await f.upload([]), lengths: 3 })).length, 0);
    });

    test("a resident tree has the same nodes, paths and proofs", async () => {
      for (const height of [0, 1, 6]) {
        const leaves = elements(5 << height);
        const [expected, x] = [await cpu.merkleTree(leaves), await upload(leaves)];
        const tree = await tip5.merkleTree(x);
        assert.deepEqual({ ...tree, nodes: await read(tree.nodes) }, expected);
        assert.deepEqual(await tip5.merkleRoot(x), expected.root);
        const indices = [41, 0, 63, 40, 41].map((index) => index % 2 ** height);
        const paths = indices.map((index) => cpu.merklePath(expected, index));
        assert.deepEqual(await tip5.merklePath(tree, indices[0]), paths[0]);
        assert.deepEqual(await tip5.merklePaths(tree, Uint32Array.from(indices)), paths);
        assert.deepEqual(await tip5.merklePaths(expected, indices), paths);
        assert.deepEqual(await tip5.merkleProof(tree, indices), cpu.merkleProof(expected, indices));
        tree.nodes.dispose();
        await assertFails(() => tip5.merklePaths(tree, [0]), "invalid-input", /^tree was disposed of/);
      }
    });

    test("a tree over a matrix has the hashes of its rows for leaves", async () => {
      for (const columns of [1, 13]) {
        const matrix = elements(16 * columns);
        const rows = range(16).map((_, row) => [...matrix.filter((_, at) => at % 16 === row)]);
        const expected = await cpu.merkleTree(await cpu.hashVarlen(rows));
        assert.deepEqual(await tip5.merkleTree(matrix, { columns }), expected);
        assert.deepEqual(await tip5.merkleRoot([...matrix], { columns }), expected.root);
        assert.deepEqual(await read((await tip5.merkleTree(await upload(matrix), { columns })).nodes), expected.nodes);
      }
    });

    test("mine gives each hit, lowest first, in canonical form", async () => {
      const cases = [
        [
          range(3, 1),
          2n ** 58n,
          [52, 86, 159, 160, 178, 293, 415, 469, 615, 633, 757, 764, 812, 821],
          82498733312360184n,
        ],
        [[], 2n ** 56n, [75, 444, 494, 649, 815, 924, 1021], 47411033669194089n],
        [range(9), 2n ** 56n, [383, 472, 651, 685, 922], 25164133755806331n],
      ];
      for (const [message, target, nonces, lowest] of cases) {
        const hits = await allHits(tip5, { message, target }, 0n, 1024n);
        assert.deepEqual(
          hits.map((hit) => Number(hit.nonce)),
          nonces,
        );
        assert.equal(hits[0].digest[0], lowest);
      }
    });

    test("mine puts the nonce in any lane, after any number of blocks", async () => {
      for (const length of [...range(11).map(Number), 19, 1003]) {
        const options = { message: elements(length), target: P / 50n, firstNonce: 2n ** 63n };
        const hit = await tip5.mine(options);
        assert.deepEqual(hit, await cpu.mine(options));
        assert.deepEqual([hit.digest], await cpu.hashVarlen([[...options.message, hit.nonce]]));
      }
    });

    test("mine keeps exactly to its range and its target", async () => {
      const nonce = async (more) => (await tip5.mine({ message: [1n, 2n, 3n], target: 2n ** 58n, ...more }))?.nonce;
      assert.equal(await nonce({ count: 52 }), undefined);
      assert.equal(await nonce({ count: 53n }), 52n);
      assert.equal(await nonce({ firstNonce: 52n, count: 1 }), 52n);
      assert.equal(await nonce({ firstNonce: 52n, count: 0 }), undefined);
      assert.equal(await nonce({ count: 53, target: 82498733312360184n }), undefined);
      assert.equal(await nonce({ count: 53, target: 82498733312360185n }), 52n);
      assert.equal(await nonce({ firstNonce: 7n, target: P }), 7n);
      assert.equal(await tip5.mine({ message: [], target: 0n, count: 300 }), null);
    });

    test("mine crosses 2^32, and ends at p - 1 without wrapping", async () => {
      for (const first of [2n ** 32n - 40n, P - 80n]) {
        const digests = await cpu.hashVarlen(range(80, first).map((nonce) => [5n, nonce]));
        const all = digests.map((digest, at) => ({ nonce: first + BigInt(at), digest }));
        const expected = all.filter(({ digest }) => digest[0] < P / 10n);
        assert.ok(expected.at(-1).nonce > first + 40n);
        assert.deepEqual(await allHits(tip5, { message: [5n], target: P / 10n }, first, 80n), expected);
      }
      assert.equal((await tip5.mine({ message: [], target: P, firstNonce: P - 1n })).nonce, P - 1n);
      assert.equal(await tip5.mine({ message: [1n, 2n, 3n], target: 2n ** 58n / 3n, firstNonce: P - 2n }), null);
    });

    test("a stopped search goes on from its last report", async () => {
      const search = { message: [1n, 2n, 3n], target: 2n ** 52n };
      const controller = new AbortController();
      let last;
      const onProgress = (progress) => {
        last = progress;
        controller.abort("enough");
      };
      await assert.rejects(tip5.mine({ ...search, signal: controller.signal, onProgress }), /enough/);
      assert.ok(last.nextNonce > 0n && last.operations === Number(last.nextNonce));
      assert.ok(Math.abs(last.probability - (1 - (1 - 2 ** -12) ** last.operations)) < 1e-6);
      assert.deepEqual(await tip5.mine({ ...search, firstNonce: last.nextNonce }), await cpu.mine(search));
    });

    test("Neptune's known blocks meet their own hash as a target, and not the one below it", async () => {
      for (const [first, hex] of BLOCK_HASHES) {
        const block = template(first);
        const digest = await tip5.hashNeptune(block);
        assert.equal(tip5.toHex(digest), hex);
        for (const vary of ["nonce", "root"]) {
          const [nonce] = block.pow[vary];
          const search = { ...block, vary, firstNonce: nonce, count: 1 };
          assert.deepEqual(await tip5.mineNeptune({ ...search, target: hex }), { nonce, digest, pow: block.pow });
          assert.equal(await tip5.mineNeptune({ ...search, target: digest.with(0, digest[0] - 1n) }), null);
        }
      }
    });

    test("a Neptune search gives the lowest guess, and goes on past one that ties in the top element", async () => {
      for (const vary of ["nonce", "root"]) {
        const block = { ...template(0), vary, count: 40 };
        const tied = (await cpu.mineNeptune({ ...block, target: [0n, 0n, 0n, 0n, P - 1n] })).digest[4];
        for (const top of [P / 10n, tied]) {
          const search = { ...block, target: [0n, 0n, 0n, 0n, top] };
          const hit = await tip5.mineNeptune(search);
          assert.ok(hit.nonce > 0n && hit.digest[4] < top);
          assert.deepEqual(hit, await cpu.mineNeptune(search));
          assert.deepEqual(await cpu.hashNeptune({ ...search, pow: hit.pow }), hit.digest);
        }
      }
    });
  });
}

test("a GPU that goes wrong after its trials gives self-test", async () => {
  const { tip5 } = engines["float limbs"];
  const packed = elements(80);
  const x = await engines["float limbs"].field("goldilocks").upload([...packed]);
  await assertSampled({
    hash10: () => tip5.hash10(packed),
    hashVarlen: () => tip5.hashVarlen(chunks(packed, 16)),
    "resident hashVarlen": async () => (await tip5.hashVarlen({ elements: x, lengths: 8 })).toArray(),
    merkleRoot: () => tip5.merkleRoot(packed),
    "resident merkleTree": async () => (await tip5.merkleTree(x)).root,
  });
});

// It is here for the kernels that these engines have compiled.
test("the FRI example makes the same proof on a GPU", async () => {
  const fixture = JSON.parse(readFileSync(new URL("../fixtures/fri-proof.json", import.meta.url), "utf8"));
  const proof = await prove(engines["integer limbs"], exampleTrace(fixture), fixture);
  assert.deepEqual(
    JSON.parse(JSON.stringify(proof, (_, value) => (typeof value === "bigint" ? `${value}` : value))),
    fixture,
  );
});

/** An engine whose devices are each handed to `adapt` first. */
async function openAdapted(adapt, options) {
  return (await openEngine({ gpu: await watchedGpu(adapt), ...options })).tip5;
}

test("a search and a tree carry on after their device is lost", async () => {
  const devices = [];
  const tip5 = await openAdapted((device) => devices.push(device));
  const loseOnce = () => {
    const device = devices.at(-1);
    return { onProgress: () => device.destroy() };
  };
  const search = { message: [1n, 2n, 3n], target: 2n ** 51n };
  assert.deepEqual(await tip5.mine({ ...search, ...loseOnce() }), await cpu.mine(search));
  const leaves = elements(5 << 13);
  assert.deepEqual(await tip5.merkleTree(leaves, loseOnce()), await cpu.merkleTree(leaves));
  assert.equal(devices.length, 3);
});

test("the batches that are in flight behind a hit do no work", async () => {
  let [device, found] = [];
  const tip5 = await openAdapted((opened) => {
    const { createBuffer } = opened;
    opened.createBuffer = (descriptor) => {
      const buffer = createBuffer.call(opened, descriptor);
      const isFound = descriptor.size === 4 && descriptor.usage & 0x80;
      if (isFound) [device, found] = [opened, Object.assign(buffer, { destroy() {} })];
      return buffer;
    };
  });
  const search = { message: [1n], target: P / 500n, firstNonce: 0n };
  // The first batches have 1,024 nonces each. Had the second run, its hit would have displaced that of the first.
  const offsetFrom = async (firstNonce) => (await cpu.mine({ ...search, firstNonce })).nonce - firstNonce;
  const isTelling = async (first) => {
    const [offset, second, third] = await Promise.all([0n, 1024n, 2048n].map((batch) => offsetFrom(first + batch)));
    return second < offset && offset < 1024n && third !== offset;
  };
  while (!(await isTelling(search.firstNonce))) search.firstNonce += 1024n;
  const offset = await offsetFrom(search.firstNonce);
  assert.equal((await tip5.mine(search)).nonce, search.firstNonce + offset);

  const [readback, encoder] = [device.createBuffer({ size: 4, usage: 0x1 | 0x8 }), device.createCommandEncoder()];
  encoder.copyBufferToBuffer(found, 0, readback, 0, 4);
  device.queue.submit([encoder.finish()]);
  await readback.mapAsync(1);
  assert.equal(BigInt(~new Int32Array(readback.getMappedRange())[0]), offset);
});

test("a long search tries both limb layouts, and skips no nonce as it changes kernels", async () => {
  const firstNonce = 2n ** 40n;
  const stop = new AbortController();
  // The layout of each run of batches, and the nonce after the latest batch.
  const stints = [];
  let [next, gaps, lastStint] = [firstNonce, 0, 0];
  const tip5 = await openAdapted((device) => {
    const { createShaderModule } = device;
    const { writeBuffer } = device.queue;
    let layout;
    device.createShaderModule = (descriptor) => {
      layout = descriptor.code.includes("fma(") ? "float" : "integer";
      return createShaderModule.call(device, descriptor);
    };
    device.queue.writeBuffer = (buffer, offset, data, ...rest) => {
      writeBuffer.call(device.queue, buffer, offset, data, ...rest);
      const [first = 0n, count] = buffer.size === 16 ? new BigUint64Array(new Uint8Array(data).buffer) : [];
      if (first < firstNonce) return;
      gaps += Number(first !== next);
      next = first + count;
      // Each stint has buffers of its own.
      if (stints.at(-1)?.buffer !== buffer) stints.push({ buffer, layout });
      if (stints.length === 3 && ++lastStint === 5) stop.abort();
    };
  });
  await assert.rejects(tip5.mine({ message: [1n], target: 1n, firstNonce, signal: stop.signal }), {
    name: "AbortError",
  });
  assert.deepEqual([stints[0].layout, stints[1].layout, gaps], ["float", "integer", 0]);
});

test("a GPU that gets the float kernel wrong falls back to integers, or fails its self-test", async () => {
  let spoiled = 0;
  const spoil = (device) => {
    const create = device.createShaderModule.bind(device);
    device.createShaderModule = ({ label, code }) => {
      spoiled += code.includes("0x1.8p23f + 4");
      return create({ label, code: code.replace("0x1.8p23f + 4", "0x1.8p23f - 1") });
    };
  };
  const inputs = [range(10)];
  assert.deepEqual(await (await openAdapted(spoil)).hash10(inputs), await cpu.hash10(inputs));
  const strict = await openAdapted(spoil, { limbs: "float" });
  await assertFails(() => strict.hash10(inputs), "self-test", /Tip5 pair kernel with float limbs/);
  assert.equal(spoiled, 2);
});

test("a proof holds only for its own leaves, places and root", async () => {
  const leaves = chunks(elements(5 * 8), 5);
  const tree = await cpu.merkleTree(leaves);
  const node = (number) => [...tree.nodes.subarray(5 * number, 5 * number + 5)];
  assert.deepEqual(cpu.merklePath(tree, 2), [11, 4, 3].map(node));
  const proof = cpu.merkleProof(tree, [0, 2]);
  assert.deepEqual(proof.authenticationStructure, [11, 9, 3].map(node));
  assert.ok(cpu.verifyMerkleProof(cpu.toHex(tree.root).toUpperCase(), proof));
  const forgeries = [
    { treeHeight: 4 },
    { indexedLeafs: [], authenticationStructure: [] },
    { indexedLeafs: [...proof.indexedLeafs, [2, leaves[3]]] },
    { indexedLeafs: proof.indexedLeafs.map(([index, leaf]) => [index + 8, leaf]) },
    { authenticationStructure: [11, 9].map(node) },
    { authenticationStructure: [11, 9, 3, 3].map(node) },
  ];
  for (const forgery of forgeries) assert.equal(cpu.verifyMerkleProof(tree.root, { ...proof, ...forgery }), false);
  assert.equal(cpu.verifyMerklePath(tree.root, 3, leaves[2], cpu.merklePath(tree, 2)), false);
  await assertFails(() => cpu.merklePath(tree, 8), "invalid-input", /^index is 8.* 0 to 7/);
  await assertFails(() => cpu.merklePath(leaves, 0), "invalid-input", /^tree is no Merkle tree/);
});

test("bad input is refused by name and index, and never reduced", async () => {
  const { tip5 } = engines["float limbs"];
  const mine = (more) => tip5.mine({ message: [], target: 1n, count: 1, ...more });
  const neptune = (more) => tip5.mineNeptune({ ...template(0), target: range(5), count: 1, ...more });
  const [twelve, felts] = await Promise.all(
    ["goldilocks", "stark252"].map((name) => engines["float limbs"].field(name).upload(range(12))),
  );
  const cases = [
    [() => tip5.hash10(twelve), /^inputs has 12 elements\. Give 10 for each/],
    [() => tip5.hashPairs(felts), /^pairs is a vector of stark252/],
    [() => tip5.hashVarlen({ elements: twelve, lengths: 5 }), /^lengths is 5/],
    [() => tip5.merkleRoot(twelve), /^leaves has 12 elements\. Give 5 for each/],
    [() => tip5.merkleTree(twelve, { columns: 4 }), /^leaves has 12 elements, which are not 4 columns/],
    [() => tip5.merklePath({ nodes: twelve }, 0), /^tree is no Merkle tree/],
    [() => tip5.hashVarlen([[], [1n, P]]), /^messages\[1\]\[1\] is not below p/],
    [() => tip5.hashVarlen([[2n ** 64n + 1n]]), /^messages\[0\]\[0\] is not below p/],
    [() => tip5.hashVarlen([[0n, -1n]]), /^messages\[0\]\[1\] is negative/],
    [() => tip5.hashVarlen([[2 ** 53]]), /^messages\[0\]\[0\] .*lost precision/],
    [() => tip5.hashVarlen([["1"]]), /^messages\[0\]\[0\] has the type string/],
    [() => tip5.hashVarlen([1n, 2n]), /^messages\[0\] has the type bigint/],
    [() => tip5.hashVarlen(elements(3)), /^messages .*\{ elements, lengths \}/],
    [() => tip5.hashVarlen({ elements: elements(7), lengths: [3, 3] }), /^lengths adds up to 6/],
    [() => tip5.hashVarlen({ elements: elements(7), lengths: [8, -1] }), /^lengths\[1\] is -1/],
    [() => tip5.hashVarlen({ elements: elements(7), lengths: 2 }), /^lengths is 2/],
    [() => tip5.hash10([range(9)]), /^inputs\[0\] has 9 elements\. Give 10/],
    [() => tip5.hash10(elements(11)), /^inputs has 88 bytes/],
    [() => tip5.hash10(new Float64Array(10)), /^inputs is the wrong kind/],
    [() => tip5.hash10(new BigUint64Array(20000).with(19993, P)), /^inputs\[1999\]\[3\] is not below p/],
    [() => tip5.hashPairs([[range(5)]]), /^pairs\[0\] has 1 digests\. Give 2/],
    [() => tip5.merkleRoot([]), /^leaves has 0 digests/],
    [() => tip5.merkleRoot(elements(15)), /^leaves has 3 digests.* 4\./],
    [() => tip5.merkleRoot([range(5, P - 4n)]), /^leaves\[0\]\[4\] is not below p/],
    [() => tip5.merkleRoot(["ff".repeat(40)]), /^leaves\[0\]\[0\] is not below p/],
    [() => tip5.merkleRoot(["abc"]), /^leaves\[0\] is no digest/],
    [() => tip5.mine({ target: 1n }), /^message is missing/],
    [() => mine({ message: [1n, P] }), /^message\[1\] is not below p/],
    [() => mine({ target: 2n ** 64n }), /^target is above p/],
    [() => mine({ firstNonce: P }), /^firstNonce is not below p/],
    [() => mine({ firstNonce: P - 5n, count: 6 }), /^count runs past p - 1.* at most 5\./],
    [() => mine({ count: 2n ** 64n + 1n }), /^count runs past/],
    [() => neptune({ pow: { ...template(0).pow, pathB: [] } }), /^pow\.pathB has 0 digests\. Give 29/],
    [() => neptune({ mastPaths: undefined }), /^mastPaths is missing/],
    [() => neptune({ target: 5n }), /^target has the type bigint/],
    [() => neptune({ vary: "path" }), /^vary must be one of/],
  ];
  for (const [call, message] of cases) await assertFails(call, "invalid-input", message);
  await assertFails(() => tip5.hashVarlen([Array(2 ** 24 + 1)]), "limit", /^messages\[0\] goes past/);

  const moved = elements(10);
  const call = tip5.hashVarlen({ elements: moved, lengths: 5 });
  structuredClone(moved.buffer, { transfer: [moved.buffer] });
  await assertFails(() => call, "invalid-input", /^elements was transferred/);
  assert.deepEqual(await tip5.hash10([range(10).map(Number)]), await cpu.hash10([range(10)]));
});

test("a batch of several slabs keeps its order, counts its permutations, and names its first bad element", async () => {
  const { tip5 } = engines["float limbs"];
  const rows = elements(10 * 7);
  const count = 2 ** 17 + 5;
  const inputs = BigUint64Array.from({ length: 10 * count }, (_, at) => rows[at % rows.length]);
  const expected = await cpu.hash10(rows);
  const reports = [];
  const digests = await tip5.hash10(inputs, { onProgress: ({ operations }) => reports.push(operations) });
  assert.equal(digests.length, 5 * count);
  assert.ok(digests.every((element, at) => element === expected[at % expected.length]));
  assert.ok(reports.every((operations, at) => operations >= (reports[at - 1] ?? 1) && operations <= count));
  assert.ok(reports.at(-1) > count / 2);

  inputs[10 * 2 ** 17 - 1] = inputs[10 * 2 ** 17] = P;
  await assertFails(() => tip5.hash10(inputs), "invalid-input", /^inputs\[131071\]\[9\] is not below p/);
});

test("messages of more than a slab in all are hashed as each is alone", async () => {
  const lengths = [...Array(2 ** 17).fill(0), 3, 700, 0, 82_000, 9];
  const all = elements(lengths.reduce((sum, length) => sum + length));
  const digests = await cpu.hashVarlen({ elements: all, lengths });
  let end = 0;
  for (const [at, length] of [...lengths.entries()].filter(([, length]) => length > 0)) {
    const message = all.subarray(end, end + length - 1);
    end += length;
    const { digest } = await cpu.mine({ message, firstNonce: all[end - 1], target: P });
    assert.deepEqual([...digests.subarray(5 * at, 5 * at + 5)], digest, `message ${at}`);
  }
  assert.deepEqual(digests.subarray(-15, -10), digests.subarray(0, 5));
});

test("with auto, the GPU starts long messages and the CPU finishes the last few", async () => {
  let submissions = 0;
  const count = ({ queue }) => {
    const submit = queue.submit.bind(queue);
    queue.submit = (commands) => {
      submissions++;
      submit(commands);
    };
  };
  const { tip5 } = await openEngine({ backend: "auto", gpu: await disguisedGpu(count), limbs: "float" });
  const messages = [elements(320 * 30), elements(5)];
  await tip5.hashVarlen([[]]);
  submissions = 0;
  assert.deepEqual(await tip5.hashVarlen(messages), await cpu.hashVarlen(messages));
  assert.equal(submissions, 1);
});

test("rows of every form may be mixed, and are read as they were at the call", async () => {
  const digests = chunks(elements(5 * 8), 5);
  const forms = [(row) => [...row], cpu.toHex.bind(cpu), (row) => BigUint64Array.from(row), (row) => [...row]];
  const mixed = digests.map((row, at) => forms[at % 4](row));
  const pairs = [...chunks(mixed, 2), [mixed[3], mixed[4]]];
  const calls = Promise.all([cpu.merkleRoot(mixed), cpu.hashPairs(pairs)]);
  for (const row of mixed) row.fill?.(0n);
  const plain = [...chunks(digests, 2), [digests[3], digests[4]]];
  assert.deepEqual(await calls, [await cpu.merkleRoot(digests), await cpu.hashPairs(plain)]);
  const bad = [["00".repeat(40), range(5)], plain[0], [range(5), range(5, P - 2n)]];
  await assertFails(() => cpu.hashPairs(bad), "invalid-input", /^pairs\[2\]\[1\]\[2\] is not below p/);
});

test("a detached buffer is refused wherever it is given", async () => {
  const gone = elements(10);
  structuredClone(gone.buffer, { transfer: [gone.buffer] });
  const cases = [
    [() => cpu.hash10(gone), /^inputs is detached/],
    [() => cpu.hashVarlen([[1n], gone]), /^messages\[1\] is detached/],
    [() => cpu.hashVarlen({ elements: gone, lengths: 1 }), /^elements is detached/],
    [() => cpu.hashVarlen({ elements: new Uint8Array(), lengths: gone }), /^lengths is detached/],
    [() => cpu.mine({ message: gone, target: P }), /^message is detached/],
    [() => cpu.merklePath({ nodes: gone }, 0), /^nodes is detached/],
  ];
  for (const [call, message] of cases) await assertFails(call, "invalid-input", message);
});
