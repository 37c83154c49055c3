import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { FpLegendre } from "@noble/curves/abstract/modular.js";
import { dawnGpu } from "../../scripts/lib/dawn.js";
import { borders, edges, ORACLES, pack, seeded } from "../support/elements.js";
import { assertFails, BACKENDS, disguisedGpu, openEngine, watchedGpu } from "../support/engine.js";

const engines = {};
for (const [backend, options] of Object.entries(BACKENDS)) {
  engines[backend] = await openEngine({ ...options, limits: "default" });
}

for (const [backend, engine] of Object.entries(engines)) {
  for (const [name, oracle] of Object.entries(ORACLES)) {
    describe(`${name} on ${backend}`, () => {
      const f = engine.field(name);
      const p = oracle.ORDER;
      const values = [...edges(p), ...borders(p), ...seeded(p, 200)];

      test("adds, subtracts, negates, multiplies and squares", async () => {
        assert.equal(f.modulus, p);
        // Each edge meets every value. The last three products are those that a Barrett kernel is known to get wrong.
        const pairs = edges(p).flatMap((edge) => values.map((value) => [value, edge]));
        pairs.push(...values.map((value, i) => [value, values[(7 * i + 3) % values.length]]));
        pairs.push([p - 1n, p - 1n], [p - 1n, 4n], [2n ** 256n % p, 2n ** 257n % p]);
        const [a, b] = [0, 1].map((side) => pairs.map((pair) => pair[side]));
        for (const operation of ["add", "sub", "mul"]) {
          const expected = pairs.map(([x, y]) => oracle[operation](x, y));
          assert.deepEqual(await f[operation](a, b), expected, operation);
          const withOne = values.map((x) => oracle[operation](x, p - 2n));
          assert.deepEqual(await f[operation](values, p - 2n), withOne, operation);
        }
        assert.deepEqual(await f.neg(values), values.map(oracle.neg, oracle));
        assert.deepEqual(await f.square(values), values.map(oracle.sqr, oracle));
      });

      test("raises to powers of any width", async () => {
        const check = async (bases, exponent) => {
          const expected = bases.map((base) => oracle.pow(base, exponent));
          assert.deepEqual(await f.pow(bases, exponent), expected, `exponent ${exponent}`);
        };
        await check(values, 0x1d5n);
        const bases = [...edges(p), ...seeded(p, 6)];
        const wide = [p - 2n, p - 1n, p, 2n * (p - 1n), p ** 3n + 5n, ...seeded(p, 3, 2)];
        for (const exponent of [0n, 1n, 2n, 3n, 16n, 2n ** 32n, 2n ** 32n + 1n, ...wide]) await check(bases, exponent);
      });

      test("inverts", async () => {
        const expected = values.map((value) => (value === 0n ? 0n : oracle.inv(value)));
        assert.deepEqual(await f.inv(values, { orZero: true }), expected);
        assert.deepEqual(await f.inv([p - 1n]), [p - 1n]);
        const zeros = Array.from({ length: 100 }, (_, i) => (i === 41 || i === 70 ? 0n : 5n));
        await assertFails(() => f.inv(zeros), "invalid-input", /^a\[41\] is 0, which has no inverse/);
      });

      test("finds the smaller square root", async () => {
        const roots = [...edges(p), ...borders(p).filter((_, i) => i % 29 === 0), ...seeded(p, 16)];
        const smaller = roots.map((root) => (root > p / 2n ? p - root : root));
        assert.deepEqual(await f.sqrt(roots.map(oracle.sqr, oracle)), smaller);

        const found = await f.sqrt(roots, { orZero: true });
        const isSquare = roots.map((value) => FpLegendre(oracle, value) >= 0);
        const squares = roots.map((value, i) => (isSquare[i] ? value : 0n));
        assert.deepEqual(found.map(oracle.sqr, oracle), squares);
        const first = new RegExp(`^a\\[${isSquare.indexOf(false)}\\] is not a square`);
        await assertFails(() => f.sqrt(roots), "invalid-input", first);
      });

      test("gives packed bytes and resident vectors back in kind", async () => {
        const [a, b] = [seeded(p, 70), seeded(p, 70, 2)];
        const sums = a.map((x, i) => oracle.add(x, b[i]));
        const unaligned = Uint8Array.of(9, ...pack(a, f.elementBytes)).subarray(1);
        assert.deepEqual(await f.add(unaligned, b), pack(sums, f.elementBytes));

        const [x, y] = [await f.upload(a), await f.upload(pack(b, f.elementBytes))];
        const chain = await f.sub(await f.pow(await f.add(x, y), 3n), b);
        assert.deepEqual([chain.field, chain.length], [name, 70]);
        const expected = sums.map((sum, i) => oracle.sub(oracle.pow(sum, 3n), b[i]));
        assert.deepEqual(await chain.toArray(), expected);
        assert.deepEqual(await chain.toArray({ start: 3, end: 9 }), expected.slice(3, 9));
        assert.deepEqual(await chain.toArray({ start: 70 }), []);
        await assertFails(() => chain.toArray({ end: 71 }), "invalid-input", /^end is 71/);
        assert.deepEqual(await f.add(a, y), sums);
        assert.deepEqual(await x.toBytes(), pack(a, f.elementBytes), "an operand is left as it was");
      });
    });
  }
}

for (const backend of ["float limbs", "cpu"]) {
  describe(`fields on ${backend}`, () => {
    const engine = engines[backend];
    const f = engine.field("stark252");
    const p = f.modulus;

    test("an empty batch gives an empty result", async () => {
      for (const call of ["add", "sub", "mul"]) assert.deepEqual(await f[call]([], []), []);
      for (const call of ["neg", "square", "inv", "sqrt"]) assert.deepEqual(await f[call]([]), []);
      assert.deepEqual(await f.pow(new Uint8Array(), 2n), new Uint8Array());
      assert.deepEqual(await (await f.mul(await f.upload([]), 2n)).toArray(), []);
    });

    test("what is not an element is refused by its index", async () => {
      const refusals = [
        [p, /^b\[1\] is not below the modulus/],
        [2n ** 256n + 1n, /^b\[1\] is not below the modulus/],
        [-1n, /^b\[1\] is negative/],
        [2 ** 53, /^b\[1\] .* lost precision/],
        [1.5, /^b\[1\] .* not whole/],
        ["7", /^b\[1\] has the type string/],
        [undefined, /^b\[1\] is missing/],
      ];
      for (const [value, message] of refusals)
        await assertFails(() => f.add([1n, 2n], [1n, value]), "invalid-input", message);
      await assertFails(() => f.neg(new Array(2)), "invalid-input", /^a\[0\] is missing/);
      await assertFails(() => f.upload(pack([1n, p - 1n, p], 32)), "invalid-input", /^values\[2\] is not below/);
      await assertFails(() => f.mul([1n], p), "invalid-input", /^b is not below/);
      assert.deepEqual(await f.add([1, 2n], [3n, 4]), [4n, 6n]);
    });

    test("bad arguments are refused by name", async () => {
      await assertFails(() => engine.field("bn254"), "invalid-input", /^name must be one of .*"stark252"/);
      await assertFails(() => f.add([1n, 2n], [1n]), "invalid-input", /^b has the length 1, but a has the length 2/);
      await assertFails(() => f.neg(new Uint8Array(33)), "invalid-input", /^a has 33 bytes. Give 32 for each/);
      await assertFails(() => f.neg(new BigUint64Array(4)), "invalid-input", /^a has the type object/);
      await assertFails(() => f.neg(5n), "invalid-input", /^a has the type bigint/);
      await assertFails(() => f.pow([1n], -1n), "invalid-input", /^exponent is negative/);
      await assertFails(() => f.pow([1n], [1n]), "invalid-input", /^exponent has the type array/);
      await assertFails(() => f.inv([1n], { orZero: 1 }), "invalid-input", /^orZero/);
      await assertFails(() => f.neg(new Uint8Array(2 ** 30 + 32)), "limit", /^a has 1073741856 bytes/);
      await assertFails(() => f.neg(new Array(2 ** 24 + 1)), "limit", /^a has 16777217 items/);
    });

    test("a call reads its arguments at once", async () => {
      const [a, b] = [[2n], pack([3n], 32)];
      const product = f.mul(a, b);
      a[0] = 0n;
      b.fill(0);
      assert.deepEqual(await product, [6n]);
    });

    test("a vector belongs to one field and one engine, until it is disposed of", async () => {
      const x = await f.upload([3n]);
      await assertFails(() => engine.field("goldilocks").neg(x), "invalid-input", /^a is a vector of stark252/);
      const other = await openEngine(BACKENDS[backend]);
      const foreign = await other.field("stark252").upload([3n]);
      await assertFails(() => f.add(x, foreign), "invalid-input", /^b .* another engine's/);
      other.close();
      await assertFails(() => foreign.toArray(), "closed", /closed/);
      foreign.dispose();

      const running = f.square(x);
      x.dispose();
      x.dispose();
      assert.deepEqual(await (await running).toArray(), [9n]);
      await assertFails(() => f.neg(x), "invalid-input", /^a was disposed of/);
      await assertFails(() => x.toArray(), "invalid-input", /^vector was disposed of/);
    });

    test("a long call reports progress and can be stopped", async () => {
      const controller = new AbortController();
      const onProgress = ({ operations }) => operations > 0 && controller.abort("enough");
      const call = f.pow(new Uint8Array(32 * 2 ** 19), p - 2n, { signal: controller.signal, onProgress });
      await assert.rejects(call, (reason) => reason === "enough");
      assert.deepEqual(await f.pow([2n], 10n), [1024n]);
    });
  });
}

test("a batch larger than a binding and a dispatch is split", async () => {
  const f = engines["float limbs"].field("goldilocks");
  const values = new BigUint64Array(2 ** 24 + 3);
  const words = new Uint32Array(values.buffer);
  for (let i = 0; i < values.length; i++) words[2 * i] = i;
  const sums = new Uint32Array((await f.add(new Uint8Array(values.buffer), 2n ** 32n)).buffer);
  assert.equal(sums.length, words.length);
  assert.ok(sums.every((word, i) => word === (i % 2 === 0 ? i / 2 : 1)));
});

test("after a lost device, a call on arrays starts again and a resident vector says that it is gone", async () => {
  const devices = [];
  const f = (await openEngine({ gpu: await watchedGpu((device) => devices.push(device)) })).field("goldilocks");
  const x = await f.upload([3n]);
  const onProgress = () => devices[0].destroy();
  assert.deepEqual(await f.add([1n], [2n], { onProgress }), [3n]);
  assert.equal(devices.length, 2);
  await assertFails(() => f.add([1n], x), "device-lost", /^b was on a GPU device that has been lost/);
  x.dispose();
});

test("a kernel that computes wrongly is never used", async () => {
  const spoil = (device) => {
    const create = device.createShaderModule.bind(device);
    device.createShaderModule = ({ code }) => create({ code: code.replace("subtract != 0u", "subtract == 0u") });
  };
  const f = (await openEngine({ gpu: await watchedGpu(spoil) })).field("goldilocks");
  await assertFails(() => f.add([1n], [2n]), "self-test", /goldilocks linear/);
});

test("a GPU gets the limb layout whose products are quicker on it", async () => {
  for (const floatIsSlow of [true, false]) {
    // One layout does fifty times the work when it is timed, which is far more than any noise.
    const hinder = (device) => {
      const create = device.createShaderModule.bind(device);
      const slow = (code) => code.replace("round < rounds;", "round < select(1u, 50u * rounds, rounds > 1u);");
      device.createShaderModule = ({ code }) =>
        create({ code: code.includes("f32(") === floatIsSlow ? slow(code) : code });
    };
    const f = (await openEngine({ gpu: await disguisedGpu(hinder) })).field("goldilocks");
    assert.equal((await f.wgsl()).includes("f32("), !floatIsSlow);
    assert.deepEqual(await f.mul([f.modulus - 2n], [3n]), [f.modulus - 6n]);
  }
});

describe("the exported WGSL", () => {
  const manual = readFileSync(new URL("../../docs/fields.md", import.meta.url), "utf8");

  test("defines every function of the manual, in every field and layout", async () => {
    const promised = [...manual.matchAll(/`(fe_\w+)\((.*?)\) -> (\w+)`/g)];
    assert.equal(promised.length, 16);
    for (const name of Object.keys(ORACLES)) {
      for (const limbs of ["float", "integer"]) {
        const source = await engines.cpu.field(name).wgsl({ limbs });
        assert.equal(source.includes("f32("), limbs === "float");
        const signatures = source.replace(/\w+: /g, "");
        for (const [, name, takes, gives] of promised)
          assert.ok(signatures.includes(`fn ${name}(${takes}) -> ${gives} {`), name);
      }
    }
  });

  test("runs the manual's example", async () => {
    const [, example] = /```js\n(const f = engine.field\("secp256k1"\).*?)```/s.exec(manual);
    const { GPUBufferUsage, GPUMapMode } = (await import("webgpu")).globals;
    const oracle = ORACLES.secp256k1;
    const values = [...edges(oracle.ORDER), ...seeded(oracle.ORDER, 90)];
    const scope = { navigator: { gpu: await dawnGpu() }, GPUBufferUsage, GPUMapMode, input: pack(values, 32) };
    const run = new (async () => {}).constructor("engine", ...Object.keys(scope), `${example}\nreturn output;`);
    const expected = pack(
      values.map((x) => oracle.add(oracle.pow(x, 3n), 7n)),
      32,
    );
    for (const engine of Object.values(engines)) assert.deepEqual(await run(engine, ...Object.values(scope)), expected);
  });
});

test("long arrays are converted in steps, between which the thread handles its events", async () => {
  const f = engines.cpu.field("csidh512");
  const values = new Array(2 ** 17).fill(f.modulus - 1n);
  const seen = [];
  const watch = (name, promise) => {
    setTimeout(() => seen.push("timer"));
    return promise.finally(() => seen.push(name));
  };
  const x = await watch("upload", f.upload(values));
  assert.deepEqual(await watch("toArray", x.toArray()), values);
  assert.deepEqual(seen, ["timer", "upload", "timer", "toArray"]);
  await assertFails(() => f.upload(values.with(99_999, -1n)), "invalid-input", /^values\[99999\] is negative/);
  const bytes = (await x.toBytes()).fill(255, 64 * 99_999);
  await assertFails(() => f.upload(bytes), "invalid-input", /^values\[99999\] is not below/);
  x.dispose();
});

test("a detached buffer is refused, not taken for an empty one", async () => {
  const gone = new Uint8Array(64);
  structuredClone(gone.buffer, { transfer: [gone.buffer] });
  await assertFails(() => engines.cpu.field("stark252").neg(gone), "invalid-input", /^a is detached/);
  await assertFails(() => engines.cpu.stark.poseidon(gone), "invalid-input", /^pairs is detached/);
});
