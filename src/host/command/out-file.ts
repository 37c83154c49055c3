// `--out`: a new file of results, which is whole and on the disk after each.
import { statSync } from "node:fs";
import { extname } from "node:path";
import { numbered, onFile } from "./disk.js";
import { Failure } from "./failure.js";
import { OwnedFile } from "./owned-file.js";
import { harmless, say } from "./terminal.js";

export type Format = "text" | "json" | "csv";

/** Parts a file of one result into what comes before all results, the result, what parts two, and what ends them. */
const PARTS: Record<Format, (text: string) => [head: string, result: string, between: string, tail: string]> = {
  text: (text) => ["", text, "", ""],
  csv(text) {
    const first = text.indexOf("\n") + 1;
    return [text.slice(0, first), text.slice(first), "", ""];
  },
  json(text) {
    const [first, end] = [text.indexOf("[") + 1, text.lastIndexOf("\n", text.lastIndexOf("]"))];
    return [text.slice(0, first), text.slice(first, end), ",", text.slice(end)];
  },
};

/**
 * Claims a file that holds nothing yet. A run that `isResumed` takes the next free name instead of refusing, so that
 * the same command line can always be run again.
 */
export async function claim(name: string, isResumed = false) {
  const isTaken = (name: string) => onFile(name, "written", () => statSync(name, { throwIfNoEntry: false })?.size);
  let number = 1;
  while (isResumed && isTaken(numbered(name, number))) number++;
  const file = await OwnedFile.open(numbered(name, number));
  if (file.size > 0) throw new Failure(`${file.name} exists, and is not overwritten. Give --out a new name.`);
  if (number > 1) say(`${name} exists, so the results go to ${file.name}.`);
  return file;
}

export class OutFile {
  readonly format: Format;
  readonly #file: OwnedFile;

  /** The ending of its name gives its format, or else `isJson` does. */
  constructor(file: OwnedFile, isJson = false) {
    const ending = extname(file.name).toLowerCase();
    this.format = ending === ".csv" ? "csv" : ending === ".json" || isJson ? "json" : "text";
    this.#file = file;
  }

  /** `text` is the file as it would be with this result alone. */
  add(text: string) {
    const [head, result, between, tail] = PARTS[this.format](harmless(text));
    const { size } = this.#file;
    if (size === 0) this.#file.replace(head + result + tail);
    else this.#file.writeFrom(size - Buffer.byteLength(tail), between + result + tail, tail);
  }

  /** Puts the complete results in the place of those so far. */
  finish(text: string) {
    this.#file.replace(harmless(text));
  }
}
