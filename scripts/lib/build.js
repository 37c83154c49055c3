import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { writeGlue } from "./glue.js";
import { root, runAside } from "./shell.js";
import { isBuilt, markBuilt, stampFor } from "./stamp.js";
import { setUpBuild } from "./tools.js";

/**
 * The entries beside the whole, each a feature of the crate, and the `opt-level` of their release builds. Most CPU
 * work of `keys` is done in libraries that have their own levels in Cargo.toml.
 */
const SMALL_ENTRIES = { zk: "s", keys: "z" };
const pkg = join(root, "pkg");

function trunk(profile, args, env) {
  setUpBuild();
  const options = ["--skip-version-check", ...(profile === "release" ? ["--release"] : []), ...args];
  runAside("trunk", ["build", ...options], { env: { ...process.env, ...env } });
}

/** Brings dist/, and the main entry in pkg/, up to date. The profile is "release" or "dev". */
export function build(profile) {
  const stamp = stampFor(profile);
  if (isBuilt(pkg, stamp) && existsSync(join(root, "dist", "index.html"))) return;
  trunk(profile, []);
  markBuilt(pkg, stamp);
}

/** The same with every entry. The small ones are kept in Cargo's folder, and built again only from other sources. */
export function buildAll(profile) {
  build(profile);
  const stamp = stampFor(profile);
  for (const [entry, level] of Object.entries(SMALL_ENTRIES)) {
    const folder = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "entries", entry);
    if (!isBuilt(folder, stamp)) {
      mkdirSync(folder, { recursive: true });
      const env = { FIELDHOP_ENTRY: entry, CARGO_PROFILE_RELEASE_OPT_LEVEL: level };
      trunk(profile, ["--no-default-features", "--features", entry, "--dist", folder], env);
      markBuilt(folder, stamp);
    }
    if (existsSync(join(pkg, `${entry}.js`))) continue;
    writeGlue(entry, join(folder, "pkg"), profile === "release");
    for (const type of ["d.ts", "js"]) {
      const text = readFileSync(join(pkg, `index.${type}`), "utf8");
      writeFileSync(join(pkg, `${entry}.${type}`), text.replaceAll("./index.glue.js", `./${entry}.glue.js`));
    }
  }
}
