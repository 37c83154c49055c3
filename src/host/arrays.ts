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

/** Copies `numbers` to `pool` from `at` on, and tells whether each fitted. */
function putSmall(numbers: unknown[], pool: Int8Array | Uint8Array, at: number): boolean {
  for (let index = 0; index < numbers.length; index++) {
    const number = numbers[index];
    if (typeof number !== "number" || number !== (number << 24) >> 24) return false;
    pool[at + index] = number;
  }
  return true;
}

/**
 * Copies a list and the arrays within it. Keys like the first share one buffer, which is many times quicker, so an item
 * holds only until the next is asked for.
 */
export function snapshot(list: ArrayLike<number>[]): (at: number) => unknown {
  const Kind = [Uint8Array, Int8Array, Array].find((kind) => list[0] instanceof kind);
  const width = list[0]?.length ?? 0;
  if (!Kind || width === 0 || width > 128) {
    const copies = list.map((item) => copy(item, 1));
    return (at) => copies[at];
  }
  const pool = new (Kind === Uint8Array ? Uint8Array : Int8Array)(width * list.length);
  const items = list.map((item, at) => {
    if (!(item instanceof Kind) || item.length !== width) return copy(item, 1);
    if (Array.isArray(item)) return putSmall(item, pool, at * width) ? pool : copy(item, 1);
    pool.set(item, at * width);
    return pool;
  });
  const part = pool.slice(0, width);
  return (at) => {
    if (items[at] !== pool) return items[at];
    for (let index = 0; index < width; index++) part[index] = pool[at * width + index] ?? 0;
    return Kind === Array ? [...part] : part;
  };
}
