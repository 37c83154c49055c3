// Plain secp256k1 in BigInt, with which the benchmarks make their inputs and check their results.
const P = 2n ** 256n - 2n ** 32n - 977n;

/** @typedef {[x: bigint, y: bigint, z: bigint]} Point Projective. */

/** @type {Point} */
const G = [
  0x79be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798n,
  0x483ada7726a3c4655da4fbfc0e1108a8fd17b448a68554199c47d08ffb10d4b8n,
  1n,
];

/**
 * The complete addition law of Renes, Costello and Batina.
 * @param {Point} a
 * @param {Point} b
 * @returns {Point}
 */
function add([x1, y1, z1], [x2, y2, z2]) {
  const [xx, yy, zz] = [3n * x1 * x2, y1 * y2, 21n * z1 * z2];
  const [xy, yz, xz] = [x1 * y2 + x2 * y1, y1 * z2 + y2 * z1, 21n * (x1 * z2 + x2 * z1)];
  return [(xy * (yy - zz) - yz * xz) % P, ((yy + zz) * (yy - zz) + xx * xz) % P, (yz * (yy + zz) + xx * xy) % P];
}

/**
 * The compressed public key, in hex.
 * @param {bigint} key
 */
export function publicKeyOf(key) {
  /** @type {Point} */
  let point = [0n, 1n, 0n];
  for (const bit of key.toString(2)) point = bit === "1" ? add(add(point, point), G) : add(point, point);
  let inverse = 1n;
  for (const bit of (P - 2n).toString(2)) inverse = (inverse * inverse * (bit === "1" ? point[2] : 1n)) % P;
  const affine = (/** @type {bigint} */ value) => (((value * inverse) % P) + P) % P;
  return `0${2n + (affine(point[1]) & 1n)}${affine(point[0]).toString(16).padStart(64, "0")}`;
}

/**
 * A uniform number below 2^bits, for up to 256 bits.
 * @param {number} bits
 */
export function randomBelow(bits) {
  const words = crypto.getRandomValues(new BigUint64Array(4));
  return BigInt.asUintN(
    bits,
    words.reduce((high, word) => (high << 64n) | word),
  );
}
