// Keys, salts and addresses, as `vanity` and `combine` write them.
import { toCsv, toJson } from "../report/tables.js";
import { numbered } from "./disk.js";
import { Failure } from "./failure.js";
import { claim, type Format, OutFile } from "./out-file.js";
import type { OwnedFile } from "./owned-file.js";
import { say } from "./terminal.js";

/** Each holds one key, and is locked before the search begins. */
const MOST_KEYPAIR_FILES = 100;

type Field = "address" | "publicKey" | "privateKey" | "partialKey" | "wif" | "nsec";
type NewerField = "salt" | "deployer" | "account" | "secretKey" | "keypairFile";

export type Key = { [name in Field | NewerField]?: string | undefined } & {
  kind: string;
  nonce?: number | bigint;
  score?: number;
};

function columnsOf({ kind, partialKey, score }: Key): (keyof Key)[] {
  const own: Record<string, (keyof Key)[]> = {
    create: ["address", "publicKey", "privateKey", "account", "nonce"],
    create2: ["address", "salt", "deployer"],
    create3: ["address", "salt", "deployer"],
    solana: ["address", "publicKey", "privateKey", "secretKey"],
  };
  const columns = (!partialKey && own[kind]) || ["address", "publicKey", "privateKey", "wif", "nsec", "partialKey"];
  return score === undefined ? columns : [...columns, "score"];
}

/** A line of text is the address, or else the public key, then the key or the salt, and then what else it takes. */
export function keysAs(format: Format, keys: Key[]) {
  if (format === "json") return toJson(keys);
  if (format === "text") {
    const words = (key: Key) => [
      key.address ?? key.publicKey,
      key.privateKey ?? key.partialKey ?? key.salt,
      key.wif ?? key.nsec ?? key.secretKey ?? key.account,
    ];
    return keys.map((key) => `${words(key).filter(Boolean).join(" ")}\n`).join("");
  }
  const columns = columnsOf(keys[0] ?? { kind: "" });
  // With 0x, a spreadsheet does not take digits for a number and round it.
  const cell = (key: Key, name: keyof Key) =>
    key[name] === undefined ? "" : `${name === "publicKey" || name === "privateKey" ? "0x" : ""}${key[name]}`;
  return toCsv([columns, ...keys.map((key) => columns.map((name) => cell(key, name)))]);
}

interface Haul {
  kind: string;
  count: number;
  isJson: boolean | undefined;
  isResumed: boolean;
}

/** `--out`. What it gives writes a result to the disk, in the place of the last if that was only the best so far. */
export async function keyWriter(name: string, { kind, count, isJson, isResumed }: Haul): Promise<(key: Key) => void> {
  if (kind !== "solana" || !/\.json$/i.test(name)) {
    const out = new OutFile(await claim(name, isResumed), isJson);
    return (key) => out[key.score === undefined ? "add" : "finish"](keysAs(out.format, [key]));
  }
  if (count > MOST_KEYPAIR_FILES) {
    throw new Failure(
      `--out makes at most ${MOST_KEYPAIR_FILES} keypair files. Give a name that ends in .csv or .txt.`,
    );
  }
  const files: OwnedFile[] = [];
  while (files.length < count) files.push(await claim(numbered(name, files.length + 1)));
  return ({ address, keypairFile = "" }) => {
    const file = files.shift();
    file?.replace(keypairFile);
    say(`${address} is saved as the keypair file ${file?.name}.`);
  };
}
