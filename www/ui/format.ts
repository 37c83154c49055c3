export * from "../../src/host/report/format.js";

export function toHex(bytes: Uint8Array) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function messageOf(error: unknown) {
  return error instanceof Error ? error.message : String(error);
}
