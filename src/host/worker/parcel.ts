// Prepares values for `postMessage`, which would refuse some, strip others, and copy the whole buffer under a view.

/**
 * A place in the copied values that the other thread must fill. `holder` travels in the same message as they do, so it
 * is still the same object when it arrives.
 */
export type Slot<StandIn> = Place<StandIn> | KeyList;

/** An empty array that is to hold `bytes`, cut into keys of one size. As one buffer, they cross many times quicker. */
interface KeyList {
  holder: Uint8Array[];
  bytes: Uint8Array;
  size: number;
}

interface Place<StandIn> {
  holder: object;
  key: string | number;
  standIn?: StandIn;
  /** The original had the property from its class, so the copy must not list it among its keys. */
  inherited?: boolean;
}

/** Deeper than any argument or result, and shallow enough that a caller's own data among the options costs little. */
const MAX_DEPTH = 6;
/** The engine refuses a longer array by its length alone. */
const MAX_ITEMS = 2 ** 25;
/** A smaller buffer is copied sooner than it is transferred, and long lists of transfers are slow. */
const MIN_TRANSFER = 2 ** 14;

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

export function isTypedArray(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && "length" in value;
}

function isPrimitive(value: unknown) {
  return !isObject(value) && typeof value !== "function" && typeof value !== "symbol";
}

/** Whether it is a long list of short `Uint8Array`s of one size. */
function isKeyList(list: unknown[]): list is [Uint8Array, ...Uint8Array[]] {
  const size = list[0] instanceof Uint8Array ? list[0].length : 0;
  const differs = (item: unknown) => !(item instanceof Uint8Array) || item.length !== size;
  return size > 0 && size <= 256 && size * list.length >= MIN_TRANSFER && list.findLastIndex(differs) < 0;
}

/** "Object", "Uint8Array", "URL". Unlike `instanceof`, it also knows objects from another realm. */
export function tagOf(value: unknown) {
  return Object.prototype.toString.call(value).slice(8, -1);
}

/** The names of an object's properties and of those of its classes. */
export function memberNames(value: object) {
  const names = new Set(Object.getOwnPropertyNames(value));
  for (let at = Object.getPrototypeOf(value); at; at = Object.getPrototypeOf(at)) {
    // `Object.prototype`, of any realm.
    const isBase = Object.hasOwn(at, "isPrototypeOf");
    if (!isBase) for (const name of Object.getOwnPropertyNames(at)) if (name !== "constructor") names.add(name);
  }
  return [...names];
}

export function typedArrayClass(tag: string): typeof Uint8Array {
  return Reflect.get(globalThis, tag);
}

/** Copies of values, and what a message that holds them needs. */
export class Parcel<StandIn> {
  readonly slots: Slot<StandIn>[] = [];
  readonly transfer = new Set<ArrayBuffer>();
  readonly #copies = new Map<object, { copy: object; depth: number }>();
  readonly #standInFor: (value: unknown, key: string | number, depth: number) => StandIn | undefined;
  /** Whether the sender has no more use for the buffers, so that they can go without a copy. */
  #givesBuffers = false;

  /** `standInFor` sees all but arrays, numbers, strings and the like, and must answer for functions and symbols. */
  constructor(standInFor: (value: unknown, key: string | number, depth: number) => StandIn | undefined) {
    this.#standInFor = standInFor;
  }

  /** Packs values that the sender keeps. */
  copy(values: unknown[]) {
    return this.#pack(values, false);
  }

  /** Packs values whose buffers leave this thread. */
  give(values: unknown[]) {
    return this.#pack(values, true);
  }

  #pack(values: unknown[], givesBuffers: boolean) {
    const before = this.#givesBuffers;
    this.#givesBuffers = givesBuffers;
    const packed = this.#copyOf(values, 0) as unknown[];
    this.#givesBuffers = before;
    return packed;
  }

  #put(holder: object, key: string | number, value: unknown, depth: number, inherited = false) {
    const standIn = isPrimitive(value) || Array.isArray(value) ? undefined : this.#standInFor(value, key, depth);
    Reflect.set(holder, key, standIn ? undefined : isObject(value) ? this.#copyOf(value, depth) : value);
    if (standIn) this.slots.push({ holder, key, standIn, inherited });
    else if (inherited) this.slots.push({ holder, key, inherited });
  }

  #copyOf(value: object, depth: number): unknown {
    const isArray = Array.isArray(value);
    if (isArray && value.length > MAX_ITEMS) return new Array(value.length);
    if (isArray && value.every(isPrimitive)) return value.slice();
    const known = this.#copies.get(value);
    if (known && known.depth <= depth) return known.copy;
    if (depth > MAX_DEPTH) return {};
    const remember = <T extends object>(copy: T) => {
      this.#copies.set(value, { copy, depth });
      return copy;
    };
    if (isTypedArray(value)) return remember(this.#copyOfView(value));
    if (isArray && depth > 0 && isKeyList(value)) return remember(this.#copyOfKeys(value));
    if (isArray) {
      const copy = remember(new Array(value.length));
      for (let at = 0; at < value.length; at++) this.#put(copy, at, value[at], depth + 1);
      return copy;
    }
    // An argument is read whatever its class calls itself.
    if (tagOf(value) !== "Object" && (depth > 1 || ["ArrayBuffer", "DataView"].includes(tagOf(value)))) {
      return remember(cloneOrEmpty(value));
    }
    const copy = remember(Object.create(null));
    for (const name of memberNames(value)) {
      const inherited = !Object.prototype.propertyIsEnumerable.call(value, name);
      this.#put(copy, name, read(value, name), depth + 1, inherited);
    }
    return copy;
  }

  #copyOfKeys(keys: [Uint8Array, ...Uint8Array[]]) {
    const size = keys[0].length;
    const list = { holder: [], bytes: new Uint8Array(keys.length * size), size };
    for (const [at, key] of keys.entries()) list.bytes.set(key, at * size);
    this.slots.push(list);
    this.transfer.add(list.bytes.buffer);
    return list.holder;
  }

  #copyOfView(view: Uint8Array) {
    // A view of part of a buffer, such as the WASM memory, shares it with something else.
    const isAlone = view.buffer instanceof ArrayBuffer && view.byteLength === view.buffer.byteLength;
    const sent = this.#givesBuffers && isAlone ? view : new (typedArrayClass(tagOf(view)))(view);
    if (sent.byteLength >= MIN_TRANSFER) this.transfer.add(sent.buffer as ArrayBuffer);
    return sent;
  }
}

/** A getter that throws gives a value that no option takes, so that it matters only if the engine reads it. */
function read(value: object, name: string): unknown {
  try {
    return Reflect.get(value, name);
  } catch {
    return Symbol();
  }
}

/** What the platform cannot copy, such as an element of a page, becomes an object that no option takes. */
function cloneOrEmpty(value: object): object {
  try {
    return structuredClone(value);
  } catch {
    return {};
  }
}

/** Fills the slots of a message that has arrived. */
export function fillSlots<StandIn>(slots: Slot<StandIn>[], make: (standIn: StandIn) => unknown) {
  for (const slot of slots) {
    if ("bytes" in slot) {
      const { holder, bytes, size } = slot;
      for (let at = 0; at < bytes.length; at += size) holder.push(bytes.slice(at, at + size));
    } else {
      const { holder, key, standIn, inherited } = slot;
      const value = standIn ? make(standIn) : Reflect.get(holder, key);
      Object.defineProperty(holder, key, { value, enumerable: !inherited });
    }
  }
}
