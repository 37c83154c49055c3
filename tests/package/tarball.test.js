// The package as `npm pack` makes it, installed outside the checkout and used in every way that it promises.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { build, createServer } from "vite";
import { serve } from "../../scripts/lib/serve.js";
import { root } from "../../scripts/lib/shell.js";
import { filesUnder } from "../../scripts/lib/stamp.js";
import { launchBrowser } from "../support/browser.js";
import { addWebGpu, createProject, execute, node, temporaryFolder } from "../support/project.js";

const PUZZLE_32 = "b862a62e";

const packed = temporaryFolder();
await execute(root, "npm", ["pack", "--pack-destination", packed]);
const tarball = join(packed, readdirSync(packed)[0]);
const [project, withoutWebGpu] = [await createProject(tarball), await createProject(tarball)];
addWebGpu(project);
const shipped = filesUnder(join(project, "node_modules", "fieldhop", "pkg"));

const browser = await launchBrowser();
after(() => browser.close());

/** What an example page writes into its `<output>`. */
async function outputOf(url) {
  const page = await browser.newPage();
  const failure = new Promise((_, reject) => page.on("pageerror", reject));
  try {
    await page.goto(url);
    return await Promise.race([page.locator("output:not(:empty)").textContent({ timeout: 180_000 }), failure]);
  } finally {
    await page.close();
  }
}

async function servedOutput(t, folder, base, path = "") {
  const site = await serve(folder, base);
  t.after(site.close);
  return outputOf(site.url + path);
}

test("WASM and JavaScript together are at most 600 kB gzipped", (t) => {
  const code = shipped.filter((file) => /\.(js|wasm)$/.test(file));
  assert.ok(code.some((file) => file.endsWith(".wasm")));
  const size = code.reduce((sum, file) => sum + gzipSync(readFileSync(file)).length, 0);
  t.diagnostic(`${size} bytes`);
  assert.ok(size <= 600_000, `${size} bytes`);
});

test("the types compile in a strict project, and hold no `any`", async () => {
  const declarations = shipped.filter((file) => file.endsWith(".d.ts"));
  assert.ok(declarations.length > 0);
  for (const file of declarations) {
    assert.doesNotMatch(readFileSync(file, "utf8").replace(/\/\*[\s\S]*?\*\/|\/\/.*/g, ""), /\bany\b/, file);
  }
  writeFileSync(
    join(withoutWebGpu, "typed.ts"),
    `import { open } from "fieldhop";
     const result = await (await open()).kangaroo.solve({ publicKey: "", start: 1n, end: "ff" });
     export const key: bigint | undefined = result.found ? result.key : undefined;
     // @ts-expect-error A result that may be not found has no key.
     result.key;`,
  );
  const tsc = join(root, "node_modules", "typescript", "bin", "tsc");
  const options = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "--skipLibCheck", "false"];
  assert.equal(await node(withoutWebGpu, tsc, ...options, "typed.ts").catch((error) => error.stdout), "");
});

test("Node solves a key on WebGPU, and then exits", async () => {
  assert.equal(await node(project, "node.mjs"), `webgpu ${PUZZLE_32}`);
});

test("Node without the webgpu package solves it on the CPU", async () => {
  assert.equal(await node(withoutWebGpu, "node.mjs"), `cpu ${PUZZLE_32}`);
});

test("the example that saves its work finishes from the file", async () => {
  assert.equal(await node(project, "resume.mjs"), "9de820a7c");
});

test("a plain script tag solves a key", async (t) => {
  assert.equal(await servedOutput(t, withoutWebGpu, "/", "script-tag/"), `webgpu ${PUZZLE_32}`);
});

test("a worker solves a key", async (t) => {
  assert.equal(await servedOutput(t, withoutWebGpu, "/", "worker/"), `webgpu ${PUZZLE_32}`);
});

const vite = { root: join(withoutWebGpu, "vite"), configFile: false, logLevel: "warn" };

test("Vite's dev server solves a key", async (t) => {
  const server = await createServer({ ...vite, server: { host: "127.0.0.1", port: 0 } });
  t.after(() => server.close());
  await server.listen();
  assert.equal(await outputOf(server.resolvedUrls.local[0]), `webgpu ${PUZZLE_32}`);
});

test("Vite's build solves a key", async (t) => {
  await build({ ...vite, base: "/app/" });
  assert.equal(await servedOutput(t, join(vite.root, "dist"), "/app/"), `webgpu ${PUZZLE_32}`);
});

test("importing it on a server loads no WASM, fetches nothing and sets no global", async () => {
  const script = `
    const calls = [];
    for (const name of ["instantiate", "instantiateStreaming", "compile"]) WebAssembly[name] = () => calls.push(name);
    globalThis.fetch = () => calls.push("fetch");
    const before = new Set(Reflect.ownKeys(globalThis));
    const { open } = await import("fieldhop");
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
