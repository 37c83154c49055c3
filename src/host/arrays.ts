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

const isSmall = (value: unknown) => typeof value === "number" && value === (value << 24) >> 24;

/** Copies a list and the arrays within it. Keys like the first share one buffer, which is many times quicker. */
export function snapshot(list: unknown[]): (at: number) => unknown {
  const Kind = [Uint8Array, Int8Array, Array].find((kind) => list[0] instanceof kind);
  const width = Kind ? (list[0] as unknown[]).length : 0;
  const pool = new (Kind === Uint8Array ? Uint8Array : Int8Array)(width <= 128 ? width * list.length : 0);
  const fits = (item: unknown): item is number[] =>
    Kind !== undefined && item instanceof Kind && (item as unknown[]).length === width;
  const items = list.map((item, at) => {
    if (pool.length === 0 || !fits(item)) return copy(item, 1);
    if (Kind !== Array) pool.set(item, at * width);
    for (let index = 0; Kind === Array && index < width; index++) {
      if (!isSmall(item[index])) return copy(item, 1);
      pool[at * width + index] = item[index] as number;
    }
    return pool;
  });
  return (at) => {
    if (items[at] !== pool) return items[at];
    const part = pool.subarray(at * width, (at + 1) * width);
    return Kind === Array ? [...part] : part;
  };
}
