// Standard output, for results, and standard error, for all else. Nothing is buffered, so a kill loses nothing.
import { isatty } from "node:tty";
import { causeOf, writeAll } from "./disk.js";
import { Failure, Status } from "./failure.js";

/** Whether standard error can redraw a line. */
export const isTerminal = isatty(2) && process.env.TERM !== "dumb";
const hasColour = isTerminal && !process.env.NO_COLOR;

const COLOURS = { red: 31, green: 32, yellow: 33 };
type Colour = keyof typeof COLOURS;

export function paint(colour: Colour, text: string) {
  return hasColour ? `\x1b[${COLOURS[colour]}m${text}\x1b[0m` : text;
}

/** Spells out what would steer a terminal. JSON keeps its meaning, since that is how it spells them too. */
export function harmless(text: string) {
  const spelled = (mark: string) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/(?!\n|\r\n|\t)[\p{Cc}\p{Bidi_Control}]/gu, spelled);
}

/** The columns of the status line that is showing. */
let shown = 0;

function writeAside(text: string) {
  try {
    writeAll(2, text);
  } catch {
    // A search goes on when nobody reads its progress any more.
  }
}

/** Replaces the status line by one of this many `columns`, or just removes it. */
export function showStatus(line = "", columns = 0) {
  if (shown > 0 || line) writeAside(`\r${line}${" ".repeat(Math.max(0, shown - columns))}${line ? "" : "\r"}`);
  shown = columns;
}

export function say(text: string, colour?: Colour) {
  showStatus();
  writeAside(`${colour ? paint(colour, harmless(text)) : harmless(text)}\n`);
}

export function warn(text: string) {
  say(text, "yellow");
}

/** Writes results. If that fails they go to standard error, since they may be the only copy of a key. */
export function print(text: string) {
  showStatus();
  try {
    writeAll(1, harmless(text));
  } catch (error) {
    const isRead = (error as NodeJS.ErrnoException).code !== "EPIPE";
    if (isRead) say(text.trimEnd());
    throw new Failure(`Standard output cannot be written: ${causeOf(error)}.`, Status.deviceFailed);
  }
}

/** Names and values in two columns. */
export function columns(rows: (readonly [string, string | undefined])[]) {
  const width = Math.max(...rows.map(([name]) => name.length)) + 2;
  return rows.flatMap(([name, value]) => (value === undefined ? [] : [`${name.padEnd(width)}${value}\n`])).join("");
}
