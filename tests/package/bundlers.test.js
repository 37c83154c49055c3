// Each entry of the packed package through each bundler, run in a browser.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { poseidonHash } from "@scure/starknet";
import * as esbuild from "esbuild";
import * as vite from "vite";
import webpack from "webpack";
import { filesUnder } from "../../scripts/lib/stamp.js";
import { outputOf, servedOutput } from "../support/example-page.js";
import { createProject, linkPackage, node, pack } from "../support/project.js";

const project = await createProject(await pack());
const HASH = String(poseidonHash(1n, 2n));
const PAGE = '<!doctype html><output></output><script type="module" src="./main.js"></script>';

/** Each entry's module, as the package exports it and as it is stored. */
const MODULES = {
  fieldhop: ["fieldhop.wasm", "fieldhop_bg.wasm"],
  "fieldhop/worker": ["fieldhop.wasm", "fieldhop_bg.wasm"],
  "fieldhop/zk": ["zk.wasm", "fieldhop_zk_bg.wasm"],
};

let folders = 0;

/** A folder whose page opens `entry`, and then shows what `expression` gives. */
function program(entry, { head = "", options = "{}", expression = "engine.stark.poseidon([[1n, 2n]])" } = {}) {
  const folder = join(project, `program-${++folders}`);
  mkdirSync(join(folder, "dist"), { recursive: true });
  for (const page of ["index.html", "dist/index.html"]) writeFileSync(join(folder, page), PAGE);
  writeFileSync(
    join(folder, "main.js"),
    `import { open } from "${entry}"; ${head}
     open(${options}).then((engine) => ${expression}).catch((error) => error.code + ": " + error.message)
       .then((result) => { document.querySelector("output").textContent = result; });`,
  );
  return folder;
}

/** Each builds a program for an entry into its `dist/`, and gives its folder. */
const BUNDLERS = {
  async Vite(entry) {
    const root = program(entry);
    await vite.build({ root, base: "/app/", configFile: false, logLevel: "warn" });
    return root;
  },
  async webpack(entry) {
    const context = program(entry);
    const output = { path: join(context, "dist") };
    const settings = { mode: "production", optimization: { minimize: false }, performance: false };
    const stats = await promisify(webpack)({ ...settings, context, entry: "./main.js", output });
    assert.ok(!stats.hasErrors() && !stats.hasWarnings(), stats.toString("errors-warnings"));
    return context;
  },
  async esbuild(entry) {
    const inWorker = entry === "fieldhop/worker";
    const folder = program(entry, {
      head: `import wasm from "fieldhop/${MODULES[entry][0]}";`,
      options: inWorker ? '{ wasm, workerUrl: "engine.js" }' : "{ wasm }",
    });
    const entryPoints = { main: "main.js", ...(inWorker && { engine: "fieldhop/worker/script" }) };
    const settings = { bundle: true, format: "esm", outdir: "dist", loader: { ".wasm": "file" } };
    assert.deepEqual((await esbuild.build({ ...settings, absWorkingDir: folder, entryPoints })).warnings, []);
    return folder;
  },
};

for (const [bundler, build] of Object.entries(BUNDLERS)) {
  for (const [entry, [, stored]] of Object.entries(MODULES)) {
    test(`${bundler} builds ${entry}, with its own WASM and no other`, async (t) => {
      const dist = join(await build(entry), "dist");
      assert.equal(await servedOutput(t, dist, "/app/"), HASH);
      const own = readFileSync(join(project, "node_modules", "fieldhop", "pkg", stored));
      const carried = filesUnder(dist).filter((file) => file.endsWith(".wasm"));
      assert.deepEqual(
        carried.map((file) => readFileSync(file).equals(own)),
        [true],
        String(carried),
      );
      for (const file of filesUnder(dist)) assert.ok(!readFileSync(file).includes(project), `${file} names its source`);
    });
  }
}

test("Vite's dev server runs fieldhop/worker", async (t) => {
  const settings = { configFile: false, logLevel: "warn", server: { host: "127.0.0.1", port: 0 } };
  const server = await vite.createServer({ ...settings, root: program("fieldhop/worker") });
  t.after(() => server.close());
  await server.listen();
  assert.equal(await outputOf(server.resolvedUrls.local[0]), HASH);
});

test("the esbuild example solves a key", async (t) => {
  linkPackage(project, "esbuild");
  await node(join(project, "esbuild"), "build.mjs");
  assert.equal(await servedOutput(t, join(project, "esbuild")), "cpu b862a62e");
});

/** What a program that imports the worker's entry with no bundler shows. */
function unbundledOutput(t, settings) {
  program("../node_modules/fieldhop/pkg/worker.js", settings);
  return servedOutput(t, project, "/", `program-${folders}/`);
}

test("in a browser, a worker whose script is missing says what to do", async (t) => {
  assert.match(await unbundledOutput(t, { options: '{ workerUrl: "none.js" }' }), /^closed: .*did not load.*workerUrl/);
});

test("in a browser, a worker that is killed rejects its calls", async (t) => {
  const head =
    "let worker; window.Worker = class extends Worker { constructor(...a) { super(...a); worker = this; } };";
  const expression =
    "engine.tip5.mine({ message: [], target: 0n, own: document, onProgress: () => worker.terminate() })";
  assert.match(await unbundledOutput(t, { head, expression }), /^closed: .*stopped from outside/);
});
