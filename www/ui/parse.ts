// Reads the numbers that people type and paste. `argument` says which field an error belongs beside.
import { FieldhopError } from "fieldhop/worker";

export function invalid(argument: string, message: string) {
  return new FieldhopError("invalid-input", message, argument);
}

function readInteger(text: string): bigint | undefined {
  const [, sign, digits] = /^(-?)(0x[0-9a-f]+|\d+)n?$/i.exec(text) ?? [];
  if (digits === undefined) return undefined;
  return sign ? -BigInt(digits) : BigInt(digits);
}

function notANumber(text: string) {
  const shown = text.length > 40 ? `${text.slice(0, 40)}…` : text;
  return `“${shown}” is not a whole number. Write it in decimal, or in hex after 0x.`;
}

/** One whole number, in decimal or after `0x`. */
export function parseInteger(text: string, argument: string): bigint {
  const value = readInteger(text.trim());
  if (value === undefined) throw invalid(argument, text.trim() ? notANumber(text.trim()) : "Enter a number.");
  return value;
}

/** A count or a setting that may be left empty. */
export function parseOptional(text: string, argument: string): number | undefined {
  return text.trim() === "" ? undefined : Number(parseInteger(text.replace(/[,_](?=\d{3}\b)/g, ""), argument));
}

/** A list, whatever its commas, semicolons, spaces, newlines, brackets and quotes. */
export function parseList(text: string, argument: string, where = ""): bigint[] {
  const grouped = /\b\d{1,3},0\d\d\b/.exec(text);
  if (grouped) {
    const mend = "Commas part the elements: leave them out of a number, or put a space after each.";
    throw invalid(argument, `${where}“${grouped[0]}” looks like one number with a thousands separator. ${mend}`);
  }
  return (text.match(/[^\s,;[\](){}"'`“”‘’]+/g) ?? []).map((word, index) => {
    const value = readInteger(word);
    if (value === undefined) throw invalid(argument, `${where}Element ${index}: ${notANumber(word)}`);
    return value;
  });
}

/** A list of lists: one in each innermost pair of brackets if there is nothing outside them, or else one a line. */
export function parseRows(text: string, argument: string): bigint[][] {
  const bracketed = /[[(][^[\]()]*[\])]/g;
  const groups = /\w/.test(text.replace(bracketed, "")) ? null : text.match(bracketed);
  const rows = groups ?? text.split(/[\r\n]+/).filter((line) => line.trim() !== "");
  return rows.map((row, index) => parseList(row, argument, `Row ${index}. `));
}
