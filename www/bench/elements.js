// What the benchmarks of field vectors and of Stark252 share.

/** @typedef {import("fieldhop").FieldVector} FieldVector */

/**
 * Random packed elements. Their top byte is zero, which keeps them below every modulus.
 * @param {{ elementBytes: number }} field
 * @param {number} count
 */
export function randomElements({ elementBytes }, count) {
  const words = new Int32Array((count * elementBytes) / 4);
  let state = 1;
  for (let at = 0; at < words.length; at++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    words[at] = (at + 1) % (elementBytes / 4) === 0 ? state >>> 8 : state;
  }
  return new Uint8Array(words.buffer);
}

/**
 * @param {FieldVector} vector
 * @param {number} index
 */
export async function elementAt(vector, index) {
  return /** @type {bigint} */ ((await vector.toArray({ start: index, end: index + 1 }))[0]);
}

/**
 * @param {bigint} base
 * @param {bigint} exponent
 * @param {bigint} modulus
 */
export function power(base, exponent, modulus) {
  return [...exponent.toString(2)].reduce((result, bit) => (result * result * (bit === "1" ? base : 1n)) % modulus, 1n);
}

/**
 * The first index, the last, and some between.
 * @param {number} count
 */
export function spots(count) {
  return Array.from({ length: 16 }, (_, part) => Math.floor(((count - 1) * part) / 15));
}

/**
 * The seconds that `work` takes on `input`, which it then disposes of. It throws unless a result is right at all spots.
 * @param {import("./harness.js").Context} context
 * @param {FieldVector} input
 * @param {(input: FieldVector) => Promise<FieldVector>} work
 * @param {(result: bigint, index: number) => boolean | Promise<boolean>} isRight
 */
export async function timeChecked({ time }, input, work, isRight) {
  /** @type {FieldVector | undefined} */
  let output;
  try {
    output = await work(input);
    const seconds = await time(async () => {
      output?.dispose();
      output = await work(input);
      // A call only queues its work, and a read waits for it.
      await elementAt(output, 0);
    });
    for (const index of spots(output.length)) {
      if (!(await isRight(await elementAt(output, index), index))) throw new Error(`Result ${index} is wrong.`);
    }
    return seconds;
  } finally {
    input.dispose();
    output?.dispose();
  }
}
