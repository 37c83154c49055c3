// Reads the single numbers that people type. `argument` says which field an error belongs beside.
import { FieldhopError } from "fieldhop/worker";
import { formatExact } from "./format.js";

export function invalid(argument: string, message: string) {
  return new FieldhopError("invalid-input", message, argument);
}

/** Puts an error of the library's readers, which call their input "text", beside the field that it came from. */
export function inField(argument: string, error: unknown) {
  if (!(error instanceof Error) || !("argument" in error) || error.argument !== "text") return error;
  const message = error.message
    .replace(/^text line (\d+), element (\d+),/, (_, line, index) => `Line ${line}: Element ${Number(index) + 1}`)
    .replace(/^text line/, "Line")
    .replace(/^text/, "The text");
  return invalid(argument, message);
}

/** One whole number, in decimal or after `0x`. The text may be a secret, so no message repeats it. */
export function parseInteger(text: string, argument: string): bigint {
  const [, sign, digits] = /^(-?)(0x[0-9a-f]+|\d+)n?$/i.exec(text.trim()) ?? [];
  if (digits !== undefined) return sign ? -BigInt(digits) : BigInt(digits);
  const message = "This is not a whole number. Write it in decimal, or in hex after 0x.";
  throw invalid(argument, text.trim() ? message : "Enter a number.");
}

/** The same for a field that may be left empty, and whose digits may be in groups. */
export function parseOptionalInteger(text: string, argument: string) {
  return text.trim() === "" ? undefined : parseInteger(text.replace(/[,_](?=\d{3}\b)/g, ""), argument);
}

export type Limits = readonly [least: number, most: number];

function outside(argument: string, limits: Limits) {
  return invalid(argument, `Enter a number from ${limits.map(formatExact).join(" to ")}.`);
}

/** A count or a setting that may be left empty. */
export function parseOptional(text: string, argument: string, limits?: Limits): number | undefined {
  const value = parseOptionalInteger(text, argument);
  if (value === undefined) return undefined;
  if (limits && (value < limits[0] || value > limits[1])) throw outside(argument, limits);
  return Number(value);
}

/** The same where it is needed. */
export function parseCount(text: string, argument: string, limits: Limits) {
  const value = parseOptional(text, argument, limits);
  if (value === undefined) throw outside(argument, limits);
  return value;
}
