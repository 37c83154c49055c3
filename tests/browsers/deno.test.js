// Deno's WebGPU, and then other compilers on every shader that Deno was given.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { findSwiftShader } from "../../scripts/lib/chrome.js";
import { HOT, registers, translate, writeShaders } from "../../scripts/lib/shaders.js";
import { root } from "../../scripts/lib/shell.js";
import { denoScript } from "../../scripts/lib/test-tools.js";
import { execute } from "../support/project.js";
import { assertPlatform } from "./answers.js";

const compiled = {};

for (const limbs of ["float", "integer"]) {
  test(`every job in Deno, on ${limbs} limbs`, async () => {
    const code = `import { tryPlatform } from "./tests/browsers/calls.js";
      console.log(JSON.stringify(await tryPlatform("${limbs}")));`;
    // Firefox has lavapipe, and SwiftShader compiles in half the time.
    const env = { VK_DRIVER_FILES: findSwiftShader(), NODEVICE_SELECT: "1", DENO_NO_UPDATE_CHECK: "1" };
    const args = [denoScript(), "eval", "--unstable-webgpu", "--no-config", "--no-lock", code];
    const report = JSON.parse(await execute(root, process.execPath, args, env, 900_000));
    await assertPlatform(report);
    compiled[limbs] = report.shaders;
  });
}

test("naga writes every production shader as MSL and as HLSL", () => {
  const shaders = [...compiled.float, ...compiled.integer];
  const plain = (text) => text.replace(/\/\/.*|\s/g, "");
  const all = shaders.map(({ code }) => plain(code));
  for (const name of readdirSync(join(root, "shaders"), { recursive: true }).filter((name) => name.endsWith(".wgsl"))) {
    const entries = readFileSync(join(root, "shaders", name), "utf8").match(/@compute[^{]+\{\s*.+/g) ?? [];
    for (const entry of entries)
      assert.ok(
        all.some((code) => code.includes(plain(entry))),
        `${name} was not compiled`,
      );
  }

  const files = writeShaders("all", shaders);
  translate(files);
  for (const file of files) {
    assert.match(readFileSync(`${file}.metal`, "utf8"), /\bkernel void \w+\(/, file);
    assert.match(readFileSync(`${file}.hlsl`, "utf8"), /\[numthreads\(\d+/, file);
  }
});

if (process.platform === "linux") {
  test("RADV compiles the kangaroo, vanity and NTT kernels for RDNA 2 and 3 without spills", () => {
    const kept = /kangaroo walk|vanity sweep, (X|KeyHash|Keccak|Taproot|Salt|Seed) Added|stark252 NTT/;
    const rows = registers(writeShaders("float", compiled.float).filter((file) => HOT.test(file) && kept.test(file)));
    console.table(rows);
    for (const name of ["kangaroo walk, 256 threads", "Salt", "Seed", "KeyHash", "NTT"])
      assert.ok(rows.some(({ kernel }) => kernel.includes(name)));
    // These need more registers than Mesa 22.3 gives any kernel on RDNA 3. The roomy walk races with one that fits.
    for (const row of rows.filter(
      ({ kernel, card }) => card === "RDNA 2" || !/Keccak|Taproot|Seed|roomy/.test(kernel),
    )) {
      assert.ok(row.vector > 0, row.kernel);
      assert.deepEqual([row["vector spills"], row["scalar spills"]], [0, 0], `${row.kernel} on ${row.card}`);
    }
  });
}
