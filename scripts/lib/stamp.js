// Tells whether a folder was built from the sources as they are now.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { root } from "./shell.js";

const SOURCES = [
  ...["Cargo.lock", "build.rs", "Cargo.toml", "Trunk.toml", "index.html", "package-lock.json", "tsconfig.json"],
  ...[".cargo/config.toml", "scripts/assemble.js", "shaders", "src", "www"],
  ...["entries", "glue", "optimise", "package"].map((name) => `scripts/lib/${name}.js`),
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

export function isBuilt(folder, stamp, file = ".stamp") {
  return existsSync(join(folder, file)) && readFileSync(join(folder, file), "utf8") === stamp;
}

/** The profile of the build in pkg/, if that is up to date. */
export function builtProfile() {
  return ["release", "dev"].find((profile) => isBuilt(join(root, "pkg"), stampFor(profile)));
}

export function markBuilt(folder, stamp, file = ".stamp") {
  writeFileSync(join(folder, file), stamp);
}
