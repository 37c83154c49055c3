// The limits that hosts and workers agree on.

/** The most keys, results or elements of a job. */
export const MOST_ITEMS = 1000;
/** The most bytes of a worker's message, and of the JSON in it. */
export const MOST_BYTES = 512 << 10;
export const MOST_NOTE = 8 << 10;
/** A worker sends each collector at most this many messages a second. One that keeps up twice as many is a flood. */
export const PACE = 10;
export const MOST_NAME = 64;

/** Why a worker is dropped. */
export const FAULTS = {
  wrong: "sent wrong work",
  malformed: "sent a malformed message",
  oversized: "sent an oversized message",
  flood: "sent a flood",
};

export type Fault = keyof typeof FAULTS;
