// The quick tier's look at the kernels. The full run tests each of these calls in depth instead.
import { test } from "node:test";
import { assertAnswers } from "../browsers/answers.js";
import { callEachJob } from "../browsers/calls.js";
import { openEngine } from "../support/engine.js";

for (const backend of ["cpu", "webgpu"]) {
  test(`one call of each job: ${backend}`, async () => {
    await assertAnswers(await callEachJob(await openEngine({ backend })));
  });
}
