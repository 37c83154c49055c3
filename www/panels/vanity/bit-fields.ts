// The fields that fix single bits of a contract's address.
import { HOOK_PERMISSIONS, hookBits } from "../../../src/host/report/contracts.js";
import { h, row } from "../../ui/dom.js";
import { checkField, textField } from "../../ui/fields.js";
import { invalid } from "../../ui/parse.js";

export function bitFields() {
  const isHook = checkField({
    label: "It is a Uniswap v4 hook",
    argument: "hook",
    hint: "The last 14 bits of its address must name just the permissions that it has.",
  });
  const boxes = HOOK_PERMISSIONS.map((name) => ({ name, field: checkField({ label: name }) }));
  const permissions = h(
    "div",
    { class: "checks", role: "group", "aria-label": "Hook permissions" },
    boxes.map(({ field }) => field.element),
  );
  const mask = textField({ label: "Mask", argument: "mask", hint: "Hex, on all 160 bits." });
  const target = textField({ label: "Target", argument: "target", hint: "What those bits must be." });

  function read(): { mask?: string | undefined; target?: string | undefined } {
    const own = { mask: mask.value.trim() || undefined, target: target.value.trim() || undefined };
    if (!isHook.value) return own;
    if (own.mask ?? own.target)
      throw invalid(own.mask ? "mask" : "target", "A hook has a mask of its own. Clear this.");
    const names = boxes.filter(({ field }) => field.value).map(({ name }) => name);
    const bits = hookBits(names, (problem) => invalid("hook", `The hook ${problem}`));
    return { mask: `0x${bits.mask.toString(16)}`, target: `0x${bits.target.toString(16).padStart(4, "0")}` };
  }

  return {
    hook: [isHook.element, permissions],
    mask: row(mask.element, target.element),
    showWhatApplies() {
      permissions.hidden = !isHook.value;
    },
    read,
    /** For an example. */
    set(names: string[] | undefined) {
      [isHook.value, mask.value, target.value] = [names !== undefined, "", ""];
      for (const { name, field } of boxes) field.value = names?.includes(name) ?? false;
    },
  };
}
