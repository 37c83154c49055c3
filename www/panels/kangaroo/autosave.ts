// Saves a running search as it goes, and says so when it cannot.
import { fill, h, notice } from "../../ui/dom.js";
import { messageOf } from "../../ui/format.js";
import { askBeforeLeaving } from "../../ui/guard.js";
import { discardSearch, hasUnwrittenWork, type Piece, type SavedSearch, saveSearch } from "./store.js";

/** A search that ends sooner than this is not worth its place in the list. */
const KEEP_AFTER_SECONDS = 60;
const HOLD_SECONDS = 0.9;

askBeforeLeaving(hasUnwrittenWork);

let askedToPersist = false;

/** Browsers clear a site's storage when space runs short, unless it has asked them not to. Some ask the visitor. */
export function protectLongWork(seconds: number) {
  if (askedToPersist || seconds < KEEP_AFTER_SECONDS) return;
  askedToPersist = true;
  navigator.storage?.persist().catch(() => {});
}

export function saveWarning(error: unknown) {
  const full = error instanceof DOMException && error.name === "QuotaExceededError";
  return notice(
    "warning",
    h("strong", {}, full ? "The disk is full. " : `This browser will not save the work: ${messageOf(error)} `),
    "The search goes on, with its work in memory. Export it before you close this tab.",
  );
}

export function autosave() {
  const element = h("div", { role: "alert" });

  async function save(search: SavedSearch, piece?: Piece) {
    try {
      await saveSearch(search, piece);
      fill(element);
    } catch (error) {
      if (!element.firstChild) fill(element, saveWarning(error));
    }
  }

  /**
   * Runs `job`, and saves its pieces under `search`, whose `operations` it keeps up. A long one keeps its work, and so
   * its answer, for a visitor who was away when it ended.
   */
  async function during<T>(search: SavedSearch, job: (onSave: (piece: Piece) => void) => Promise<T>) {
    const [from, resumed] = [performance.now(), search.operations];
    const seconds = () => (performance.now() - from) / 1000;
    // The last piece of a search that is over at once would only flash up in the list.
    const held: Piece[] = [];
    const flush = () => Promise.all(held.splice(0).map((piece) => save(search, piece)));
    const timer = setTimeout(flush, 1000 * HOLD_SECONDS);
    const result = await job((piece) => {
      held.push(piece);
      if (seconds() >= HOLD_SECONDS) void flush();
    })
      .finally(() => clearTimeout(timer))
      .catch(async (error: unknown) => {
        await flush();
        throw error;
      });
    if (search.finished && search.operations === resumed) held.length = 0;
    if (search.finished || (seconds() * search.operations) / (search.operations - resumed) >= KEEP_AFTER_SECONDS) {
      await flush();
      await save({ ...search, finished: true });
    } else {
      await discardSearch(search.id).catch(() => {});
      fill(element);
    }
    return result;
  }

  return { element, during };
}
