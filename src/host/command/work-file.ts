// `--work`: a journal of the search's pieces, which docs/work-files.md describes.
import type { Engine, KangarooSaving } from "fieldhop";
import { formatCount, plural } from "../report/format.js";
import { readBytes } from "./disk.js";
import { OwnedFile } from "./owned-file.js";
import { say, warn } from "./terminal.js";

/** The bytes with which each piece begins, in every version. Its length is in the second 8. */
const PREAMBLE = 24;

/** The bytes of the pieces that are whole. */
function wholeLength(bytes: Uint8Array) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let at = 0;
  while (at + PREAMBLE <= bytes.length) {
    const length = Number(view.getBigUint64(at + 8, true));
    if (length < PREAMBLE || at + length > bytes.length) break;
    at += length;
  }
  return at;
}

/** Saved work, without the zeros that a power cut can leave in the place of its last piece. */
export function readWork(path: string) {
  const bytes = readBytes(path);
  const end = wholeLength(bytes);
  return end > 0 && bytes.subarray(end).every((byte) => byte === 0) ? bytes.subarray(0, end) : bytes;
}

type Saving = Pick<KangarooSaving, "resume" | "journal" | "onSave" | "onCheckpoint">;

/** Runs `search` with the options that save to `name`. Nothing is written until it has accepted what the file holds. */
export async function withWork<T>(engine: Engine, name: string | undefined, search: (saving: Saving) => Promise<T>) {
  if (name === undefined) return search({});
  const file = await OwnedFile.open(name);
  const resume = file.size > 0 ? readWork(name) : undefined;
  if (resume) {
    const { operations, points } = engine.kangaroo.inspect(resume);
    say(`Resuming ${name}: ${formatCount(operations)} steps, ${plural(points, "point")}`);
  }
  // The first new piece takes the place of any stump.
  let end = resume ? wholeLength(resume) : 0;
  let [hasSaved, hasWarned] = [false, false];
  const saving: Saving = {
    resume,
    journal: true,
    onSave({ work }) {
      file.writeFrom(end, work);
      [end, hasSaved] = [end + work.length, true];
    },
    onCheckpoint(work) {
      try {
        file.replace(work);
        end = work.length;
      } catch (error) {
        if (hasSaved && !hasWarned) warn(`The work is not compacted. ${(error as Error).message}`);
        hasWarned = true;
      }
    },
  };
  try {
    return await search(saving);
  } catch (error) {
    if (hasSaved) say(`${name} holds the work that was saved. Run the same command again to go on.`);
    throw error;
  } finally {
    file.release();
  }
}
