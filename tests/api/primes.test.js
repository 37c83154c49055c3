// Fields of any prime. OpenSSL says what is prime. tests/native/compilers/ runs the GPU's arithmetic at more widths.
import assert from "node:assert/strict";
import { checkPrimeSync } from "node:crypto";
import { describe, test } from "node:test";
import { Field, FpLegendre } from "@noble/curves/abstract/modular.js";
import fc from "fast-check";
import { edges, pack, seeded } from "../support/elements.js";
import { assertFails, openEngine, watchedGpu } from "../support/engine.js";

const cpu = await openEngine({ backend: "cpu" });
const float = await openEngine({ limbs: "float", limits: "default" });
const integer = await openEngine({ limbs: "integer", limits: "default" });

const range = (from, to, step = 1) => Array.from({ length: Math.ceil((to - from) / step) }, (_, i) => from + i * step);

function nextPrime(odd, step) {
  let candidate = odd;
  while (
    [3n, 5n, 7n, 11n, 13n].some((d) => candidate > d && candidate % d === 0n) ||
    !checkPrimeSync(candidate, { checks: 1 })
  ) {
    candidate += step;
  }
  return candidate;
}

const above = (bits) => nextPrime(2n ** BigInt(bits) + 1n, 2n);
const below = (bits) => nextPrime(2n ** BigInt(bits) - 1n, -2n);
function random(bits) {
  const least = 2n ** BigInt(bits - 1);
  return nextPrime(
    fc.sample(fc.bigInt(least + least / 4n, 2n * least - 1n), { seed: bits, unbiased: true })[0] | 1n,
    -2n,
  );
}

/** One expression has the sums, products and packing of a whole field. */
async function checkExpression(f, count) {
  const p = f.modulus;
  const a = [...edges(p).map((x) => (x + p) % p), ...seeded(p, count)];
  const b = a.map((_, i) => a[(7 * i + 3) % a.length]);
  const expected = a.map((x, i) => ((x + b[i]) * (p + x - b[i]) + x * x * b[i]) % p);
  assert.deepEqual(await f.map("(a + b)*(a - b) + a^2*b", { a, b }), expected, f.name);
  return a;
}

async function checkAll(f, count) {
  const [a, p] = [await checkExpression(f, count), f.modulus];
  assert.equal(f.elementBytes, 4 * Math.ceil(p.toString(2).length / 32));
  assert.deepEqual(
    await f.neg(pack(a, f.elementBytes)),
    pack(
      a.map((x) => (p - x) % p),
      f.elementBytes,
    ),
    f.name,
  );
  const inverses = await f.inv(a, { orZero: true });
  assert.deepEqual(
    inverses.map((y, i) => (y * a[i]) % p),
    a.map((x) => (x === 0n ? 0n : 1n)),
    f.name,
  );
  const roots = a.slice(-2);
  assert.deepEqual(
    await f.sqrt(roots.map((x) => (x * x) % p)),
    roots.map((x) => (x > p / 2n ? p - x : x)),
    f.name,
  );
}

test("on the CPU, random primes of all widths and those at each word's edge agree with big integers", async () => {
  for (const bits of [...range(2, 70), ...range(70, 768, 19), 232, 233, 768])
    await checkAll(cpu.field({ modulus: random(bits) }), 30);
  for (const bits of range(32, 769, 32)) {
    for (const modulus of bits < 768 ? [below(bits), above(bits)] : [below(bits)])
      await checkExpression(cpu.field({ modulus }), 30);
  }
});

test("on the GPU, so do primes of each kind of layout", async () => {
  for (const modulus of [below(32), above(32)]) await checkAll(float.field({ modulus }), 200);
  await checkAll(integer.field({ modulus: above(64) }), 200);
  for (const modulus of [random(31), below(64), random(97), below(160), random(255)]) {
    await checkExpression(float.field({ modulus }), 200);
  }
  for (const modulus of [random(48), below(96)]) await checkExpression(integer.field({ modulus }), 200);
});

for (const [engine, primes] of [
  [cpu, range(3, 132, 2).filter((n) => checkPrimeSync(BigInt(n)))],
  [float, [13]],
]) {
  test(`on ${engine.info.backend}, every call is right on all the elements of tiny fields`, async () => {
    for (const p of primes.map(BigInt)) {
      const [f, F] = [engine.field({ modulus: p }), Field(p)];
      const all = range(0, Number(p)).map(BigInt);
      const [a, b] = [all.flatMap((x) => all.map(() => x)), all.flatMap(() => all)];
      for (const call of ["add", "sub", "mul"])
        assert.deepEqual(
          await f[call](a, b),
          a.map((x, i) => F[call](x, b[i])),
          `${p}`,
        );
      for (const n of [0n, 5n, p - 1n, p])
        assert.deepEqual(
          await f.pow(all, n),
          all.map((x) => x ** n % p),
          `${p}`,
        );
      const solve = (isRight) => all.map((x) => all.find((y) => isRight(x, y)) ?? 0n);
      assert.deepEqual(
        await f.inv(all, { orZero: true }),
        solve((x, y) => (x * y) % p === 1n),
        `${p}`,
      );
      assert.deepEqual(
        await f.sqrt(all, { orZero: true }),
        solve((x, y) => (y * y) % p === x),
        `${p}`,
      );

      const [size, others] = [2 ** f.twoAdicity, all.filter((x) => FpLegendre(F, x) === -1)];
      assert.equal(f.generator, others[0]);
      for (const generator of others.slice(-6)) {
        const root = generator ** ((p - 1n) / BigInt(size)) % p;
        const values = await engine.field({ modulus: p, generator }).ntt([0n, 1n], { size });
        assert.deepEqual(
          values,
          range(0, size).map((i) => root ** BigInt(i) % p),
          `${p}`,
        );
      }
    }
  });
}

describe("a field's definition", () => {
  test("each name has its generator and size, and a modulus finds its name", async () => {
    const NAMED = {
      stark252: [3n, 32],
      goldilocks: [7n, 8],
      "bn254-fr": [5n, 32],
      "bls12-381-fr": [7n, 32],
      "bn254-fq": [3n, 32],
      "bls12-381-fq": [2n, 48],
      pallas: [5n, 32],
      vesta: [5n, 32],
      babybear: [31n, 4],
      koalabear: [3n, 4],
      mersenne31: [7n, 4],
    };
    for (const [name, facts] of Object.entries(NAMED)) {
      const f = cpu.field(name);
      assert.deepEqual([f.generator, f.elementBytes], facts);
      assert.equal(cpu.field({ modulus: f.modulus }).name, name);
      assert.equal(
        f.rootOfUnity(2n ** BigInt(f.twoAdicity)),
        Field(f.modulus).pow(f.generator, f.modulus >> BigInt(f.twoAdicity)),
      );
      await checkAll(f, 300);
    }
    const vector = await cpu.field({ modulus: 97n }).upload([96n]);
    assert.equal(vector.field, "0x61");
    assert.deepEqual(await (await cpu.field(vector.field).square(vector)).toArray(), [1n]);
    await assertFails(() => cpu.field({ modulus: 101n }).neg(vector), "invalid-input", /^a is a vector of 0x61/);
  });

  test("exactly the odd primes are taken", async () => {
    const isTaken = (modulus) => {
      try {
        return cpu.field({ modulus }).modulus === modulus;
      } catch (error) {
        assert.match(error.message, /^modulus is .*Give an odd prime/);
        return false;
      }
    };
    // These have no small factor. Each passes a strong test to the base 2, and two do for all bases up to 37.
    const liars = [
      1093n ** 2n,
      3511n ** 2n,
      25326001n,
      318665857834031151167461n,
      3317044064679887385961981n,
      2n ** 67n - 1n,
    ];
    const others = [...range(0, 300), ...range(1_018_001, 1_020_001, 2)].map(BigInt);
    for (const n of [...liars, ...others, below(384) * above(383), below(300) ** 2n])
      assert.equal(isTaken(n), n > 2n && checkPrimeSync(n), `${n}`);
  });

  test("what defines no field is refused with the reason", async () => {
    for (const [call, message] of [
      [() => cpu.field({ modulus: 561n }), /^modulus is composite/],
      [() => cpu.field({ modulus: -7n }), /^modulus is negative/],
      [() => cpu.field({}), /^modulus is missing/],
      [() => cpu.field({ modulus: 7n, generater: 3n }), /^generater is not supported. Did you mean generator/],
      [() => cpu.field({ modulus: 7n, generator: 0n }), /^generator is zero/],
      [() => cpu.field({ modulus: 7n, generator: 2n }), /^generator is a square.* such as 3/],
      [() => cpu.field({ modulus: 7n, generator: 10n }), /^generator is not below the modulus/],
      [() => cpu.field("babybear").rootOfUnity(3), /^n is no power of two/],
      [() => cpu.field("babybear").rootOfUnity(2 ** 28), /^n needs a root of unity of order 2\^28.* at most 2\^27/],
    ]) {
      await assertFails(call, "invalid-input", message);
    }
    await assertFails(() => cpu.field({ modulus: 2n ** 768n + 183n }), "limit", /^modulus has 769 bits/);
  });
});

test("a GPU that is wrong in one prime's arithmetic, transform or expressions is never used for them", async () => {
  const spoil = (device) => {
    const create = device.createShaderModule.bind(device);
    const inOne = (code) => (code.includes("// 0x61 ") ? code.replace("* FE_INVERSE", "* 3u") : code);
    const inAll = (code) => code.replace("+ span.line_base, 1u", ", 1u").replace("& span.paired", "& 0u");
    device.createShaderModule = ({ code }) => create({ code: inAll(inOne(code)) });
  };
  const engine = await openEngine({ gpu: await watchedGpu(spoil), limbs: "integer" });
  await assertFails(() => engine.field({ modulus: 97n }).neg([1n]), "self-test", /multiplies wrongly in 0x61/);
  await assertFails(() => engine.field("babybear").ntt([1n, 2n]), "self-test", /babybear NTT kernel/);
  await assertFails(() => engine.field("babybear").map("a", { a: [1n] }), "self-test", /babybear program kernel/);
});
