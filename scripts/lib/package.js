// Writes pkg/ anew, with the main entry, the TypeScript around it and the command.
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { writeEntry } from "./entries.js";
import { root, runNodeTool } from "./shell.js";

const pkg = join(root, "pkg");

/** @type {(profile: "release" | "dev", bindings?: string) => void} */
export function writePackage(profile, bindings) {
  rmSync(pkg, { recursive: true, force: true });
  mkdirSync(pkg);
  writeEntry("index", profile, bindings);
  runNodeTool("typescript/bin/tsc", ["-p", "src/host"]);
  const options = { bundle: true, format: "esm", logLevel: "warning" };
  // Every entry loads these. What stays apart is shared with the worker, or has comments that bundlers read.
  buildSync({
    ...options,
    entryPoints: ["load.js", "objects.js"].map((file) => join(pkg, file)),
    outdir: pkg,
    allowOverwrite: true,
    external: ["./errors.js", "./node.js", "./objects.js"],
    target: "es2022",
    minify: profile === "release",
  });
  const nats = join(pkg, "team", "nats");
  buildSync({
    ...options,
    entryPoints: ["core.js", "streams.js"].map((file) => join(nats, file)),
    outdir: nats,
    allowOverwrite: true,
    splitting: true,
    banner: { js: "/*! nats.js, Copyright The NATS Authors, under the Apache License 2.0 */" },
    target: "es2022",
    minify: profile === "release",
    keepNames: true,
  });
  buildSync({
    ...options,
    entryPoints: [join(root, "src", "host", "command", "main.ts")],
    outfile: join(pkg, "command.js"),
    packages: "external",
    platform: "node",
    target: "node20",
  });
}
