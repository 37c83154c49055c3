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

/**
 * Products of packed bytes a second, with the copies in and out, beside plain `BigInt` on the same elements.
 * @type {import("./harness.js").Benchmark}
 */
const packedProducts = {
  name: "field.stark252.packed",
  unit: "products/s",
  async run(engine, { signal, time }) {
    const field = await engine.field("stark252");
    const [p, count] = [field.modulus, 2 ** 16];
    const both = randomElements(field, 2 * count);
    const [a, b] = [both.slice(0, 32 * count), both.slice(32 * count)];
    /** @param {Uint8Array} bytes */
    const listed = async (bytes) => {
      const vector = await field.upload(bytes);
      return vector.toArray().finally(() => vector.dispose());
    };
    const [left, right] = [await listed(a), await listed(b)];
    let [found, expected] = [a, left];
    const seconds = await time(async () => {
      found = await field.mul(a, b, { signal });
    });
    const plain = await time(async () => {
      expected = left.map((x, i) => (x * /** @type {bigint} */ (right[i])) % p);
    });
    if ((await listed(found)).some((product, i) => product !== expected[i])) throw new Error("A product is wrong.");
    return { value: count / seconds, detail: `${count} elements, ${(plain / seconds).toFixed(2)} times BigInt's rate` };
  },
};

/** @type {import("./harness.js").Benchmark[]} */
export const fieldBenchmarks = [
  products("stark252"),
  products("csidh512"),
  { ...products("secp256k1"), full: true },
  { ...products("goldilocks"), full: true },
  { ...products("bn254-fr"), full: true },
  { ...products("babybear"), full: true },
  packedProducts,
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
