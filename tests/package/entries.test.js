// The entries side by side, each on its own module.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as whole from "../../pkg/index.js";
import * as keys from "../../pkg/keys.js";
import * as zk from "../../pkg/zk.js";

const JOBS = ["kangaroo", "vanity", "field", "stark", "tip5", "csidh"];
const [all, small, other] = await Promise.all([whole, zk, keys].map(({ open }) => open({ backend: "cpu" })));

test("each has its own jobs and no other", () => {
  const jobsOf = (engine) => JOBS.filter((job) => job in engine);
  assert.deepEqual([all, small, other].map(jobsOf), [JOBS, ["field", "stark", "tip5"], ["kangaroo", "vanity"]]);
});

test("they give the same answers as the whole", async () => {
  assert.deepEqual(await small.stark.poseidon([[1n, 2n]]), await all.stark.poseidon([[1n, 2n]]));
  const key = { kind: "p2tr", privateKey: "26eede" };
  assert.deepEqual(other.vanity.derive(key), all.vanity.derive(key));
});

test("each spreads its searches over workers", async () => {
  const [miner, seeker] = await Promise.all([zk, keys].map(({ open }) => open({ backend: "cpu", threads: 2 })));
  const mining = { message: [1n], target: 2n ** 50n };
  assert.deepEqual(await miner.tip5.mine(mining), await all.tip5.mine(mining));
  assert.match((await seeker.vanity.search({ prefix: "bc1qcats" })).address, /^bc1qcats/);
});

test("they share one class of error, and no vector", async () => {
  assert.throws(() => other.kangaroo.range({}), whole.FieldhopError);
  const vector = await all.field("goldilocks").upload([1n]);
  await assert.rejects(small.field("goldilocks").neg(vector), keys.FieldhopError);
});

test("one refuses the module of another", async () => {
  const wasm = new URL("../../pkg/fieldhop_zk_bg.wasm", import.meta.url);
  await assert.rejects(keys.open({ backend: "cpu", wasm }), { code: "invalid-input", argument: "wasm" });
  (await zk.open({ backend: "cpu", wasm })).close();
});
