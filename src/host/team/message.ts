// The bytes of messages, and their signatures. docs/team-protocol.md has the layout.
import { toHex } from "../hex.js";

export const VERSION = 1;

const [KEY, SIGNATURE] = [65, 64];
const SIGNED = 1 + KEY + SIGNATURE;
const ECDSA = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

export type Note = Record<string, unknown>;

/** Records, each as a work file holds them. */
export interface Delivery {
  runs: Uint8Array;
  meetings: Uint8Array;
  points: Uint8Array;
}

export interface Message {
  note: Note;
  parts: Uint8Array[];
}

export const EMPTY = new Uint8Array();
const utf8 = (text: string) => new TextEncoder().encode(text);

export function concat(parts: readonly Uint8Array[]) {
  const whole = new Uint8Array(parts.reduce((sum, { length }) => sum + length, 0));
  parts.reduce((at, part) => {
    whole.set(part, at);
    return at + part.length;
  }, 0);
  return whole;
}

/** 128 bits of a hash, in hex. */
export async function idOf(content: Uint8Array | string): Promise<string> {
  const bytes = typeof content === "string" ? utf8(content) : content.slice();
  return toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes), 0, 16));
}

/** The version, and then the note and each part after its length. */
export function pack(note: object, ...parts: Uint8Array[]): Uint8Array {
  const sized = (part: Uint8Array) => [new Uint8Array(Uint32Array.of(part.length).buffer), part];
  return concat([Uint8Array.of(VERSION), ...[utf8(JSON.stringify(note)), ...parts].flatMap(sized)]);
}

/** Gives nothing for what is malformed or of another version. */
export function unpack(bytes: Uint8Array, mostNote = Infinity): Message | undefined {
  const [view, parts] = [new DataView(bytes.buffer, bytes.byteOffset, bytes.length), [] as Uint8Array[]];
  let at = 1;
  while (at + 4 <= bytes.length && parts.length < 4) {
    const end = at + 4 + view.getUint32(at, true);
    parts.push(bytes.subarray(at + 4, end));
    at = end;
  }
  const json = parts.shift();
  if (bytes[0] !== VERSION || at !== bytes.length || !json || json.length > mostNote) return undefined;
  try {
    const note: unknown = JSON.parse(new TextDecoder().decode(json));
    return isRecord(note) ? { note, parts } : undefined;
  } catch {
    return undefined;
  }
}

export function isRecord(value: unknown): value is Note {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function deliveryOf({ parts: [runs = EMPTY, meetings = EMPTY, points = EMPTY] }: Message): Delivery {
  return { runs, meetings, points };
}

/** A worker's key, which lasts for one job. Its hash is the worker's id. */
export async function createSigner() {
  const { privateKey, publicKey } = await crypto.subtle.generateKey(ECDSA, false, ["sign"]);
  const key = new Uint8Array(await crypto.subtle.exportKey("raw", publicKey));
  return {
    id: await idOf(key),
    /** The signature is also the message's id, which nobody else can therefore use first. */
    async seal(subject: string, packed: Uint8Array) {
      const signature = new Uint8Array(await crypto.subtle.sign(ECDSA, privateKey, concat([utf8(subject), packed])));
      return { id: toHex(signature), bytes: concat([Uint8Array.of(VERSION), key, signature, packed]) };
    },
  };
}

export type Signer = Awaited<ReturnType<typeof createSigner>>;

/** What was packed into a sealed message, whether or not its signature is true. */
export const contentOf = (sealed: Uint8Array) => sealed.subarray(SIGNED);

/** The public key in a message, if it is that of the worker `id`. */
export async function keyIn(sealed: Uint8Array, id: string): Promise<CryptoKey | undefined> {
  const key = new Uint8Array(sealed.subarray(1, 1 + KEY));
  if (sealed[0] !== VERSION || (await idOf(key)) !== id) return undefined;
  return crypto.subtle.importKey("raw", key, ECDSA, false, ["verify"]).catch(() => undefined);
}

export function isSignedBy(key: CryptoKey, subject: string, sealed: Uint8Array): Promise<boolean> {
  const signature = new Uint8Array(sealed.subarray(1 + KEY, SIGNED));
  return crypto.subtle.verify(ECDSA, key, signature, concat([utf8(subject), contentOf(sealed)])).catch(() => false);
}
