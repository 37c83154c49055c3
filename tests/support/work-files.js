// Reads and forges kangaroo work files by the layout in docs/work-files.md, and gathers what a call saves.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import { secp256k1 } from "@noble/curves/secp256k1.js";

export const publicKeyOf = (key) => secp256k1.Point.BASE.multiply(key).toHex();
export const fixture = (name) => readFileSync(new URL(`../fixtures/${name}.bin`, import.meta.url));

const [BITS, COUNTS, HEADER] = [120, 124, 144];
const SECTIONS = ["keys", "runs", "meetings", "walkers", "points"];

/** A copy of a file's header, and of each record of each section. */
export function parse(file) {
  const bytes = Buffer.from(file);
  const position = 3 + (bytes[BITS] >> 3);
  const sizes = [33, 24, 2 * position, position, 7 + position];
  const parts = { header: bytes.subarray(0, HEADER) };
  let at = HEADER;
  const next = (size) => {
    at += size;
    return bytes.subarray(at - size, at);
  };
  SECTIONS.forEach((name, index) => {
    parts[name] = Array.from({ length: bytes.readUInt32LE(COUNTS + 4 * index) }, () => next(sizes[index]));
  });
  return parts;
}

/** `file` after `change` has altered its parts, with its counts, length and checksums made right. */
export function forged(file, change) {
  const parts = parse(file);
  change(parts);
  const bytes = Buffer.concat([parts.header, ...SECTIONS.flatMap((name) => parts[name]), Buffer.alloc(4)]);
  for (const [index, name] of SECTIONS.entries()) bytes.writeUInt32LE(parts[name].length, COUNTS + 4 * index);
  bytes.writeBigUInt64LE(BigInt(bytes.length), 8);
  for (const end of [20, bytes.length - 4]) bytes.writeUInt32LE(crc32(bytes.subarray(0, end)), end);
  return bytes;
}

/** Changes the distance of every `nth` point. */
export function misplaced(file, nth = 1) {
  return forged(file, ({ points }) => {
    for (let at = 0; at < points.length; at += nth) points[at][9] ^= 2;
  });
}

export function runRecord(id, operations, openTrails) {
  const record = Buffer.alloc(24);
  record.writeBigUInt64LE(BigInt(id));
  record.writeDoubleLE(operations, 8);
  record.writeDoubleLE(openTrails, 16);
  return record;
}

/** Options that keep the last checkpoint in `saved.work`, and every piece in `saved.pieces`. */
export function saving(saved) {
  saved.pieces = [];
  return { onCheckpoint: (work) => Object.assign(saved, { work }), onSave: (piece) => saved.pieces.push(piece.work) };
}

/** Runs `call` until `enough(progress)`, and gives what it saved. */
export async function stopped(call, enough) {
  const [stop, saved] = [new AbortController(), {}];
  const onProgress = (progress) => enough(progress) && stop.abort();
  await assert.rejects(call({ ...saving(saved), signal: stop.signal, onProgress }), { name: "AbortError" });
  return saved;
}
