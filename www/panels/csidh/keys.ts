// Keys as text, in both directions.
import type { CsidhPrivateKey } from "fieldhop/worker";
import { engine } from "../../engine/client.js";
import type { ListReader } from "../../ui/lists.js";
import { invalid, parseInteger } from "../../ui/parse.js";
import { literal } from "../../ui/snippet.js";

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

export function toHex(bytes: Uint8Array) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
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

/** Keys as JavaScript source. It needs `FROM_HEX` in front. */
export function keysLiteral(keys: (CsidhPrivateKey | bigint)[]) {
  const write = (key: CsidhPrivateKey | bigint) => {
    if (key instanceof Uint8Array) return `bytes("${toHex(key)}")`;
    return typeof key === "bigint" ? literal(key) : `[${key.join(", ")}]`;
  };
  const more = keys.length > 8 ? [`  // and ${keys.length - 8} more`] : [];
  return ["[", ...keys.slice(0, 8).map((key) => `  ${write(key)},`), ...more, "]"].join("\n");
}

export const FROM_HEX = "const bytes = (hex) => Uint8Array.from(hex.match(/../g), (byte) => parseInt(byte, 16));";
