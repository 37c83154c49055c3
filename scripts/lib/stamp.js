// Tells whether a folder was built from the sources as they are now.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { root } from "./shell.js";

const SOURCES = [
  ...["Cargo.lock", "build.rs", "Cargo.toml", "Trunk.toml", "index.html", "package-lock.json", "tsconfig.json"],
  ...["scripts/assemble.js", "scripts/lib/glue.js", "scripts/lib/optimise.js", "shaders", "src", "www"],
];

/** Every file at or under a path, in order. */
export function filesUnder(path) {
  if (!existsSync(path)) return [];
  if (statSync(path).isFile()) return [path];
  return readdirSync(path)
    .sort()
    .flatMap((name) => filesUnder(join(path, name)));
}

/** A hash of the names and contents of files. */
export function hashFiles(files, base) {
  const hash = createHash("sha256");
  for (const file of files) hash.update(`${relative(base, file)}\0`).update(readFileSync(file));
  return hash.digest("hex").slice(0, 16);
}

export function stampFor(profile) {
  const files = SOURCES.flatMap((source) => filesUnder(join(root, source)));
  return `${profile} ${hashFiles(files, root)}`;
}

export function isBuilt(folder, stamp) {
  return existsSync(join(folder, ".stamp")) && readFileSync(join(folder, ".stamp"), "utf8") === stamp;
}

/** The profile of the build in pkg/, if that is up to date. */
export function builtProfile() {
  return ["release", "dev"].find((profile) => isBuilt(join(root, "pkg"), stampFor(profile)));
}

export function markBuilt(folder, stamp) {
  writeFileSync(join(folder, ".stamp"), stamp);
}
