// Arrays of bigints, to and from packed bytes. That is many times quicker here than across the module's border.
import { copy } from "./arrays.js";

/**
 * Copies the elements of `rows` into one array, and sets each row's number of them in `lengths`. A row has `least` to
 * `most` items, which are elements, or arrays of `inner` elements. Any other row becomes one item, with the length -1.
 */
export function flatten(
  rows: unknown[],
  lengths: Int32Array,
  least: number,
  most: number,
  inner: number,
  room: number,
) {
  const items: unknown[] = [];
  const isWhole = (item: unknown) => Array.isArray(item) && item.length === inner;
  for (let at = 0; at < lengths.length; at++) {
    const row = rows[at];
    const from = items.length;
    const fits = !Array.isArray(row) || (row.length <= most && row.length <= room - from);
    if (Array.isArray(row) && fits && row.length >= least && (inner === 0 || [...row].every(isWhole))) {
      if (inner > 0) for (const item of row) items.push(...item);
      else for (let index = 0; index < row.length; index++) items.push(row[index]);
      lengths[at] = items.length - from;
    } else {
      // A row that is too long is refused by its length alone.
      items.push(fits ? copy(row, 1) : row);
      lengths[at] = -1;
    }
  }
  return items;
}

export const copyList = (list: unknown[]) => list.slice();

/** One element of up to 768 bits. Compilers inline the access to a typed array, and not that to a `DataView`. */
const limbs = /* @__PURE__ */ new BigUint64Array(12);
const limbWords = /* @__PURE__ */ new Uint32Array(limbs.buffer);

/** Fills `words` with the items from `from` on, and gives how many it did before one that is no element. */
export function pack(items: unknown[], from: number, words: Uint32Array, bytes: number, modulus: bigint): number {
  const width = bytes / 4;
  const count = words.length / width;
  for (let index = 0; index < count; index++) {
    const item = items[from + index];
    const element = Number.isSafeInteger(item) ? BigInt(item as number) : item;
    if (typeof element !== "bigint" || element < 0n || element >= modulus) return index;
    limbs[0] = element;
    for (let at = 1, high: bigint = element; 2 * at < width; at++) {
      high >>= 64n;
      limbs[at] = high;
    }
    for (let at = 0; at < width; at++) words[index * width + at] = limbWords[at] as number;
  }
  return count;
}

/** Adds the elements of `packed` to `list`: each by itself, or in rows of `width` if that is not 0. */
export function unpack(packed: Uint8Array, bytes: number, width: number, list: unknown[]): void {
  const words = new Uint32Array(packed.buffer, packed.byteOffset, packed.length / 4);
  const [size, top] = [bytes / 4, Math.ceil(bytes / 8) - 1];
  let row = list;
  limbs[top] = 0n;
  for (let index = 0; index * size < words.length; index++) {
    for (let at = 0; at < size; at++) limbWords[at] = words[index * size + at] as number;
    let element = limbs[top] as bigint;
    for (let at = top - 1; at >= 0; at--) element = (element << 64n) | (limbs[at] as bigint);
    if (width > 0 && index % width === 0) {
      row = new Array(width);
      list.push(row);
    }
    if (width > 0) row[index % width] = element;
    else list.push(element);
  }
}
