// Digests as the Tip5 tools read and show them.
import type { Tip5Digest } from "fieldhop/worker";
import { engine } from "../../engine/client.js";
import { type ListReader, rowsOf } from "../../ui/lists.js";
import { copyable, listing } from "../../ui/results.js";

/** Digests of five elements each, or else of 80 hex digits each. */
export const DIGESTS: ListReader<bigint[] | string> = {
  noun: "digest",
  async parse(text, options) {
    const words = await engine.lists.words(text, { ...options, column: "digest" });
    return words.values.some((word) => /^(0x)?[0-9a-f]{80}$/i.test(word)) ? words : engine.lists.rows(text, options);
  },
};

export const MESSAGES = rowsOf("message");

export async function showDigest(label: string, digest: Tip5Digest) {
  return [copyable(label, digest.join(", ")), copyable(`${label} in hex`, await engine.tip5.toHex(digest))];
}

export function digestListing(label: string, digests: Tip5Digest[], fileName: string) {
  return listing(label, digests, fileName, (digest) => digest.join(", "));
}
