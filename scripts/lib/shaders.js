// Collects the shaders that an engine compiles, and gives them to the compilers of scripts/shaders/.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { mesaDriver } from "./firefox.js";
import { root, withClippy } from "./shell.js";

/** RADV's names for a card of each generation. */
const CARDS = { "RDNA 2": "navi21", "RDNA 3": "gfx1100" };
/** The kernels in which the time of a long job goes. */
export const HOT = /kangaroo walk|vanity sweep|NTT|Tip5 (search|pair)|(Poseidon|Pedersen) hash|csidh advance/;

/**
 * Writes each different shader into a file that is named after it, and gives their paths.
 * @param {string} name of their folder
 * @param {{ label: string, code: string }[]} shaders
 */
export function writeShaders(name, shaders) {
  const folder = join(root, "target", "shaders", name);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const [index, [code, label]] of [...new Map(shaders.map(({ code, label }) => [code, label]))].entries()) {
    writeFileSync(join(folder, `${String(index).padStart(3, "0")} ${label}.wgsl`), code);
  }
  return readdirSync(folder).map((file) => join(folder, file));
}

/** @type {(task: string, files: string[], env?: object) => string} */
function compile(task, files, env) {
  const args = ["run", "--quiet", "--locked", "--example", "shaders", "--", task, ...files];
  return execFileSync("cargo", args, { cwd: root, env: { ...withClippy.env, ...env }, encoding: "utf8" });
}

/** @param {string[]} files Each gets a `.metal` and an `.hlsl` file beside it. */
export function translate(files) {
  compile("translate", files);
}

/**
 * What RADV makes of each kernel in `files`, on each card. Scratch is the memory of spills and of indexed arrays.
 * @param {string[]} files
 */
export function registers(files) {
  const driver = mesaDriver("radeon");
  if (!driver) throw new Error("This needs Mesa's RADV driver. On Debian: sudo apt-get install mesa-vulkan-drivers");
  return Object.entries(CARDS).flatMap(([card, family]) => {
    const lines = compile("registers", files, { ...driver, RADV_FORCE_FAMILY: family }).trim();
    const kernels = new Map();
    for (const [file, entry, figure, value] of lines.split("\n").map((line) => line.split("\t"))) {
      const kernel = `${basename(file, ".wgsl").slice(4)}${entry === "main" ? "" : `: ${entry}`}`;
      kernels.set(file + entry, { ...kernels.get(file + entry), kernel, [figure]: Number(value) });
    }
    return [...kernels.values()].map((all) => ({
      kernel: all.kernel,
      card,
      vector: all.VGPRs,
      scalar: all.SGPRs,
      "vector spills": all["Spilled VGPRs"],
      "scalar spills": all["Spilled SGPRs"],
      "scratch bytes": all["Scratch size"],
      waves: all["Subgroups per SIMD"],
    }));
  });
}
