// Puts the engine's errors into the form's own words: its labels, its lines, and counting from 1.
import { FieldhopError } from "fieldhop/worker";
import { chosenBackend, switchBackend } from "../engine/client.js";
import { runningJobs } from "../engine/jobs.js";
import { button, type Child, fill, h, notice } from "./dom.js";
import { type Entry, entriesIn, isInView } from "./fields.js";
import { messageOf } from "./format.js";

/** A message starts with its argument, as in "messages[2][0] is not below p" or "values.c has 2 elements". */
const PLACE = /^([\w.]+)((?:\[\d+\])*)(?= )/;

/** Advice that only a program could follow. */
const REWORDINGS: [string | RegExp, string][] = [
  ["set orZero to get 0 for it", "tick orZero"],
  ["a single bigint", "a single one"],
  ["five bigints", "five elements"],
  ["csidh.modulus - 1", "p − 1"],
  ["csidh.validate()", "“Validate”"],
  [/ The same goes for index .*?\./, " Nor are some after it."],
  ['open the engine with backend: "cpu"', "use the CPU"],
];

function entryFor(form: Element, argument: string | undefined) {
  return entriesIn(form).find((entry) => argument && entry.arguments.includes(argument) && isInView(entry, form));
}

async function nameOfPlace(entry: Entry, brackets: string) {
  const indices = (brackets.match(/\d+/g) ?? []).map(Number);
  return (indices.length > 0 && (await entry.locate?.(indices))) || `“${entry.label}”`;
}

export function inPlainWords(error: unknown) {
  return REWORDINGS.reduce((message, [api, plain]) => message.replace(api, plain), messageOf(error));
}

/** An error's message, and the entry of the field that it belongs beside, if one is in view. */
export async function explain(form: Element, error: unknown) {
  const message = inPlainWords(error);
  if (!(error instanceof FieldhopError)) return { message };
  const [place = "", name, brackets = ""] = PLACE.exec(message) ?? [];
  const named = entryFor(form, name);
  const subject = named ? await nameOfPlace(named, brackets) : place;
  const rest = message.slice(place.length).replace(/\b[a-z]+(?:[A-Z]|\.\w)\w*/g, (word) => {
    const other = entryFor(form, word);
    return other ? `“${other.label}”` : word;
  });
  return { message: subject + rest, entry: entryFor(form, error.argument?.match(/^[\w.]+/)?.[0]) ?? named };
}

function switchToCpu() {
  const outcome = h("span", { role: "status" });
  const choose = () => {
    if (runningJobs().length > 0) return fill(outcome, " Stop the running jobs first.");
    switchBackend("cpu");
    fill(outcome, " The backend is now the CPU. Start again.");
  };
  return h("p", {}, button("Switch to the CPU", choose, { class: "button small" }), outcome);
}

/** For an error that belongs to no field. */
export function failureNotice(tone: "warning" | "error", error: unknown, message: string): Child {
  const isGpuFault = error instanceof FieldhopError && ["self-test", "device-lost"].includes(error.code);
  return notice(tone, message, isGpuFault && chosenBackend() !== "cpu" && switchToCpu());
}
