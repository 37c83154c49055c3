// What the two threads say to each other.
import type { ErrorCode } from "../errors.js";
import type { Slot } from "./parcel.js";

/** The handle of the module, whose `open` makes the engine. A call's result has the call's number as its handle. */
export const MODULE = 0;
/** The result of the first call. */
export const ENGINE = 1;

/** What the worker puts where an argument held something that cannot be copied. */
export type ArgumentStandIn =
  | { kind: "handle"; handle: number }
  | { kind: "callback"; index: number }
  | { kind: "signal"; paused: boolean }
  | { kind: "url"; href: string }
  | { kind: "detached"; type: string }
  | { kind: "unusable" };

/** An object that stays in the worker. */
export interface Description {
  handle: number;
  properties: Record<string, unknown>;
  methods: string[];
}

export interface CallRequest {
  type: "call";
  call: number;
  target: number;
  method: string;
  args: unknown[];
  slots: Slot<ArgumentStandIn>[];
}

/** What the caller's signal asks of a running call. */
export type Order = "abort" | "pause" | "resume";

export type Request = CallRequest | { type: Order; call: number } | { type: "release"; handle: number };

export interface Failure {
  message: string;
  code?: ErrorCode;
  argument?: string | undefined;
}

export type Reply =
  /** The worker holds this Web Lock for as long as it lives. */
  | { type: "alive"; lock: string }
  | { type: "callback"; call: number; index: number; values: unknown[]; slots: Slot<Description>[] }
  | { type: "result"; call: number; values: unknown[]; slots: Slot<Description>[] }
  | { type: "failure"; call: number; failure: Failure };
