// The merge tool's example: the work of two searches that were each stopped early.
import { JobController } from "fieldhop/worker";
import { engine } from "../../engine/client.js";
import { SOLVED } from "./puzzles.js";

const STOP_AT_PROBABILITY = 0.3;
const SECONDS = 2;
/** It keeps the files small enough for the snippet to hold them. */
const memory = 2 ** 22;

/** A range around the key that this device needs a few seconds for. */
async function exampleRange() {
  const { rate } = await engine.kangaroo.estimate({ bits: 56, memory });
  const bits = BigInt(Math.round(2 * Math.log2(rate * SECONDS)));
  const start = (BigInt(`0x${SOLVED.privateKey}`) >> bits) << bits;
  return { start, end: start + 2n ** bits - 1n };
}

/** The work of one stopped run, or nothing if the run was lucky and ended by itself. */
async function partialRun(range: { start: bigint; end: bigint }, signal: AbortSignal) {
  const enough = new JobController(signal);
  let work: Uint8Array | undefined;
  try {
    await engine.kangaroo.solve({
      publicKey: SOLVED.publicKey,
      ...range,
      memory,
      signal: enough.signal,
      onProgress: ({ probability }) => probability >= STOP_AT_PROBABILITY && enough.abort(),
      onCheckpoint: (latest) => (work = latest),
    });
    return undefined;
  } catch (error) {
    if (signal.aborted || !enough.signal.aborted) throw error;
    return work;
  }
}

export async function partialRuns(signal: AbortSignal) {
  const range = await exampleRange();
  const files: File[] = [];
  while (files.length < 2) {
    const work = await partialRun(range, signal);
    if (work) files.push(new File([work as BlobPart], `machine-${files.length + 1}.work`));
  }
  return files;
}
