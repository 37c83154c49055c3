// What a callback's throw, rejection or delay does to its call. Node's runner fails a test on an unhandled rejection.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { openEngine } from "../support/engine.js";

const engine = await openEngine({ backend: "cpu" });
const G = "0279be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798";
const reason = new Error("The disk is full.");
const isReason = (thrown) => thrown === reason;

const FAILING = {
  throws: () => {
    throw reason;
  },
  rejects: () => Promise.reject(reason),
  "rejects later": () => sleep(30).then(() => Promise.reject(reason)),
};

for (const [fails, callback] of Object.entries(FAILING)) {
  test(`a callback that ${fails} stops an endless call`, async () => {
    await assert.rejects(engine.vanity.search({ prefix: "bc1qqqqqqqqqq", onProgress: callback }), isReason);
    await assert.rejects(engine.tip5.mine({ message: [], target: 1n, onProgress: callback }), isReason);
    await assert.rejects(engine.kangaroo.solve({ publicKey: G, bits: 90, onProgress: callback }), isReason);
  });

  test(`a callback that ${fails} as its job ends still fails the call`, async () => {
    await assert.rejects(engine.vanity.search({ prefix: "0xa", onResult: callback }), isReason);
    const middle = { publicKeys: [G], start: 0n, end: 2n };
    await assert.rejects(engine.kangaroo.solveAll({ ...middle, onResult: callback }), isReason);
  });

  test(`a checkpoint that ${fails} during close() is what the call rejects with`, async () => {
    const other = await openEngine({ backend: "cpu" });
    const onProgress = ({ operations }) => operations > 0 && other.close();
    await assert.rejects(
      other.kangaroo.solve({ publicKey: G, bits: 90, onProgress, onCheckpoint: callback }),
      isReason,
    );
  });
}

test("a call settles after the promises of its callbacks", async () => {
  let isSaved = false;
  const onResult = async () => {
    await sleep(100);
    isSaved = true;
  };
  await engine.vanity.search({ prefix: "0xa", onResult });
  assert.ok(isSaved);
});

test("a callback that outlasts the wait does not hang its call, and its failure is logged", async (t) => {
  const logged = t.mock.method(console, "error", () => {});
  let fail;
  const onResult = () =>
    new Promise((_, reject) => {
      fail = reject;
    });
  assert.match((await engine.vanity.search({ prefix: "0xa", onResult })).address, /^0xa/i);
  fail(reason);
  await sleep(0);
  assert.equal(logged.mock.calls[0].arguments.at(-1), reason);
});
