// Saved searches, in IndexedDB. What cannot be written stays in memory, and goes with the next write that works.
import type { SolveResult } from "fieldhop";
import { type DBSchema, type IDBPDatabase, type IDBPTransaction, openDB } from "idb";
import { isSameJob, type SearchJob } from "./job.js";

/** One without public keys is a table in the making. */
export interface SavedSearch extends SearchJob {
  id: string;
  operations: number;
  /** When it was last saved, in milliseconds since 1970. */
  updated: number;
  finished: boolean;
  /** At which it gave up on its keys, unless that was the default. */
  confidence?: number | undefined;
  /** Of a search that used a table. Its "not found" rests on the table, which is not saved with it. */
  results?: SolveResult[] | undefined;
  /** Of a table: what its form held. */
  order?: { memory: string; operations: string };
}

/** Pieces of points add up. A piece of the herd replaces the one before it, and the whole replaces everything. */
export interface Piece {
  kind: "points" | "herd" | "whole";
  work: Uint8Array;
}

// Visitors' browsers hold databases of this shape. To change it, raise VERSION and convert them in `upgrade`.
const VERSION = 1;
interface Schema extends DBSchema {
  searches: { key: string; value: SavedSearch };
  points: { key: number; value: { search: string; work: Uint8Array }; indexes: { search: string } };
  herds: { key: string; value: Uint8Array };
}
const STORES = ["searches", "points", "herds"] as const;

let connection: Promise<IDBPDatabase<Schema>> | undefined;
const unwritten = new Map<string, { search: SavedSearch; pieces: Piece[] }>();
const listeners = new Set<() => void>();
let turn: Promise<unknown> = Promise.resolve();

function database() {
  const forget = () => {
    connection = undefined;
  };
  connection ??= openDB<Schema>("fieldhop-kangaroo", VERSION, {
    upgrade(db) {
      db.createObjectStore("searches", { keyPath: "id" });
      db.createObjectStore("points", { autoIncrement: true }).createIndex("search", "search");
      db.createObjectStore("herds");
    },
    // A later release, in another tab, waits to convert the database.
    blocking: () => void connection?.then((db) => db.close()).then(forget),
    terminated: forget,
  });
  connection.catch(forget);
  return connection;
}

/** Runs one operation at a time, so that a piece is never both being written and being read. */
function inTurn<T>(operation: () => Promise<T>): Promise<T> {
  const result = turn.then(operation);
  turn = result.catch(() => {});
  return result;
}

const otherTabs = new BroadcastChannel("fieldhop-kangaroo");

function tellListeners() {
  for (const listener of listeners) listener();
}

otherTabs.addEventListener("message", tellListeners);

function changed() {
  tellListeners();
  otherTabs.postMessage("changed");
}

/** Hears of what any tab saves or discards. */
export function onSavedChange(listener: () => void) {
  listeners.add(listener);
}

export function hasUnwrittenWork() {
  return unwritten.size > 0;
}

/** The saved searches, latest first. */
export function listSearches() {
  return inTurn(async () => {
    const db = await database().catch(() => undefined);
    const stored = ((await db?.getAll("searches")) ?? []).filter(({ id }) => !unwritten.has(id));
    return [...stored, ...[...unwritten.values()].map(({ search }) => search)].sort((a, b) => b.updated - a.updated);
  });
}

/** The saved search for a job, or else a new one with no operations, which is not saved yet. */
export async function searchFor(job: SearchJob): Promise<SavedSearch> {
  const saved = (await listSearches()).find((search) => isSameJob(search, job));
  const labels = job.labels.some(Boolean) || !saved ? job.labels : saved.labels;
  const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
  return { id, operations: 0, updated: Date.now(), finished: false, ...saved, ...job, labels };
}

/** All the work of a search, as `resume` and `merge` take it. */
export function loadWork(id: string) {
  return inTurn(async () => {
    const pieces = unwritten.get(id)?.pieces ?? [];
    const db = pieces[0]?.kind === "whole" ? undefined : await database().catch(() => undefined);
    const stored = (await db?.getAllFromIndex("points", "search", id)) ?? [];
    const herd = pieces.some(({ kind }) => kind === "herd") ? undefined : await db?.get("herds", id);
    return [...stored, ...(herd ? [{ work: herd }] : []), ...pieces].map(({ work }) => work);
  });
}

/** Any one piece of a search's work. Each tells what the search is. */
export function loadPiece(id: string) {
  return inTurn(async () => {
    const db = await database().catch(() => undefined);
    const held = unwritten.get(id)?.pieces[0]?.work ?? (await db?.get("herds", id));
    return held ?? (await db?.getFromIndex("points", "search", id))?.work;
  });
}

type Writing = IDBPTransaction<Schema, typeof STORES, "readwrite">;

/** Makes changes that happen all together or not at all. */
async function write(changes: (transaction: Writing) => Promise<unknown>) {
  const transaction = (await database()).transaction(STORES, "readwrite");
  await Promise.all([transaction.done, changes(transaction)]);
}

async function deleteWork(transaction: Writing, id: string) {
  const points = transaction.objectStore("points");
  const keys = await points.index("search").getAllKeys(id);
  await Promise.all([transaction.objectStore("herds").delete(id), ...keys.map((key) => points.delete(key))]);
}

async function putPiece(transaction: Writing, search: SavedSearch, piece: Piece | undefined) {
  await transaction.objectStore("searches").put(search);
  if (piece?.kind === "whole") await deleteWork(transaction, search.id);
  if (piece?.kind === "herd") await transaction.objectStore("herds").put(piece.work, search.id);
  else if (piece) await transaction.objectStore("points").add({ search: search.id, work: piece.work });
}

function supersedes(piece: Piece | undefined, earlier: Piece) {
  return piece?.kind === "whole" || (piece?.kind === "herd" && earlier.kind === "herd");
}

/** Saves a search and a new piece of its work. It rejects if the browser refuses, but forgets nothing. */
export function saveSearch(state: SavedSearch, piece?: Piece) {
  const search = { ...state, updated: Date.now() };
  return inTurn(async () => {
    const earlier = unwritten.get(search.id)?.pieces ?? [];
    const pieces = earlier.filter((other) => !supersedes(piece, other)).concat(piece ?? []);
    unwritten.set(search.id, { search, pieces });
    // One at a time, so that a disk which stays full costs one piece a try, however many are waiting.
    do {
      await write((transaction) => putPiece(transaction, search, pieces[0]));
      pieces.shift();
    } while (pieces.length > 0);
    unwritten.delete(search.id);
  }).finally(changed);
}

export function discardSearch(id: string) {
  return inTurn(async () => {
    unwritten.delete(id);
    await write((transaction) =>
      Promise.all([transaction.objectStore("searches").delete(id), deleteWork(transaction, id)]),
    );
  }).finally(changed);
}

/** Runs `action` unless this search is running, here or in another tab. */
export async function exclusively<T>(id: string, action: () => Promise<T>): Promise<T> {
  // Pages on plain HTTP have no locks.
  if (!navigator.locks) return action();
  return navigator.locks.request(`fieldhop-kangaroo ${id}`, { ifAvailable: true }, (lock) => {
    if (!lock) throw new Error("This search is running, in this tab or another. Stop it first.");
    return action();
  });
}
