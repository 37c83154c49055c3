// What the benchmarks of field vectors and of Stark252 share.

/** @typedef {import("fieldhop").Field} Field */
/** @typedef {import("fieldhop").FieldVector} FieldVector */

/**
 * Random packed elements. Their top byte is zero, which keeps them below every modulus.
 * @param {Field} field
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
 * @param {Field} field
 * @param {Uint8Array} packed
 * @param {number} index
 */
export function elementAt({ elementBytes }, packed, index) {
  const bytes = packed.subarray(index * elementBytes, (index + 1) * elementBytes);
  return bytes.reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n);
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
 * Times `work` on a resident copy of `input`, and gives the seconds of a call and its packed result.
 * @param {Field} field
 * @param {Uint8Array} input
 * @param {import("./harness.js").Context} context
 * @param {(vector: FieldVector) => Promise<FieldVector>} work
 */
export async function timeResident(field, input, { time }, work) {
  const vector = await field.upload(input);
  try {
    const first = await work(vector);
    const output = await first.toBytes().finally(() => first.dispose());
    return { seconds: await time(async () => (await work(vector)).dispose()), output };
  } finally {
    vector.dispose();
  }
}

/**
 * The first index, the last, and some between.
 * @param {number} count
 */
export function spots(count) {
  return Array.from({ length: 32 }, (_, part) => Math.floor(((count - 1) * part) / 31));
}

/**
 * Throws unless `isRight` holds at all the spots.
 * @param {number} count
 * @param {(index: number) => boolean} isRight
 */
export function spotCheck(count, isRight) {
  const wrong = spots(count).find((index) => !isRight(index));
  if (wrong !== undefined) throw new Error(`Result ${wrong} is wrong.`);
}
