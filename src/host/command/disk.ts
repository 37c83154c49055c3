// Reading files, and writing them so that neither a kill nor a full disk leaves half of one.
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { getSystemErrorMap } from "node:util";
import { Failure } from "./failure.js";

/** Files that may hold keys are readable by their owner alone. */
export const PRIVATE = 0o600;
const PART = 1 << 30;

const CAUSES: Record<string, string> = {
  ENOSPC: "the disk is full",
  EDQUOT: "the disk is full, by your quota",
  EFBIG: "the file has reached the size that the system allows",
  EISDIR: "it is a folder",
};

/** Why a call on a file failed, without the path that Node's own message repeats. */
export function causeOf(error: unknown) {
  const { code = "", errno = 0, message } = error as NodeJS.ErrnoException;
  return CAUSES[code] ?? getSystemErrorMap().get(errno)?.[1] ?? message;
}

/** What to call a file that the user gave. A key in the place of a name is not repeated. */
export function nameOf(path: string) {
  if (path === "-") return "standard input";
  return /^[\w?]{32,}$|\?\?/.test(path) && !fs.existsSync(path) ? "the file, whose name looks like a key," : path;
}

/** Runs `action`. If the system refuses, the failure says that `path` "cannot be" so. */
export function onFile<T>(path: string, verb: "read" | "written", action: () => T, status?: Failure["status"]): T {
  try {
    return action();
  } catch (error) {
    throw error instanceof Failure
      ? error
      : new Failure(`${nameOf(path)} cannot be ${verb}: ${causeOf(error)}.`, status);
  }
}

/** Unlike `readFileSync`, this reads a file of more than 2 GiB. */
export function readBytes(path: string): Uint8Array {
  return onFile(path, "read", () => {
    const stats = fs.statSync(path);
    if (!stats.isFile()) return fs.readFileSync(path);
    const [bytes, file] = [new Uint8Array(stats.size), fs.openSync(path, "r")];
    for (let at = 0, count = 1; at < bytes.length && count > 0; at += count) {
      count = fs.readSync(file, bytes, at, Math.min(PART, bytes.length - at), at);
    }
    fs.closeSync(file);
    return bytes;
  });
}

/** A file's text, or that of standard input for "-". */
export async function readText(path: string) {
  return path === "-" ? text(process.stdin) : textOfFile(path);
}

function textOfFile(path: string) {
  return onFile(path, "read", () => new TextDecoder().decode(fs.readFileSync(path)));
}

/** A JSON file in version 1 of one of our formats, whose other fields are unchecked. Anything else gives nothing. */
export function readStored<T>(path: string, format: string): Partial<T> | undefined {
  const json = textOfFile(path);
  let stored: (Partial<T> & { format?: unknown; version?: unknown }) | undefined;
  try {
    stored = JSON.parse(json);
  } catch {}
  if (stored?.format !== format) return undefined;
  if (Number(stored.version) > 1) throw new Failure(`${path} is of a later version. Update Fieldhop.`);
  return stored;
}

/** Writes all of `content`, at `position` or else where the file stands. */
export function writeAll(file: number, content: string | Uint8Array, position?: number) {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  for (let at = 0; at < bytes.length; ) {
    try {
      at += fs.writeSync(
        file,
        bytes,
        at,
        Math.min(PART, bytes.length - at),
        position === undefined ? null : position + at,
      );
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      // A pipe is full.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
}

/** The file that `path` means, through any links. It need not exist, but its folder must. */
export function realPath(path: string) {
  return fs.existsSync(path) ? fs.realpathSync(path) : join(fs.realpathSync(dirname(path)), basename(path));
}

/** "keys.txt" and 2 give "keys-2.txt". */
export function numbered(path: string, number: number) {
  return number === 1 ? path : path.replace(/(?<=[^/\\])(\.[^./\\]*)?$/, `-${number}$1`);
}

/** Writes `content` to the disk beside `path`, which the caller has locked, and shows `use` where. */
function withDraft(path: string, content: string | Uint8Array, use: (draft: string) => void) {
  const draft = join(dirname(path), `.${basename(path)}.fieldhop`);
  fs.rmSync(draft, { force: true });
  const file = fs.openSync(draft, "wx", PRIVATE);
  try {
    try {
      writeAll(file, content);
      fs.fsyncSync(file);
    } finally {
      fs.closeSync(file);
    }
    use(draft);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** Fails unless a file could be written at `path` now. */
export function probe(path: string) {
  withDraft(path, "\n", () => {});
}

/** Puts `content` in the place of `path`, all at once. */
export function replace(path: string, content: string | Uint8Array) {
  withDraft(path, content, (draft) => fs.renameSync(draft, path));
  try {
    const folder = fs.openSync(dirname(path), "r");
    fs.fsyncSync(folder);
    fs.closeSync(folder);
  } catch {
    // Windows, and some network disks, cannot flush a folder.
  }
}

/** Writes `content` over the end of a file from `position`, and flushes it. If that fails, the file ends in `before`. */
export function writeEnd(path: string, position: number, content: string | Uint8Array, before = "") {
  const file = fs.openSync(path, "r+");
  try {
    fs.ftruncateSync(file, position + Buffer.byteLength(before));
    writeAll(file, content, position);
    fs.fsyncSync(file);
  } catch (error) {
    fs.ftruncateSync(file, position);
    writeAll(file, before, position);
    throw error;
  } finally {
    fs.closeSync(file);
  }
}
