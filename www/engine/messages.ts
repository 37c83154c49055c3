// What the page and its worker say to each other.
import type { ErrorCode } from "fieldhop";

/** The way to a value in the worker. A string reads a property; an array calls with those arguments. */
export type Path = (string | unknown[])[];

/** An option that cannot cross to the worker, which puts a stand-in there. */
export interface StandIn {
  argument: number;
  option: string;
  kind: "callback" | "signal";
}

export type Request =
  { id: number; type: "call"; path: Path; args: unknown[]; standIns: StandIn[] } | { id: number; type: "abort" };

export type Reply =
  | { id: number; type: "callback"; option: string; args: unknown[] }
  | { id: number; type: "result"; value: unknown }
  | { id: number; type: "error"; message: string; code?: ErrorCode; argument?: string };
