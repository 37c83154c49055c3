// The classes that have not moved to Rust yet.
import { Field } from "./field.js";
import { setCore } from "./fieldhop.js";
import { Stark } from "./stark.js";
import { Tip5 } from "./tip5.js";

const classes = {
  Field,
  Stark,
  Tip5,
};

export function legacy(name: keyof typeof classes, core: object, argument: never): object {
  setCore(core.constructor);
  return new classes[name](core, argument);
}
