// Keys and addresses, as `vanity`, `keygen` and `combine` write them.
import { toCsv, toJson } from "../report/tables.js";
import type { Format } from "./out-file.js";

interface Key {
  address?: string | undefined;
  publicKey: string;
  privateKey?: string;
  partialKey?: string;
  wif?: string | undefined;
  nsec?: string | undefined;
}

/** A line of text is the address, or else the public key, and then each form of the key. */
export function keysAs(format: Format, keys: Key[]) {
  if (format === "json") return toJson(keys);
  if (format === "text") {
    const words = (key: Key) => [key.address ?? key.publicKey, key.privateKey ?? key.partialKey, key.wif ?? key.nsec];
    return keys.map((key) => `${words(key).filter(Boolean).join(" ")}\n`).join("");
  }
  // With 0x, a spreadsheet does not take digits for a number and round it.
  const hex = (digits: string | undefined) => digits && `0x${digits}`;
  const rows = keys.map((key) => [
    key.address,
    hex(key.publicKey),
    hex(key.privateKey),
    key.wif,
    key.nsec,
    key.partialKey,
  ]);
  const header = ["address", "publicKey", "privateKey", "wif", "nsec", "partialKey"];
  return toCsv([header, ...rows.map((row) => row.map((cell) => cell ?? ""))]);
}
