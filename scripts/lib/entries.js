// Each entry's module and glue. They are kept in Cargo's folder, and built again only from other sources.
import { cpSync, mkdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { writeGlue } from "./glue.js";
import { root, runAside } from "./shell.js";
import { isBuilt, markBuilt, stampFor } from "./stamp.js";

const TARGET = "wasm32-unknown-unknown";
const target = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");

/** What Cargo is told for a smaller entry, which is a feature of the crate. */
const smaller = (feature) => [
  ...["--no-default-features", "--features", feature],
  ...["--config", 'profile.release.package.fieldhop.opt-level="z"'],
];

/** Cargo leaves out link-time optimisation for a crate that is also an rlib. It costs a second build of the dependencies. */
const LINKED_WHOLE = ["rustc", "--crate-type", "cdylib"];

/** Gives the folder of wasm-bindgen's output. */
function compile(entry, profile) {
  runAside("cargo", [
    ...(entry === "keys" && profile === "release" ? LINKED_WHOLE : ["build"]),
    "--lib",
    "--target",
    TARGET,
    "--profile",
    profile,
    ...(entry === "index" ? [] : smaller(entry)),
  ]);
  const module = join(target, TARGET, profile === "dev" ? "debug" : profile, "fieldhop.wasm");
  const folder = join(target, "entries", "bindings");
  runAside("wasm-bindgen", ["--target", "web", "--out-dir", folder, module]);
  return folder;
}

/**
 * Writes an entry's files into pkg/.
 * @param {"index" | "keys" | "zk"} entry
 * @param {"release" | "dev"} profile
 * @param {string} [bindings] wasm-bindgen's output, if trunk has just made it
 */
export function writeEntry(entry, profile, bindings) {
  const [kept, stamp] = [join(target, "entries", entry), stampFor(profile)];
  if (bindings || !isBuilt(kept, stamp)) {
    rmSync(kept, { recursive: true, force: true });
    mkdirSync(kept, { recursive: true });
    for (const file of writeGlue(entry, bindings ?? compile(entry, profile), profile === "release")) {
      cpSync(join(root, "pkg", file), join(kept, file));
    }
    markBuilt(kept, stamp);
  } else {
    cpSync(kept, join(root, "pkg"), { recursive: true, filter: (path) => !path.endsWith(".stamp") });
  }
}
