import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

test("a search that runs out of memory gives limit and a last checkpoint, and the engine works on", () => {
  const script = fileURLToPath(new URL("../support/out-of-memory.js", import.meta.url));
  const output = execFileSync(process.execPath, ["--wasm-max-mem-pages=1536", script], { encoding: "utf8" });
  const { uploads, whileFull, points, kept, key } = JSON.parse(output);
  assert.deepEqual([...uploads, ...whileFull], Array(5).fill("limit"));
  assert.ok(kept[0] >= points && kept[1] === kept[0], output);
  assert.equal(key, "2345678");
});
