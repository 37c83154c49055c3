// Keys as text, in both directions.
import type { CsidhPrivateKey } from "fieldhop/worker";
import { engine } from "../../engine/client.js";
import { hexBytes } from "../../ui/code.js";
import type { ListReader } from "../../ui/lists.js";
import { invalid, parseInteger } from "../../ui/parse.js";

/** One key a line, each as its words. */
export function keyLines(column: string, secret: boolean): ListReader<string[]> {
  return {
    noun: "key",
    secret,
    async parse(text, options) {
      const words = await engine.lists.words(text, { ...options, column });
      const rows = new Map(words.lines.map((line) => [line, [] as string[]]));
      for (const [at, word] of words.values.entries()) rows.get(words.lines[at] ?? 0)?.push(word);
      return { ...words, values: [...rows.values()], lines: [...rows.keys()] };
    },
  };
}

/** Bytes in hex, in one piece or spaced out. `wanted` says what to write instead. */
function parseBytes(words: string[], length: number, argument: string, wanted: string) {
  const digits = words.map((word) => word.replace(/^0x/i, "")).join("");
  const bad = /[^0-9a-f]/iu.exec(digits);
  if (bad) throw invalid(argument, `“${bad[0]}” is not a hex digit. ${wanted}`);
  if (digits.length !== 2 * length) throw invalid(argument, `This has ${digits.length} hex digits. ${wanted}`);
  return Uint8Array.from(digits.match(/../g) ?? [], (byte) => Number.parseInt(byte, 16));
}

export function parsePrivateKey(words: string[], argument: string): CsidhPrivateKey {
  const isList = words.length > 1 && words.some((word) => word.length === 1 || word.startsWith("-"));
  if (isList) return words.map((word) => Number(parseInteger(word, argument)));
  return parseBytes(words, 37, argument, "A private key is 74 hex digits, or a list of 74 exponents.");
}

export function parsePublicKey(words: string[], argument: string) {
  return parseBytes(words, 64, argument, "A public key is 128 hex digits. For a plain A, choose “Coefficients”.");
}

export function parseCoefficient(words: string[], argument: string) {
  return parseInteger(words.join(" "), argument);
}

/** A key for a snippet, which needs `FROM_HEX` in front. */
export function keyCode(key: CsidhPrivateKey | bigint) {
  return key instanceof Uint8Array ? hexBytes(key) : key;
}

/** Names a result's private keys without showing them. */
export function briefKeys() {
  return "as typed";
}

export const TO_HEX = 'const hex = (key) => Array.from(key, (byte) => byte.toString(16).padStart(2, "0")).join("");';
