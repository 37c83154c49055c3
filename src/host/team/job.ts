// What a host posts on the board. A worker takes all of it for untrusted data.
import type { VanityPattern } from "../index.js";
import { isRecord, type Note } from "./message.js";
import { MOST_ITEMS, MOST_NAME } from "./rules.js";

/** Keys in a range. Numbers are in hex. */
export interface KangarooTeamJob {
  kind: "kangaroo";
  publicKeys: string[];
  start: string;
  end: string;
  stride: string;
  distinguishedBits: number;
  collectors: number;
}

/** One partial key from each of `publicKeys`. With `each`, every prefix needs one. */
export interface VanityTeamJob {
  kind: "vanity";
  pattern: VanityPattern;
  publicKeys: string[];
  each: boolean;
}

/** The lowest of `count` nonces whose digest is below `target`. Numbers are in decimal. */
export interface MineTeamJob {
  kind: "mine";
  message: string[];
  target: string;
  firstNonce: string;
  count: string;
}

/** A job as it is posted. Later releases may add kinds. */
export type TeamJob = KangarooTeamJob | VanityTeamJob | MineTeamJob;

/** @internal What the host says every second. */
export interface News {
  job: string;
  /** It changes with every edition. */
  edition: number;
  /** The last message of the job's stream that the host has read. */
  seen: number;
  workers: number;
  rate: number;
  /** The steps a second that the points of a kangaroo job bear out, which no claim can raise. */
  shownRate: number;
  probability: number;
  fastest: { name: string; rate: number }[];
  /** The places of the keys, and of the prefixes, that need no more work. */
  closed: number[];
  closedPrefixes: number[];
}

type Check = (value: unknown) => boolean;

const matches = (form: RegExp) => (value: unknown) => typeof value === "string" && form.test(value);
const [isHex, isText] = [matches(/^[\da-f]{1,130}$/), matches(/^.{0,100}$/s)];
const isFlag: Check = (value) => typeof value === "boolean";
const listOf = (check: Check) => (value: unknown) =>
  Array.isArray(value) && value.length <= MOST_ITEMS && value.every((item) => check(item));
const optional = (check: Check) => (value: unknown) => value === undefined || check(value);
const wholeUpTo = (most: number) => (value: unknown) => isAmount(value) && Number.isInteger(value) && value <= most;
/** It has these fields, and no others. */
const shaped = (checks: Record<string, Check>) => (value: unknown) =>
  isRecord(value) &&
  Object.keys(value).every((name) => Object.hasOwn(checks, name)) &&
  Object.entries(checks).every(([name, check]) => check(value[name]));

/** @internal */
export const isDecimal = (value: unknown): value is string => matches(/^\d{1,20}$/)(value);
/** @internal */
export const isAmount = (value: unknown): value is number => typeof value === "number" && value >= 0 && value < 1e30;
/** @internal */
export const isName = (value: unknown): value is string => typeof value === "string" && value.length <= MOST_NAME;

const isPattern = shaped({
  kind: optional(isText),
  prefix: optional((value) => isText(value) || listOf(isText)(value)),
  network: optional(isText),
  nonce: optional(wholeUpTo(Number.MAX_SAFE_INTEGER)),
  suffix: optional(isText),
  ignoreCase: optional(isFlag),
  compressed: optional(isFlag),
  mask: optional(isText),
  target: optional(isText),
  leadingOnes: optional(wholeUpTo(64)),
  leadingZeros: optional(wholeUpTo(64)),
});

const JOBS = [
  shaped({
    kind: matches(/^kangaroo$/),
    publicKeys: listOf(isHex),
    start: isHex,
    end: isHex,
    stride: isHex,
    distinguishedBits: wholeUpTo(60),
    collectors: (value) => wholeUpTo(64)(value) && value !== 0,
  }),
  shaped({ kind: matches(/^vanity$/), pattern: isPattern, publicKeys: listOf(isHex), each: isFlag }),
  shaped({
    kind: matches(/^mine$/),
    message: listOf(isDecimal),
    target: isDecimal,
    firstNonce: isDecimal,
    count: isDecimal,
  }),
];

/** @internal Checks the form. The engine checks the values. */
export function isJob(value: unknown): value is TeamJob {
  return JOBS.some((check) => check(value));
}

const NEWS: Record<keyof News, Check> = {
  job: matches(/^[\da-f]{16}$/),
  edition: isAmount,
  seen: isAmount,
  workers: isAmount,
  rate: isAmount,
  shownRate: isAmount,
  probability: (value) => isAmount(value) && value <= 1,
  fastest: listOf(shaped({ name: isName, rate: isAmount })),
  closed: listOf(wholeUpTo(MOST_ITEMS)),
  closedPrefixes: listOf(wholeUpTo(MOST_ITEMS)),
};

/** @internal */
export function isNews(note: Note): note is Note & News {
  return Object.entries(NEWS).every(([name, check]) => check(note[name]));
}
