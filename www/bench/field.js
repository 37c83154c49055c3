import { elementAt, power, randomElements, timeChecked } from "./elements.js";

/**
 * Products and squarings a second, in a power of full width.
 * @param {import("fieldhop").FieldName} name
 * @returns {import("./harness.js").Benchmark}
 */
function products(name) {
  return {
    name: `field.${name}.pow`,
    unit: "products/s",
    async run(engine, context) {
      const field = await engine.field(name);
      // Each hex digit f is one window. All but the first take four squarings and a product, the table of odd powers
      // takes eight products, and the conversions two.
      const digits = field.modulus.toString(16).length - 1;
      const [exponent, each] = [16n ** BigInt(digits) - 1n, 5 * (digits - 1) + 10];
      const count = context.software ? 2 ** 19 / field.elementBytes ** 2 : 2 ** 27 / field.elementBytes;
      const input = await field.upload(randomElements(field, count));
      const seconds = await timeChecked(
        context,
        input,
        (a) => field.pow(a, exponent, { signal: context.signal }),
        async (result, i) => result === power(await elementAt(input, i), exponent, field.modulus),
      );
      return { value: (count * each) / seconds, detail: `${count} elements, ${each} products each` };
    },
  };
}

/** @type {import("./harness.js").Benchmark[]} */
export const fieldBenchmarks = [
  products("stark252"),
  products("csidh512"),
  { ...products("secp256k1"), full: true },
  { ...products("goldilocks"), full: true },
  {
    name: "field.stark252.inv",
    unit: "inverses/s",
    full: true,
    async run(engine, context) {
      const field = await engine.field("stark252");
      const count = context.software ? 2 ** 14 : 2 ** 22;
      const input = await field.upload(randomElements(field, count));
      const seconds = await timeChecked(
        context,
        input,
        (a) => field.inv(a),
        async (result, i) => (result * (await elementAt(input, i))) % field.modulus === 1n,
      );
      return count / seconds;
    },
  },
];
