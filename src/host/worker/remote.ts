// The types of the engine's objects as they are seen from outside its worker.

type Method = (...args: never[]) => unknown;

type MethodNames<T> = { [K in keyof T]-?: T[K] extends Method ? K : never }[keyof T];

/** Data crosses as a copy. An object with methods of its own, such as a field, stays in the worker. */
type Stays<T> = T extends readonly unknown[] | ArrayBufferView
  ? false
  : T extends object
    ? [MethodNames<T>] extends [never]
      ? false
      : true
    : false;

/** An object on its way from the worker. Its methods can be called already. */
type Coming<T> = Promise<Remote<T>> & {
  readonly [K in Exclude<keyof T, symbol>]: T[K] extends Method ? RemoteMethod<T[K]> : PromiseLike<T[K]>;
};

type Promised<R> = [Stays<R>] extends [true] ? Coming<R> : Promise<R>;

type Overloads<F> = F extends {
  (...args: infer A1): infer R1;
  (...args: infer A2): infer R2;
  (...args: infer A3): infer R3;
  (...args: infer A4): infer R4;
}
  ? {
      (...args: A1): Promised<R1>;
      (...args: A2): Promised<R2>;
      (...args: A3): Promised<R3>;
      (...args: A4): Promised<R4>;
    }
  : never;

/** A method that gives a promise anyway keeps its very type, and so its generics and overloads. */
type RemoteMethod<F> = F extends (...args: never[]) => Promise<unknown>
  ? F
  : F extends (...args: infer A) => infer R
    ? ((...args: A) => R) extends F
      ? (...args: A) => Promised<R>
      : Overloads<F>
    : never;

/** An object that lives in the worker, such as `Remote<Field>`. Each of its methods gives a promise. */
export type Remote<T> = {
  readonly [K in keyof T]: K extends symbol
    ? T[K]
    : T[K] extends Method
      ? RemoteMethod<T[K]>
      : [Stays<T[K]>] extends [true]
        ? Remote<T[K]>
        : T[K];
};
