// Turns wasm-bindgen's output for one entry into its three files in pkg/: the module, its glue and the glue's types.
import { createHash } from "node:crypto";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { optimise, shortenImports } from "./optimise.js";
import { fail, root } from "./shell.js";

const pkg = join(root, "pkg");

/** What comes before `marker`. Another version of wasm-bindgen may lack it. */
function before(text, marker) {
  return text.includes(marker) ? text.slice(0, text.indexOf(marker)) : fail(`wasm-bindgen wrote no "${marker}".`);
}

/** The names in the types of the whole: those of options and results, and those of arguments. */
function declaredNames() {
  const types = readFileSync(join(pkg, "index.glue.d.ts"), "utf8").replace(/\/\*[\s\S]*?\*\//g, "");
  const named = (pattern) => [...new Set([...types.matchAll(pattern)].map(([, name]) => name))].sort();
  return { fields: named(/[{;]\s*(\w+)\??:/g), parameters: named(/[(,]\s*(\w+)\??:/g) };
}

/** Numbers the imports and exports in place of their hashes, which do not compress. No name changes its length. */
function withoutHashes(texts) {
  const hashed = /(?<=(?:__wbg_|wasm_bindgen)\w*?_h?)[0-9a-f]{16}(?![0-9a-f])/g;
  const hashes = [...new Set(texts[0].match(hashed))];
  const any = new RegExp(hashes.join("|"), "g");
  return texts.map((text) => text.replace(any, (hash) => String(hashes.indexOf(hash)).padStart(16, "0")));
}

/**
 * The glue is wasm-bindgen's code without its loader, inside a function, so that each instance of the module has
 * bindings of its own. `Glue` in src/host/runtime.ts describes it. The entry "index" has to be written first.
 * Gives the names of the files.
 */
export function writeGlue(entry, folder, minify) {
  const read = (name, encoding) => readFileSync(join(folder, name), encoding);
  const types = before(read("fieldhop.d.ts", "utf8"), "export type InitInput")
    .replace(/^.*lint.disable.*\n/gm, "")
    .replace(/\/\*\* @internal \*\/\n.*\n/g, "");
  const ending = "declare const glue: never;\nexport default glue;\nexport {};\n";
  writeFileSync(join(pkg, `${entry}.glue.d.ts`), `/// <reference lib="esnext.disposable" />\n${types}${ending}`);

  const [bindings, module] = withoutHashes([read("fieldhop.js", "utf8"), read("fieldhop_bg.wasm", "latin1")]);
  const mark = `fieldhop-${createHash("sha256").update(read("fieldhop.js")).update(types).digest("hex").slice(0, 16)}`;
  const file = entry === "index" ? "fieldhop_bg.wasm" : `fieldhop_${entry}_bg.wasm`;
  const section = Buffer.from([0, mark.length + 1, mark.length, ...Buffer.from(mark)]);
  writeFileSync(join(pkg, file), module, "latin1");
  if (minify) optimise(join(pkg, file), entry !== "index");
  const shipped = minify ? shortenImports(join(pkg, file), bindings) : bindings;
  appendFileSync(join(pkg, file), section);

  const code = `export default {
    ...${JSON.stringify({ mark, ...declaredNames() })},
    url: () => new URL("./${file}", import.meta.url),
    bind(host) {
      ${before(shipped, "async function __wbg_load").replace(/^export /gm, "")}
      return { open, invoke, release, imports: __wbg_get_imports(), attach: (exports) => __wbg_finalize_init({ exports }) };
    },
  };`;
  // It may have been installed only after this file was imported.
  const { transformSync } = createRequire(import.meta.url)("esbuild");
  writeFileSync(join(pkg, `${entry}.glue.js`), transformSync(code, { minify, target: "es2022" }).code);
  return [file, `${entry}.glue.js`, `${entry}.glue.d.ts`];
}
