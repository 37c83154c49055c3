// The objects that the caller holds. Each stands for one in a WASM module, which also lists its members.

const ours = new WeakSet<object>();

/** Tells an engine, a job or a resident vector from plain data. Its `Symbol.toStringTag` names its class. */
export function isEngineObject(value: object): boolean {
  return ours.has(value);
}

type Invoke = (id: number, member: number, values: unknown[], kind: "long" | "plain" | "release") => unknown;

/** The classes and objects of one instance of a module. */
export function objectsOf(invoke: Invoke, release: (id: number) => void) {
  const classes = new Map<string, new () => object>();
  const ids = new WeakMap<object, number>();
  const collected = new FinalizationRegistry(release);

  function classOf(name: string): new () => object {
    const known = classes.get(name);
    if (known) return known;
    const made = Object.defineProperty(class {}, "name", { value: name });
    Object.defineProperty(made.prototype, Symbol.toStringTag, { value: name });
    classes.set(name, made);
    return made;
  }

  return {
    isDefined: (name: string) => classes.has(name),
    idOf: (value: object) => ids.get(value),
    create(name: string, id: number): object {
      const object = new (classOf(name))();
      ours.add(object);
      ids.set(object, id);
      collected.register(object, id);
      return object;
    },
    define(name: string, method: string, member: number, isLong: boolean): void {
      const kind = isLong ? "long" : method === "close" || method === "dispose" ? "release" : "plain";
      // A method keeps its object, so that `keys.map(csidh.toExponents)` works. It can still be replaced.
      function set(this: object, value: unknown): void {
        Reflect.defineProperty(this, method, { value, writable: true, configurable: true });
      }
      function run(this: object, ...values: unknown[]): unknown {
        const id = this instanceof classOf(name) ? ids.get(this) : undefined;
        if (id === undefined) throw new TypeError(`${method} is a method of ${name}. Call it on its object.`);
        return invoke(id, member, values, kind);
      }
      function get(this: object): unknown {
        if (!ids.has(this)) return run;
        const bound = run.bind(this);
        set.call(this, bound);
        return bound;
      }
      for (const key of method === "dispose" && Symbol.dispose ? [method, Symbol.dispose] : [method]) {
        Object.defineProperty(classOf(name).prototype, key, { get, set, configurable: true });
      }
    },
  };
}
