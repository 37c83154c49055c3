import { elementAt, power, spots } from "./elements.js";

/** The transforms that are queued before each read. */
const QUEUED = 20;

/** How much smaller a transform is without a real GPU. */
const SMALLER_BITS = 10;

/**
 * The mean seconds of a transform. Its input is 1/(1 − xωʲ), which transforms to n x^(−i mod n)/(1 − xⁿ).
 * @param {import("fieldhop").FieldName} name
 * @param {number} bits
 * @returns {import("./harness.js").Benchmark}
 */
function ntt(name, bits) {
  const family = name === "stark252" ? "stark.ntt" : `ntt.${name}`;
  return {
    name: `${family}.2^${bits}`,
    softwareName: `${family}.2^${bits - SMALLER_BITS}`,
    unit: "s",
    async run(engine, { software, signal, time }) {
      const field = await engine.field(name);
      const [p, size, queued] = software
        ? [field.modulus, 2 ** (bits - SMALLER_BITS), 1]
        : [field.modulus, 2 ** bits, QUEUED];
      const x = power(field.generator, 999n, p);
      const line = await field.upload([1n, p - x]);
      const values = await field.ntt(line, { size }).finally(() => line.dispose());
      const input = await field.inv(values).finally(() => values.dispose());
      let output = await field.ntt(input, { signal });
      try {
        const seconds = await time(async () => {
          for (let call = 0; call < queued; call++) {
            await output.dispose();
            output = await field.ntt(input, { signal });
          }
          await elementAt(output, 0);
        });
        const divisor = p + 1n - power(x, BigInt(size), p);
        for (const i of spots(size)) {
          const expected = (BigInt(size) * power(x, BigInt((size - i) % size), p)) % p;
          if (((await elementAt(output, i)) * divisor) % p !== expected) throw new Error(`Result ${i} is wrong.`);
        }
        return { value: seconds / queued, detail: `2^${Math.log2(size)} elements, resident, ${queued} for each read` };
      } finally {
        input.dispose();
        output.dispose();
      }
    },
  };
}

/** @type {import("./harness.js").Benchmark[]} */
export const nttBenchmarks = [
  ntt("stark252", 20),
  ntt("stark252", 24),
  { ...ntt("bn254-fr", 20), full: true },
  { ...ntt("bn254-fr", 24), full: true },
  ntt("goldilocks", 24),
  ntt("babybear", 24),
];
