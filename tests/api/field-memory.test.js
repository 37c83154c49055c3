// This file fills the module's memory, so it has an instance to itself.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openEngine } from "../support/engine.js";
import { wasmExports } from "../support/instance.js";

test("uploads that fill the memory end in limit, and leave room for small calls", async () => {
  const engine = await openEngine({ backend: "cpu" });
  const f = engine.field("goldilocks");
  const { memory } = wasmExports();
  // The allocator never gets these pages, and has 128 MiB left.
  memory.grow(2 ** 16 - 2 ** 11 - memory.buffer.byteLength / 2 ** 16);
  const kept = [];
  for (const size of [2 ** 24, 2 ** 18, 2 ** 10]) {
    const fill = async () => {
      for (;;) kept.push(await f.upload(new Uint8Array(size)));
    };
    await assert.rejects(fill, { code: "limit", message: /dispose of some/ });
  }
  assert.ok(kept.length >= 4);
  assert.deepEqual(await f.mul([2n], [3n]), [6n]);
  assert.deepEqual(await kept[0].toArray({ end: 1 }), [0n]);
  assert.equal((await engine.tip5.hashVarlen([[1n]])).length, 1);

  kept[0].dispose();
  assert.equal((await f.upload(new Uint8Array(2 ** 23))).length, 2 ** 20);
});
