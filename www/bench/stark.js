import { randomElements, spots, timeChecked } from "./elements.js";

/**
 * Hashes a second. A pair with a published hash, from starknet-rs, is planted among random ones.
 * @param {"poseidon" | "pedersen"} name
 * @param {[bigint, bigint]} pair
 * @param {bigint} hash
 * @returns {import("./harness.js").Benchmark}
 */
function hashes(name, pair, hash) {
  return {
    name: `stark.${name}`,
    unit: "hashes/s",
    async run(engine, context) {
      const field = await engine.field("stark252");
      const count = context.software ? 512 : 2 ** 21;
      const input = randomElements(field, 2 * count);
      const planted = await field.upload(pair);
      const bytes = await planted.toBytes().finally(() => planted.dispose());
      for (const i of spots(count)) input.set(bytes, 64 * i);
      const seconds = await timeChecked(
        context,
        await field.upload(input),
        (pairs) => engine.stark[name](pairs, { signal: context.signal }),
        (result) => result === hash,
      );
      return { value: count / seconds, detail: `${count} pairs, resident` };
    },
  };
}

/** @type {import("./harness.js").Benchmark[]} */
export const starkBenchmarks = [
  hashes(
    "poseidon",
    [
      0xb662f9017fa7956fd70e26129b1833e10ad000fd37b4d9f4e0ce6884b7bben,
      0x1fe356bf76102cdae1bfbdc173602ead228b12904c00dad9cf16e035468bean,
    ],
    0x75540825a6ecc5dc7d7c2f5f868164182742227f1367d66c43ee51ec7937a81n,
  ),
  hashes(
    "pedersen",
    [
      0x3d937c035c878245caf64531a5756109c53068da139362728feb561405371cbn,
      0x208a0a10250e382e1e4bbe2880906c2791bf6275695e02fbbc6aeff9cd8b31an,
    ],
    0x30e480bed5fe53fa909cc0f8c4d99b8f9f2c016be4c41e13a4848797979c662n,
  ),
];
