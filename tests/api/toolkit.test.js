// Transforms, expressions, folds, extensions and the caller's own WGSL. tests/native/fields.rs has the Rust libraries.
// Float limbs get transforms in stark.test.js, and expressions in primes.test.js.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { FFT, rootsOfUnity } from "@noble/curves/abstract/fft.js";
import { Field } from "@noble/curves/abstract/modular.js";
import fc from "fast-check";
import { edges, pack, seeded } from "../support/elements.js";
import { assertFails, openEngine, watchedGpu } from "../support/engine.js";

const cpu = await openEngine({ backend: "cpu" });
const gpu = await openEngine({ limbs: "integer", limits: "default" });

const elements = (p, length, seed = 1) => [...edges(p).reverse(), ...seeded(p, length, seed)].slice(0, length);
const runs = (values, size) =>
  Array.from({ length: values.length / size }, (_, i) => values.slice(i * size, (i + 1) * size));
const valueAt = (F, coefficients, x) => coefficients.reduceRight((high, low) => F.add(F.mul(high, x), low), 0n);

/** One word, two words and many limbs. A generator that is not the table's costs the GPU no other kernel. */
const FIELDS = [
  "babybear",
  "goldilocks",
  { modulus: 2n ** 64n - 2n ** 32n + 1n, generator: 2n ** 40n * 7n },
  { modulus: 5n * 2n ** 75n + 1n },
];
const CASES = [
  ...FIELDS.map((field) => [gpu, field]),
  ...[...FIELDS, "koalabear", "bn254-fr", "bls12-381-fr", "pallas", "vesta"].map((field) => [cpu, field]),
];

for (const [engine, field] of CASES) {
  const f = engine.field(field);
  const p = f.modulus;
  const F = Field(p);
  const fft = FFT(rootsOfUnity(F, f.generator), F);
  const onCoset = (coefficients, size, offset) =>
    fft.direct(Array.from({ length: size }, (_, i) => F.mul(coefficients[i] ?? 0n, F.pow(offset, BigInt(i)))));

  describe(`${f.name} with the generator ${f.generator} on ${engine.info.backend}`, () => {
    test("the NTT agrees with noble's at every size, and its inverse undoes it", async () => {
      const all = elements(p, 2 ** (engine === gpu ? 13 : 8));
      for (let size = 1; size <= all.length; size *= 2) {
        const values = await f.ntt(all.slice(0, size));
        assert.deepEqual(values, fft.direct(all.slice(0, size)), `${size}`);
        assert.deepEqual(await f.ntt(values, { inverse: true }), all.slice(0, size), `${size}`);
      }
    });

    test("columns are padded and transformed on a coset, each by itself", async () => {
      for (const [length, size, columns] of [
        [1, 1, 5],
        [0, 2, 3],
        [3, 4, 300],
        [20, 128, 7],
        [700, engine === gpu ? 8192 : 1024, 2],
      ]) {
        const [coefficients, offset] = [elements(p, length * columns), p - 9n];
        const each = Array.from({ length: columns }, (_, i) => coefficients.slice(i * length, (i + 1) * length));
        const values = await f.ntt(await f.upload(coefficients), { size, columns, offset });
        assert.deepEqual(
          await values.toArray(),
          each.flatMap((column) => onCoset(column, size, offset)),
        );
        const back = await f.ntt(values, { inverse: true, columns, offset });
        assert.deepEqual(
          await back.toArray(),
          each.flatMap((column) => [...column, ...Array(size - length).fill(0n)]),
        );
      }
    });

    test("a long transform is right", async () => {
      // From 2^17 on, a root takes two entries of the GPU's table. One field is enough for that.
      const [coefficients, size] = [elements(p, 300), 2 ** (field === "babybear" ? 17 : 12)];
      const values = await f.ntt(await f.upload(coefficients), { size });
      for (const start of [1, 1025, size / 2 + 3, size - 1]) {
        const point = F.pow(f.rootOfUnity(size), BigInt(start));
        assert.deepEqual(await values.toArray({ start, end: start + 1 }), [valueAt(F, coefficients, point)]);
      }
    });

    test("polynomial products agree with the schoolbook", async () => {
      const [a, b, expected] = [elements(p, 33), elements(p, 70, 2), Array(102).fill(0n)];
      for (const [i, x] of a.entries())
        for (const [j, y] of b.entries()) expected[i + j] = (expected[i + j] + x * y) % p;
      assert.deepEqual(await f.multiplyPolynomials(a, b), expected);
    });

    test("a fold gives the values of the even part plus the challenge times the odd part", async () => {
      for (const [size, offset] of [
        [2, undefined],
        [8, 5n],
        [1024, p - 3n],
      ]) {
        const [coefficients, challenge] = [elements(p, size), p - 77n];
        const folded = runs(coefficients, 2).map(([even, odd]) => (even + challenge * odd) % p);
        const found = await f.fold(onCoset(coefficients, size, offset ?? 1n), { challenge, offset });
        assert.deepEqual(found, onCoset(folded, size / 2, F.sqr(offset ?? 1n)));
      }
    });

    test("random expressions agree with big integers", async () => {
      const values = Object.fromEntries([..."abcdefg"].map((name, i) => [name, seeded(p, 9, i).with(i, p - 1n)]));
      const leaf = fc.oneof(
        { weight: 5, arbitrary: fc.constantFrom(..."abcdefg").map((name) => [name, values[name]]) },
        fc.constant(["k", Array(9).fill(p - 2n)]),
        fc.constantFrom(0n, 1n, 3n, p + 2n).map((n) => [`${n}`, Array(9).fill(n % p)]),
      );
      const OPERATIONS = { "+": "add", "-": "sub", "*": "mul" };
      const { term } = fc.letrec((tie) => ({
        term: fc.oneof({ maxDepth: 6 }, leaf, tie("power"), { weight: 6, arbitrary: tie("binary") }),
        power: fc
          .tuple(tie("term"), fc.constantFrom(0n, 1n, 2n, 2n, 3n, 7n, p - 2n))
          .map(([[text, xs], n]) => [`(-(${text})^${n})`, xs.map((x) => F.neg(F.pow(x, n)))]),
        binary: fc
          .tuple(tie("term"), fc.constantFrom(..."+-*"), tie("term"))
          .map(([[a, xs], sign, [b, ys]]) => [`(${a} ${sign} ${b})`, xs.map((x, i) => F[OPERATIONS[sign]](x, ys[i]))]),
      }));
      for (const [text, expected] of fc.sample(term, { numRuns: 25, seed: 1 })) {
        assert.deepEqual(await f.map(text, { ...values, k: p - 2n }), expected, text);
      }
    });
  });
}

/** Schoolbook arithmetic modulo x^degree − `wrap`. */
function extensionOf(p, wrap) {
  const add = (a, b) => a.map((x, i) => (x + b[i]) % p);
  const timesX = (a) =>
    add(
      [0n, ...a.slice(0, -1)],
      wrap.map((w) => (p + w) * a.at(-1)),
    );
  const zero = wrap.map(() => 0n);
  const mul = (a, b) =>
    b.reduceRight(
      (high, y) =>
        add(
          timesX(high),
          a.map((x) => x * y),
        ),
      zero,
    );
  return {
    add,
    mul,
    zero,
    sub: (a, b) =>
      add(
        a,
        b.map((y) => p - y),
      ),
  };
}

for (const [name, wrap] of Object.entries({
  goldilocks: [-1n, 1n, 0n],
  babybear: [11n, 0n, 0n, 0n],
  koalabear: [3n, 0n, 0n, 0n],
})) {
  for (const engine of name === "koalabear" ? [cpu] : [cpu, gpu]) {
    describe(`the extension of ${name} on ${engine.info.backend}`, () => {
      const f = engine.field(name);
      const [x, p, degree] = [f.extension(), f.modulus, wrap.length];
      const X = extensionOf(p, wrap);
      const [a, b] = [1, 2].map((seed) => runs(elements(p, 300 * degree, seed), degree));
      const point = seeded(p, degree, 3);

      test("adds, subtracts, multiplies and inverts", async () => {
        assert.equal(x.degree, degree);
        for (const call of ["add", "sub", "mul"]) {
          assert.deepEqual(
            await x[call](a.flat(), b.flat()),
            a.flatMap((y, i) => X[call](y, b[i])),
            call,
          );
          assert.deepEqual(
            await x[call](a.flat(), point),
            a.flatMap((y) => X[call](y, point)),
            call,
          );
          assert.deepEqual(await x[call](a[0], 5n), X[call](a[0], X.zero.with(0, 5n)), call);
        }
        const withZero = a.with(17, X.zero);
        const inverses = runs(await x.inv(withZero.flat(), { orZero: true }), degree);
        assert.deepEqual(
          inverses.map((y, i) => X.mul(y, a[i])),
          a.map((_, i) => X.zero.with(0, i === 17 ? 0n : 1n)),
        );
        await assertFails(() => x.inv(withZero.flat()), "invalid-input", /^a\[17\] is 0/);
      });

      test("sums and evaluates any number of elements", async () => {
        for (const length of [0, 1, 16, 17, 300]) {
          const [left, right] = [a.slice(0, length), b.slice(0, length)];
          assert.deepEqual(await x.sum(left.flat()), left.reduce(X.add, X.zero));
          assert.deepEqual(
            await x.dot(left.flat(), right.flat()),
            left.map((y, i) => X.mul(y, right[i])).reduce(X.add, X.zero),
          );
          const value = left.reduceRight((high, low) => X.add(X.mul(high, point), low), X.zero);
          assert.deepEqual(await x.evaluate(await f.upload(left.flat()), point), value);
        }
      });

      test("transforms and folds", async () => {
        const values = await x.ntt(await f.upload(a.flat()), { columns: 3, size: 128, offset: 7n });
        const at = (7n * Field(p).pow(f.rootOfUnity(128), 5n)) % p;
        const start = (2 * 128 + 5) * degree;
        assert.deepEqual(
          await values.toArray({ start, end: start + degree }),
          await x.evaluate(a.slice(200).flat(), at),
        );
        const back = runs(await (await x.ntt(values, { columns: 3, inverse: true, offset: 7n })).toArray(), degree);
        assert.deepEqual(
          back.filter((_, i) => i % 128 < 100),
          a,
        );

        const folded = runs(a, 2).flatMap(([even, odd]) => X.add(even, X.mul(point, odd)));
        const found = await x.fold(await x.ntt(a.flat(), { size: 1024, offset: 7n }), { challenge: point, offset: 7n });
        assert.deepEqual(found, await x.ntt(folded, { size: 512, offset: 49n }));
      });
    });
  }
}

test("columns, elements of an extension and the halves of a fold may lie across bindings", async () => {
  const shrink = (device) => {
    const limits = Object.fromEntries(
      Object.keys(Object.getPrototypeOf(device.limits)).map((key) => [key, device.limits[key]]),
    );
    Object.defineProperty(device, "limits", { value: { ...limits, maxStorageBufferBindingSize: 2 ** 14 } });
  };
  const small = await openEngine({ gpu: await watchedGpu(shrink), limbs: "integer" });
  const values = elements(cpu.field("goldilocks").modulus, 3 * 4096);
  const challenge = values.slice(20, 23);
  for (const call of [
    async (f, first) => f.ntt(await first(9000), { columns: 3, size: 8192, offset: 7n }),
    async (f, first) => f.ntt(await first(9000), { columns: 30, size: 512 }),
    async (f, first) => f.ntt(await first(), { columns: 3, inverse: true, offset: 7n }),
    async (f, first) => f.multiplyPolynomials(await first(5000), challenge),
    async (f, first) => f.extension().mul(await first(), values.toReversed()),
    async (f, first) => f.extension().fold(await first(), { challenge }),
    async (f, first) => f.extension().evaluate(await first(), challenge),
  ]) {
    const [found, expected] = [small, cpu].map(async (engine) => {
      const f = engine.field("goldilocks");
      const result = await call(f, (length) => f.upload(values.slice(0, length)));
      return result.toArray?.() ?? result;
    });
    assert.deepEqual(await found, await expected, `${call}`);
  }
});

describe("arguments", () => {
  const f = cpu.field("goldilocks");
  const [p, x] = [f.modulus, f.extension()];

  test("an expression has the usual precedence, and the form of its first vector", async () => {
    const cases = {
      "1 + 2*a^2": 19n,
      "-a^2": p - 9n,
      "10 - a - 1": 6n,
      "a*-1": p - 3n,
      "\t0x10 * a\n": 48n,
      "2n^k": 32n,
      7: 7n,
    };
    for (const [text, value] of Object.entries(cases))
      assert.deepEqual(await f.map(text, { k: 5n, a: [3n] }), [value], text);
    assert.deepEqual(await f.map("a - b", { k: 1n, b: pack([1n], 8), a: [3n] }), pack([2n], 8));
    assert.deepEqual(await (await f.map("a * b", { a: await f.upload([3n]), b: [4n], label: "mine" })).toArray(), [
      12n,
    ]);
    assert.deepEqual(await f.map("a + 1", { a: [] }), []);
    assert.deepEqual(await f.map(Array(1024).fill("a").join("+"), { a: [2n] }), [2048n]);
    const balanced = (depth) => (depth === 0 ? "a^3" : `(${balanced(depth - 1)} + ${balanced(depth - 1)})`);
    assert.deepEqual(await gpu.field("babybear").map(balanced(9), { a: [2n] }), [4096n]);
  });

  test("an expression that cannot be read is refused at its place", async () => {
    for (const [text, message] of Object.entries({
      "": /^expression ends, where a name, an integer or \( should be/,
      "a / 2": /^expression has '\/' at character 3, where an operator should be/,
      "a ** 2": /^expression has '\*' at character 4/,
      "(a + 1": /^expression ends, where an operator or \) should be/,
      "3a": /^expression has 3a, which is no integer. A product needs a \*/,
      "a^-1": /^expression has '-' at character 3, where an exponent/,
      "2^a": /^expression has 'a' at character 3, where an exponent/,
      "a^2^3": /^expression has a power of a power/,
      "a + toString": /^values has no toString/,
      "a + b": /^values.b has the length 2, but values.a has the length 1/,
      "a + c": /^values.c\[0\] is not below the modulus/,
      "a + k": /^values.k is not below the modulus/,
    })) {
      await assertFails(() => f.map(text, { a: [1n], b: [1n, 2n], c: [p], k: p }), "invalid-input", message);
    }
    await assertFails(() => f.map("k", { k: 1n }), "invalid-input", /^values has no vector/);
    await assertFails(() => f.map("a", [[1n]]), "invalid-input", /^values has the type array/);
    for (const text of [
      "(".repeat(9999),
      "a+".repeat(9999),
      " ".repeat(99_999),
      Array(200)
        .fill(`a^${p - 2n}`)
        .join("+"),
    ]) {
      await assertFails(() => f.map(text, { a: [1n] }), "limit", /^expression/);
    }
  });

  test("transforms, folds and extensions refuse what does not fit", async () => {
    const [eight, narrow] = [Array(8).fill(1n), cpu.field({ modulus: 13n })];
    for (const [call, message] of [
      [() => narrow.ntt(eight), /^values needs a root of unity of order 2\^3, .* allows at most 2\^2 points/],
      [() => narrow.fold(eight, { challenge: 1n }), /^values needs a root of unity/],
      [() => cpu.field("mersenne31").ntt([1n], { size: 4 }), /^size needs a root of unity .* mersenne31/],
      [() => narrow.multiplyPolynomials(eight, [1n]), /^b makes a product of 8 coefficients. That needs a root/],
      [() => f.ntt(eight, { columns: 3 }), /^columns is 3, but values has the length 8/],
      [() => f.ntt(eight, { columns: 0 }), /^columns is 0/],
      [() => f.ntt(eight.slice(2), { columns: 2 }), /^values has columns of the length 3/],
      [() => f.fold([1n], { challenge: 1n }), /^values has 1 element/],
      [() => f.fold(eight.slice(2), { challenge: 1n }), /^values has 6 elements/],
      [() => f.fold(eight), /^challenge is missing/],
      [() => f.fold(eight, { challenge: 1n, offset: 0n }), /^offset is 0/],
      [() => narrow.extension(), /has no extension/],
      [() => x.mul(eight, eight), /^a has the length 8. Give 3 coordinates/],
      [() => x.add([1n, 2n, 3n], eight.slice(2)), /^b has the length 6, but a has the length 3/],
      [() => x.evaluate([], [1n, 2n]), /^x has the length 2. Give 3 coordinates/],
      [() => x.fold([], { challenge: [1n, p, 1n] }), /^challenge\[1\] is not below/],
    ]) {
      await assertFails(call, "invalid-input", message);
    }
    await assertFails(
      () => f.ntt(eight, { columns: 8, size: 2 ** 25 }),
      "limit",
      /^size .* 16777216 for each of 8 columns/,
    );
    for (const empty of [
      f.ntt([], { columns: 4 }),
      f.fold([], { challenge: 1n }),
      x.ntt([]),
      x.inv([]),
      x.mul([], []),
    ]) {
      assert.deepEqual(await empty, []);
    }
  });
});

describe("a kernel of the caller's own", () => {
  test("runs on every form, with any names of its own", async () => {
    const f = gpu.field("babybear");
    const kernel = await f.kernel(`\ufeff// fn each(a: Fe) -> Fe
      /* fn each(a: Fe, /* b: Fe */ c: Fe) */
      const table = 3u;
      fn main(span: Fe) -> Fe { var left = FE_ONE; for (var i = 0u; i < table; i++) { left = fe_mul (left, span); } return left; }
      fn each (a: Fe, b: Fe, c: Fe, d: Fe, e: Fe,) -> Fe { return fe_mul_lazy(fe_add(main(a), b), fe_sub(fe_mul(c, d), e)); }`);
    const p = f.modulus;
    const [a, b] = [elements(p, 100), seeded(p, 100, 2)];
    const expected = a.map((x, i) => ((x ** 3n + b[i]) * (5n * x + p - b[i])) % p);
    assert.equal(kernel.parameters, 5);
    assert.deepEqual(await kernel.run(a, pack(b, 4), 5n, a, b), expected);
    const resident = await f.upload(a);
    assert.deepEqual(await (await kernel.run(resident, b, resident, 5n, b, {})).toArray(), expected);
    await assert.rejects(
      kernel.run(a, b, a, a, b, { signal: AbortSignal.abort("enough") }),
      (reason) => reason === "enough",
    );
    await assertFails(() => kernel.run(a, b), "invalid-input", /^operands number 2, but each has 5 parameters/);
    await assertFails(() => kernel.run(a, b, a, [1n], b), "invalid-input", /^operands\[3\] has the length 1/);
  });

  test("is refused with the compiler's message and the caller's line, and on the CPU", async () => {
    const [f, source] = [gpu.field("babybear"), "fn each(a: Fe) -> Fe {\n  return fe_add(a, a);\n}"];
    await assertFails(() => f.kernel(source), "invalid-input", /^source does not compile\..*:2:.*Lazy/s);
    await assertFails(
      () => f.kernel("fn other(a: Fe) -> Fe { return a; }"),
      "invalid-input",
      /^source needs a function each/,
    );
    await assertFails(() => f.kernel(`fn each(${"a: Fe, ".repeat(6)}) {}`), "limit", /^source gives each 6 parameters/);
    await assertFails(() => cpu.field("babybear").kernel(source), "no-webgpu", /runs on the CPU/);
    assert.deepEqual(await (await f.kernel("fn each(a: Fe) -> Fe { return fe_sqr(a); }")).run([3n]), [9n]);
  });
});
