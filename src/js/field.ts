import { later } from "./errors.js";
import type { Core } from "./fieldhop.js";
import type { CallOptions } from "./progress.js";
import { Courier, type Elements, type FieldName, type FieldVector, type SameForm } from "./vector.js";

export interface OrZeroOptions extends CallOptions {
  /** Gives 0 for an element that has no answer, in place of rejecting. */
  orZero?: boolean | undefined;
}

export interface WgslOptions {
  /** The limb layout. If left out: the fastest that passes its test on this GPU, or `"integer"` without a GPU. */
  limbs?: "float" | "integer" | undefined;
}

/**
 * Arithmetic on vectors of one prime field, element by element. A result comes in the form of the first argument.
 *
 * @example
 * const f = engine.field("goldilocks");
 * await f.mul([2n, 3n], [5n, 7n]); // [10n, 21n]
 */
export class Field {
  readonly name: FieldName;
  readonly modulus: bigint;
  /** The bytes of one packed element. */
  readonly elementBytes: number;
  readonly #courier: Courier;

  /** @internal */
  constructor(core: Core, name: FieldName) {
    this.#courier = new Courier(core, name);
    this.name = name;
    this.modulus = this.#courier.modulus;
    this.elementBytes = this.#courier.bytes;
  }

  #call<T>(operation: string, a: T, b: unknown, options: CallOptions | undefined): Promise<SameForm<T>> {
    const courier = this.#courier;
    const second = operation === "pow" ? b : courier.send(b);
    return courier.receive(a, (keep) =>
      courier.core.fieldCall(this.name, operation, courier.send(a), second, keep, options),
    );
  }

  /**
   * Copies elements to the GPU, where they and the results of calls on them stay until they are disposed of.
   *
   * @example
   * const x = await f.upload([1n, 2n, 3n]);
   * const y = await f.pow(x, 5n);
   * await y.toArray(); // [1n, 32n, 243n]
   * x.dispose();
   * y.dispose();
   */
  upload(values: Elements, options?: CallOptions): Promise<FieldVector> {
    const courier = this.#courier;
    return courier.keep(courier.core.fieldCall(this.name, "upload", courier.send(values), undefined, true, options));
  }

  /** a + b. `b` is as long as `a`, or one bigint for all. */
  add<T extends Elements>(a: T, b: Elements | bigint, options?: CallOptions): Promise<SameForm<T>> {
    return this.#call("add", a, b, options);
  }

  /** a − b. `b` is as long as `a`, or one bigint for all. */
  sub<T extends Elements>(a: T, b: Elements | bigint, options?: CallOptions): Promise<SameForm<T>> {
    return this.#call("sub", a, b, options);
  }

  /** a × b. `b` is as long as `a`, or one bigint for all. */
  mul<T extends Elements>(a: T, b: Elements | bigint, options?: CallOptions): Promise<SameForm<T>> {
    return this.#call("mul", a, b, options);
  }

  /** −a. */
  neg<T extends Elements>(a: T, options?: CallOptions): Promise<SameForm<T>> {
    return this.#call("neg", a, undefined, options);
  }

  /** a². */
  square<T extends Elements>(a: T, options?: CallOptions): Promise<SameForm<T>> {
    return this.#call("square", a, undefined, options);
  }

  /** Each element to one power, which may be larger than the modulus but not negative. 0⁰ is 1. A string is hex. */
  pow<T extends Elements>(a: T, exponent: bigint | string, options?: CallOptions): Promise<SameForm<T>> {
    return this.#call("pow", a, exponent, options);
  }

  /** 1/a. A zero is `invalid-input`, unless `orZero` is set. */
  inv<T extends Elements>(a: T, options?: OrZeroOptions): Promise<SameForm<T>> {
    return this.#call("inv", a, undefined, options);
  }

  /**
   * The smaller of each element's two square roots. One that is no square is `invalid-input`, unless `orZero` is set.
   *
   * @example
   * await engine.field("stark252").sqrt([9n, 3n], { orZero: true }); // [3n, 0n]
   */
  sqrt<T extends Elements>(a: T, options?: OrZeroOptions): Promise<SameForm<T>> {
    return this.#call("sqrt", a, undefined, options);
  }

  /**
   * This field's arithmetic in WGSL, to put in front of a kernel of your own.
   *
   * @example
   * device.createShaderModule({ code: (await f.wgsl()) + kernel });
   */
  wgsl(options?: WgslOptions): Promise<string> {
    return later(this.#courier.core.fieldWgsl(this.name, options));
  }
}
