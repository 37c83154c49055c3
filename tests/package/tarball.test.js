// The package as `npm pack` makes it, installed outside the checkout and used in every way that it promises.
import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import * as esbuild from "esbuild";
import { build, createServer } from "vite";
import { root } from "../../scripts/lib/shell.js";
import { filesUnder } from "../../scripts/lib/stamp.js";
import { outputOf, servedOutput } from "../support/example-page.js";
import { createProject, execute, linkPackage, node, pack } from "../support/project.js";

const PUZZLE_32 = "b862a62e";
/** Left to themselves, the examples would pass over SwiftShader. */
const ON_WEBGPU = "?backend=webgpu";

const tarball = await pack();
const [project, withoutWebGpu] = [await createProject(tarball), await createProject(tarball)];
linkPackage(project, "webgpu");
const shipped = filesUnder(join(project, "node_modules", "fieldhop", "pkg"));

/** Runs one of the checkout's tools in the project. If it fails, so does the test, with all that it printed. */
function runTool(name, ...args) {
  return node(withoutWebGpu, join(root, "node_modules", name), ...args).catch((error) =>
    assert.fail(error.stdout + error.stderr),
  );
}

for (const [limit, ...imports] of [
  [800_000, "fieldhop", "fieldhop/worker", "fieldhop/worker/script", "fieldhop/fieldhop.wasm"],
  [400_000, "fieldhop/zk", "fieldhop/zk.wasm"],
  [400_000, "fieldhop/keys", "fieldhop/keys.wasm"],
]) {
  test(`the WASM and JavaScript of ${imports[0]} are at most ${limit / 1000} kB gzipped`, async (t) => {
    // The bundler only lists the files that the imports reach. They count as they are shipped.
    const settings = { bundle: true, format: "esm", outdir: "none", write: false, loader: { ".wasm": "file" } };
    const contents = imports.map((name, at) => `export * as import${at} from "${name}";`).join("");
    const stdin = { contents, resolveDir: project };
    const { metafile } = await esbuild.build({ ...settings, stdin, absWorkingDir: project, metafile: true });
    const files = Object.keys(metafile.inputs).filter((file) => file !== "<stdin>");
    assert.equal(files.filter((file) => file.endsWith(".wasm")).length, 1);
    assert.deepEqual(
      files.filter((file) => file.includes("team")),
      [],
    );
    const size = files.reduce((sum, file) => sum + gzipSync(readFileSync(join(project, file))).length, 0);
    t.diagnostic(`${size} bytes`);
    assert.ok(size <= limit, `${size} bytes`);
  });
}

test("the types compile in a strict project, and hold no `any`", async () => {
  const declarations = shipped.filter((file) => file.endsWith(".d.ts"));
  assert.ok(declarations.length > 0);
  for (const file of declarations) {
    assert.doesNotMatch(readFileSync(file, "utf8").replace(/\/\*[\s\S]*?\*\/|\/\/.*/g, ""), /\bany\b/, file);
  }
  cpSync(join(root, "tests", "package", "types"), withoutWebGpu, { recursive: true });
  const options = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "--skipLibCheck", "false"];
  assert.equal(await runTool("typescript/bin/tsc", ...options, "released.ts", "everyday.ts"), "");
});

test("publint and attw find nothing wrong", async () => {
  assert.match(await runTool(".bin/publint", "run", tarball, "--strict", "--level", "warning"), /All good/);
  // The package is an ES module alone, and the .wasm files are assets.
  const excused = [
    "--ignore-rules",
    "cjs-resolves-to-esm",
    "--exclude-entrypoints",
    "fieldhop.wasm",
    "zk.wasm",
    "keys.wasm",
  ];
  assert.match(await runTool(".bin/attw", tarball, "--no-definitely-typed", ...excused), /No problems found/);
});

test("Node solves a key on WebGPU, and then exits", async () => {
  assert.equal(await node(project, "node.mjs", "webgpu"), `webgpu ${PUZZLE_32}`);
});

test("Node without the webgpu package solves it on the CPU", async () => {
  assert.equal(await node(withoutWebGpu, "node.mjs"), `cpu ${PUZZLE_32}`);
});

test("npx fieldhop solves it too", async () => {
  const job = ["--pubkey", "0209c58240e50e3ba3f833c82655e8725c037a2294e14cf5d73a5df8d56159de69", "--bits", "32"];
  assert.match(
    await execute(withoutWebGpu, "npx", ["--no", "fieldhop", "solve", ...job]),
    new RegExp(`0${PUZZLE_32}$`),
  );
});

test("the example that saves its work finishes from the file", async () => {
  assert.equal(await node(project, "resume.mjs"), "9de820a7c");
});

test("a plain script tag solves a key", async (t) => {
  assert.equal(await servedOutput(t, withoutWebGpu, "/", `script-tag/${ON_WEBGPU}`), `webgpu ${PUZZLE_32}`);
});

test("a worker solves a key", async (t) => {
  assert.equal(await servedOutput(t, withoutWebGpu, "/", `worker/${ON_WEBGPU}`), `webgpu ${PUZZLE_32}`);
});

const vite = { root: join(withoutWebGpu, "vite"), configFile: false, logLevel: "warn" };

test("Vite's dev server solves a key", async (t) => {
  const server = await createServer({ ...vite, server: { host: "127.0.0.1", port: 0 } });
  t.after(() => server.close());
  await server.listen();
  assert.equal(await outputOf(server.resolvedUrls.local[0] + ON_WEBGPU), `webgpu ${PUZZLE_32}`);
});

test("Vite's build solves a key", async (t) => {
  await build({ ...vite, base: "/app/" });
  assert.equal(await servedOutput(t, join(vite.root, "dist"), "/app/", ON_WEBGPU), `webgpu ${PUZZLE_32}`);
});

test("importing it on a server loads no WASM, fetches nothing and sets no global", async () => {
  const script = `
    const calls = [];
    for (const name of ["instantiate", "instantiateStreaming", "compile"]) WebAssembly[name] = () => calls.push(name);
    globalThis.fetch = () => calls.push("fetch");
    const before = new Set(Reflect.ownKeys(globalThis));
    const { open } = await import("fieldhop");
    for (const entry of ["zk", "keys", "worker"]) await import("fieldhop/" + entry);
    await new Promise((resolve) => setTimeout(resolve, 200));
    const added = Reflect.ownKeys(globalThis).filter((name) => !before.has(name)).map(String);
    console.log(JSON.stringify({ open: typeof open, calls, added }));`;
  const seen = JSON.parse(await node(project, "--input-type=module", "--eval", script));
  assert.deepEqual(seen, { open: "function", calls: [], added: [] });
});

test("the README's snippets print what their comments say", async () => {
  const snippets = [...readFileSync(join(root, "README.md"), "utf8").matchAll(/```js\n([\s\S]*?)```/g)];
  const source = snippets.map(([, code]) => code).join("\n");
  const promised = [...source.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map(([, text]) => text);
  assert.ok(promised.length > 0);
  writeFileSync(join(project, "readme.mjs"), source);
  assert.deepEqual((await node(project, "readme.mjs")).split("\n"), promised);
});
