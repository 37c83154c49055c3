export { toHex } from "../../src/host/hex.js";
export * from "../../src/host/report/format.js";

export function messageOf(error: unknown) {
  return error instanceof Error ? error.message : String(error);
}
