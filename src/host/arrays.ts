// The caller's arrays, as they are at the call.

/** A view of a transferred buffer looks empty, but refuses a new view. */
export function isDetached(view: ArrayBufferView): boolean {
  try {
    if (!(view instanceof DataView) && view.byteLength > 0) return false;
    new Uint8Array(view.buffer, 0, 0);
    return false;
  } catch {
    return true;
  }
}

/** Node's `Buffer` has a `slice` that does not copy. */
const sliceTyped: () => unknown = Object.getPrototypeOf(Uint8Array.prototype).slice;

export function copy(value: unknown, depth: number): unknown {
  if (!Array.isArray(value)) {
    const isFilled = ArrayBuffer.isView(value) && "length" in value && value.byteLength > 0;
    return isFilled ? sliceTyped.call(value) : value;
  }
  return depth > 0 && typeof value[0] === "object" ? value.map((item) => copy(item, depth - 1)) : value.slice();
}

/** Copies a list and the arrays within it. Keys of one size share a buffer, which is many times quicker. */
export function snapshot(list: unknown[]): (at: number) => unknown {
  const size = list[0] instanceof Uint8Array && list[0].length <= 256 ? list[0].length : 0;
  const pool = new Uint8Array(size * list.length);
  const items = list.map((item, at) => {
    if (size === 0 || !(item instanceof Uint8Array) || item.length !== size) return copy(item, 1);
    pool.set(item, at * size);
    return pool;
  });
  return (at) => (items[at] === pool ? pool.subarray(at * size, (at + 1) * size) : items[at]);
}
