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

/** Fills `zeros` with the items from `from` on, and gives how many it did before one that is no element. */
export function pack(items: unknown[], from: number, zeros: Uint32Array, bytes: number, modulus: bigint): number {
  const view = new DataView(zeros.buffer, zeros.byteOffset, zeros.byteLength);
  const count = zeros.byteLength / bytes;
  for (let index = 0; index < count; index++) {
    const item = items[from + index];
    const rest = Number.isSafeInteger(item) ? BigInt(item as number) : item;
    if (typeof rest !== "bigint" || rest < 0n || rest >= modulus) return index;
    view.setBigUint64(index * bytes, rest, true);
    for (let at = 8, high: bigint = rest; at < bytes && high > 0n; at += 8) {
      high >>= 64n;
      view.setBigUint64(index * bytes + at, high, true);
    }
  }
  return count;
}

/** Adds the elements of `packed` to `list`: each by itself, or in rows of `width` if that is not 0. */
export function unpack(packed: Uint8Array, bytes: number, width: number, list: unknown[]): void {
  const view = new DataView(packed.buffer, packed.byteOffset, packed.byteLength);
  let row = list;
  for (let from = 0; from < packed.length; from += bytes) {
    let element = view.getBigUint64(from + bytes - 8, true);
    for (let at = from + bytes - 16; at >= from; at -= 8) element = (element << 64n) | view.getBigUint64(at, true);
    if (width > 0 && from % (width * bytes) === 0) {
      row = new Array(width);
      list.push(row);
    }
    if (width > 0) row[(from / bytes) % width] = element;
    else list.push(element);
  }
}
