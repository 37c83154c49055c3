// Whether a search uses the solver's table, and what it then takes.
import { FieldhopError, type KangarooEstimate, type KangarooTuning } from "fieldhop/worker";
import { engine, type Watch } from "../../engine/client.js";
import { rangeOf } from "./job.js";
import { loadPiece, type SavedSearch } from "./store.js";
import { tableSlot } from "./table-slot.js";

interface SearchPlan {
  plan: KangarooEstimate;
  table?: Uint8Array;
  /** Says whether a loaded table is used, and why not. */
  tableNote?: string;
}

function unlessTooNarrow(error: unknown) {
  if (error instanceof FieldhopError && error.argument === "table") return undefined;
  throw error;
}

export async function planSearch(search: SavedSearch, tuning: KangarooTuning, watch: Watch): Promise<SearchPlan> {
  const options = { ...rangeOf(search), keys: Math.max(1, search.publicKeys.length), ...tuning, ...watch };
  const [loaded, plan] = [tableSlot.read(), await engine.kangaroo.estimate(options)];
  if (!loaded) return { plan };
  const without = (why: string) => ({ plan, tableNote: `Not used: ${why}.` });

  // A table sets the walk, so saved work can go on only as it began.
  const piece = await loadPiece(search.id);
  const begun = piece && (await engine.kangaroo.inspect(piece).catch(() => undefined));
  if (begun && begun.tableBits !== loaded.bits) return without("the saved search was begun without it");
  const aided = await engine.kangaroo.estimate({ ...options, table: loaded.bytes }).catch(unlessTooNarrow);
  if (!aided) return without("this range is too wide for it");
  if (!begun && aided.operations >= plan.operations) return without("this search is as short without it");
  return { plan: aided, table: loaded.bytes, tableNote: "Used" };
}

export async function tableFor(search: SavedSearch, tuning: KangarooTuning, watch: Watch) {
  return tableSlot.read() && (await planSearch(search, tuning, watch)).table;
}
