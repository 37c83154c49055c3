// The file that holds the private halves of a team's vanity search. docs/team-protocol.md has its layout.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import type { Engine } from "fieldhop";
import { toJson } from "../report/tables.js";
import { numbered, readStored } from "./disk.js";
import { Failure } from "./failure.js";
import { OwnedFile } from "./owned-file.js";
import { say } from "./terminal.js";

const FORMAT = "fieldhop-starting-keys";

export interface StartingKey {
  publicKey: string;
  privateKey: string;
  /** Once the team has found it. */
  partialKey?: string;
}

interface Saved {
  search: unknown;
  keys: StartingKey[];
}

function read(name: string): Saved {
  const saved = readStored<Saved>(name, FORMAT);
  const isKey = (key: StartingKey | null) => typeof key?.publicKey === "string" && typeof key.privateKey === "string";
  if (Array.isArray(saved?.keys) && saved.keys.every(isKey)) return saved as Saved;
  throw new Failure(`${name} is not a file of starting keys, or is damaged. Give --work another name.`);
}

/** The first name for this search that is free or whose search is unfinished. */
function defaultName(search: string) {
  const name = `fieldhop-${createHash("sha256").update(search).digest("hex").slice(0, 8)}.keys`;
  for (let number = 1; ; number++) {
    const path = numbered(name, number);
    if (!existsSync(path) || read(path).keys.some(({ partialKey }) => !partialKey)) return path;
  }
}

/** The keys are on the disk when this resolves. `search` tells one search from another. */
export async function startingKeys({ vanity }: Engine, given: string | undefined, search: { count: number }) {
  const name = given ?? defaultName(JSON.stringify(search));
  const file = await OwnedFile.open(name);
  const saved = file.size > 0 ? read(name) : undefined;
  if (saved && (JSON.stringify(saved.search) !== JSON.stringify(search) || saved.keys.length !== search.count)) {
    throw new Failure(`${name} is of another search, and a starting key serves only one. Give --work another name.`);
  }
  const keys: StartingKey[] = saved?.keys ?? Array.from({ length: search.count }, () => vanity.createKey());
  // The team would otherwise search for a key that nobody has.
  const isPair = ({ publicKey, privateKey }: StartingKey) =>
    /^[\da-f]{64}$/.test(privateKey) && vanity.derive({ kind: "p2pkh", privateKey }).publicKey === publicKey;
  if (!keys.every(isPair)) throw new Failure(`${name} is damaged: a private key is not that of its public key.`);
  const save = () => file.replace(toJson({ format: FORMAT, version: 1, search, keys }));
  if (!saved) save();
  say(`${saved ? "Going on with the starting keys in" : "The starting keys are saved in"} ${name}. Keep it secret.`);
  return { keys, save };
}
