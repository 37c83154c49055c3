// Keys as text, in both directions.
import type { CsidhPrivateKey } from "fieldhop/worker";
import { invalid, parseInteger, parseList } from "../../ui/parse.js";
import { literal } from "../../ui/snippet.js";

const WORDS = /[^\s,;[\]"'“”]+/g;

export function toHex(bytes: Uint8Array) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Bytes in hex, in one piece or spaced out. `wanted` says what to write instead. */
function parseBytes(text: string, length: number, argument: string, wanted: string) {
  const digits = (text.match(WORDS) ?? []).map((word) => word.replace(/^0x/i, "")).join("");
  const bad = /[^0-9a-f]/iu.exec(digits);
  if (bad) throw invalid(argument, `“${bad[0]}” is not a hex digit. ${wanted}`);
  if (digits.length !== 2 * length) throw invalid(argument, `This has ${digits.length} hex digits. ${wanted}`);
  return Uint8Array.from(digits.match(/../g) ?? [], (byte) => Number.parseInt(byte, 16));
}

export function parsePrivateKey(text: string, argument: string): CsidhPrivateKey {
  const words = text.match(WORDS) ?? [];
  const isList = words.length > 1 && words.some((word) => word.length === 1 || word.startsWith("-"));
  if (isList) return parseList(text, argument).map(Number);
  return parseBytes(text, 37, argument, "A private key is 74 hex digits, or a list of 74 exponents.");
}

export function parsePublicKey(text: string, argument: string) {
  return parseBytes(text, 64, argument, "A public key is 128 hex digits. For a plain A, choose “Coefficients”.");
}

export function parseCoefficient(text: string, argument: string) {
  return parseInteger((text.match(WORDS) ?? []).join(" "), argument);
}

/** The lines that hold something, without their `#` comments, and with their numbers. */
export function keyLines(text: string) {
  const lines = text.split(/\r\n?|\n/).map((line, at) => ({ text: line.replace(/#.*/, ""), number: at + 1 }));
  return lines.filter((line) => line.text.search(WORDS) >= 0);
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
