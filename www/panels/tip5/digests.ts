// Digests as the Tip5 tools read and show them.
import type { Tip5Digest } from "fieldhop/worker";
import { engine } from "../../engine/client.js";
import { parseRows } from "../../ui/parse.js";
import { copyable } from "../../ui/results.js";

/** Digests of five elements each, or else of 80 hex digits each. */
export function parseDigests(text: string, argument: string): (bigint[] | string)[] {
  const words = text.match(/[^\s,;[\]"'“”]+/g) ?? [];
  return /^(0x)?[0-9a-f]{80}$/i.test(words[0] ?? "") ? words : parseRows(text, argument);
}

export async function showDigest(label: string, digest: Tip5Digest) {
  return [copyable(label, digest.join(", ")), copyable(`${label} in hex`, await engine.tip5.toHex(digest))];
}

export function digestLines(digests: Tip5Digest[]) {
  return digests.map((digest) => digest.join(", "));
}
