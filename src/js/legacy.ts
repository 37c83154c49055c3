// The classes that have not moved to Rust yet.
import { setCore } from "./fieldhop.js";

const classes: Record<"", new (core: object) => object> = Object.create(null);

export function legacy(name: keyof typeof classes, core: object): object {
  setCore(core.constructor);
  return new classes[name](core);
}
