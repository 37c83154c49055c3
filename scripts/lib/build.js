// Brings pkg/ and dist/ up to date. A profile is "release" or "dev".
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeEntry } from "./entries.js";
import { root, runAside } from "./shell.js";
import { isBuilt, markBuilt, stampFor } from "./stamp.js";
import { setUpBuild, setUpPackage } from "./tools.js";

const pkg = join(root, "pkg");
/** In pkg/, it says that dist/ was built with it. */
const PAGE_STAMP = ".page-stamp";

/** The page, and the main entry. */
export function build(profile) {
  const stamp = stampFor(profile);
  if (isBuilt(pkg, stamp, PAGE_STAMP) && existsSync(join(root, "dist", "index.html"))) return;
  setUpBuild();
  runAside("trunk", ["build", "--skip-version-check", ...(profile === "release" ? ["--release"] : [])]);
  markBuilt(pkg, stamp);
  markBuilt(pkg, stamp, PAGE_STAMP);
}

/** Every entry, and no page. So an install from a git URL needs no trunk. */
export async function buildPackage(profile) {
  const stamp = stampFor(profile);
  setUpPackage();
  if (!isBuilt(pkg, stamp)) {
    // It imports what may only just have been installed.
    (await import("./package.js")).writePackage(profile);
    markBuilt(pkg, stamp);
  }
  for (const entry of ["zk", "keys"].filter((entry) => !existsSync(join(pkg, `${entry}.js`)))) {
    writeEntry(entry, profile);
    for (const type of ["d.ts", "js"]) {
      const text = readFileSync(join(pkg, `index.${type}`), "utf8");
      writeFileSync(join(pkg, `${entry}.${type}`), text.replaceAll("./index.glue.js", `./${entry}.glue.js`));
    }
  }
}
