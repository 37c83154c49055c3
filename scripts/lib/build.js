import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, runAside } from "./shell.js";
import { isBuilt, markBuilt, stampFor } from "./stamp.js";
import { setUpBuild } from "./tools.js";

/** The entries beside the whole. Each is a feature of the crate. */
const SMALL_ENTRIES = ["zk", "keys"];

function trunk(profile, args, env) {
  setUpBuild();
  const options = ["--skip-version-check", ...(profile === "release" ? ["--release"] : []), ...args];
  runAside("trunk", ["build", ...options], { env: { ...process.env, ...env } });
}

/** Brings dist/, and the main entry in pkg/, up to date. The profile is "release" or "dev". */
export function build(profile) {
  const stamp = stampFor(profile);
  if (isBuilt("index", stamp)) return;
  trunk(profile, []);
  markBuilt("index", stamp);
}

/** The same with every entry. */
export function buildAll(profile) {
  build(profile);
  const stamp = stampFor(profile);
  for (const entry of SMALL_ENTRIES.filter((name) => !isBuilt(name, stamp))) {
    const args = ["--no-default-features", "--features", entry, "--dist", join(root, "target", "entry")];
    trunk(profile, args, { FIELDHOP_ENTRY: entry });
    for (const type of ["js", "d.ts"]) {
      const text = readFileSync(join(root, "pkg", `index.${type}`), "utf8");
      writeFileSync(join(root, "pkg", `${entry}.${type}`), text.replaceAll("./index.glue.js", `./${entry}.glue.js`));
    }
    markBuilt(entry, stamp);
  }
}
