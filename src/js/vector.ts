// The three forms that field elements come in, and their way to and from the WASM module.
import { later, now } from "./errors.js";
import { Core } from "./fieldhop.js";
import type { CallOptions } from "./progress.js";

export type FieldName = "stark252" | "csidh512" | "goldilocks" | "secp256k1";

/** An array of elements, their packed little-endian bytes, or a vector that stays on the GPU. */
export type Elements = readonly bigint[] | Uint8Array | FieldVector;

/** A result comes in the form of the call's first argument. */
export type SameForm<T> = T extends FieldVector ? FieldVector : T extends Uint8Array ? Uint8Array : bigint[];

export interface ReadOptions extends CallOptions {
  /** The first index to read. The default is 0. */
  start?: number | undefined;
  /** The index after the last. The default is the length. */
  end?: number | undefined;
}

/** A vector as the WASM module knows it. */
interface Kept {
  vectorId: number;
  length: number;
}

/** The longest array that the module takes, and the most bytes. */
const MAX_ITEMS = 2 ** 24;
const MAX_BYTES = 2 ** 30;

const forgotten = new FinalizationRegistry<() => void>((dispose) => dispose());
const keptOf = new WeakMap<object, Kept>();

/** Elements that stay on the GPU between calls, and never change. `field.upload()` makes one. */
export class FieldVector {
  readonly field: FieldName;
  readonly length: number;
  readonly #courier: Courier;
  readonly #dispose: () => void;

  /** @internal */
  constructor(courier: Courier, kept: Kept) {
    this.field = courier.name;
    this.length = kept.length;
    this.#courier = courier;
    this.#dispose = courier.disposer(kept);
    keptOf.set(this, kept);
    forgotten.register(this, this.#dispose);
  }

  /** Copies the elements to the host. */
  async toArray(options?: ReadOptions): Promise<bigint[]> {
    return this.#courier.unpack(await this.toBytes(options));
  }

  /** Copies the elements to the host, packed and little-endian. */
  toBytes(options?: ReadOptions): Promise<Uint8Array> {
    const { core, name } = this.#courier;
    return later(core.readVector(name, keptOf.get(this), options));
  }

  /** Frees the memory, once the calls that already use the vector have ended. Later ones reject. */
  dispose(): void {
    this.#dispose();
  }
}

// For `using`, where the platform has it.
if (Symbol.dispose) Reflect.set(FieldVector.prototype, Symbol.dispose, FieldVector.prototype.dispose);

/** @internal Carries the elements of one field to and from the WASM module. */
export class Courier {
  readonly core: Core;
  readonly name: FieldName;
  readonly modulus: bigint;
  readonly bytes: number;

  constructor(core: Core, name: FieldName) {
    this.core = core;
    this.name = name;
    this.modulus = now(() => Core.fieldModulus(name));
    this.bytes = 8 * Math.ceil(this.modulus.toString(16).length / 16);
  }

  /** It is made here so that it holds no reference to the vector. */
  disposer({ vectorId }: Kept): () => void {
    return () => this.core.disposeVector(vectorId);
  }

  /**
   * An argument as the module takes it. An array of elements, or of rows of `width`, is packed here, which is many
   * times quicker. Any other array goes as it is, and the module says what is wrong with it.
   */
  send(value: unknown, width?: number): unknown {
    if (!Array.isArray(value)) return keptOf.get(value as object) ?? value;
    const size = value.length * (width ?? 1) * this.bytes;
    if (value.length > MAX_ITEMS || size > MAX_BYTES) return value;
    const view = new DataView(new ArrayBuffer(size));
    let at = 0;
    const pack = (element: unknown) => {
      if (typeof element !== "bigint" || element < 0n || element >= this.modulus) return false;
      for (let rest = element, to = at; rest > 0n; rest >>= 64n, to += 8) view.setBigUint64(to, rest, true);
      at += this.bytes;
      return true;
    };
    const packRow = (row: unknown) => Array.isArray(row) && row.length === width && row.every(pack);
    // `every` skips the holes of a sparse array.
    return value.every(width ? packRow : pack) && at === size ? new Uint8Array(view.buffer) : value;
  }

  /** The same for rows of any length up to `longest`. If they are packed here, their lengths come second. */
  sendRows(rows: unknown, longest: number): [unknown, Uint32Array?] {
    if (!Array.isArray(rows)) return [this.send(rows)];
    if (rows.length > MAX_ITEMS) return [rows];
    const lengths = Uint32Array.from(rows, (row) => (Array.isArray(row) ? row.length : longest + 1));
    const total = lengths.reduce((sum, length) => sum + length, 0);
    if (total > MAX_ITEMS || lengths.some((length) => length > longest)) return [rows];
    const packed = this.send(rows.flat());
    return packed instanceof Uint8Array && packed.length === total * this.bytes ? [packed, lengths] : [rows];
  }

  unpack(packed: Uint8Array): bigint[] {
    const view = new DataView(packed.buffer, packed.byteOffset, packed.byteLength);
    return Array.from({ length: packed.length / this.bytes }, (_, index) => {
      let element = 0n;
      for (let at = this.bytes - 8; at >= 0; at -= 8) {
        element = (element << 64n) | view.getBigUint64(index * this.bytes + at, true);
      }
      return element;
    });
  }

  /** Makes a call whose result is to stay on the GPU. */
  async keep(call: Promise<unknown>): Promise<FieldVector> {
    return new FieldVector(this, await later(call));
  }

  /** Makes a call, and gives its result the form of `first`. */
  async receive<T>(first: T, call: (keep: boolean) => Promise<unknown>): Promise<SameForm<T>> {
    if (first instanceof FieldVector) return (await this.keep(call(true))) as SameForm<T>;
    const packed = await later<Uint8Array>(call(false));
    return (Array.isArray(first) ? this.unpack(packed) : packed) as SameForm<T>;
  }
}
