// Trunk's post-build hook. Makes pkg/ from the crate that trunk has just built, then builds the page around a copy of
// it, so that the page runs exactly the module that is published.
import { cpSync, mkdirSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { build } from "esbuild";
import { writeGlue } from "./lib/glue.js";
import { plainPath } from "./lib/platform.js";
import { root, runNodeTool } from "./lib/shell.js";
import { filesUnder, hashFiles } from "./lib/stamp.js";

const site = plainPath(process.env.TRUNK_STAGING_DIR);
const sitePackage = join(site, "pkg");
const pkg = join(root, "pkg");
const minify = process.env.TRUNK_PROFILE === "release";

// A smaller entry has no page.
if (process.env.FIELDHOP_ENTRY) process.exit();

rmSync(pkg, { recursive: true, force: true });
mkdirSync(pkg);
writeGlue("index", sitePackage, minify);
runNodeTool("typescript/bin/tsc", ["-p", "src/host"]);
// Every entry loads this. What stays apart is shared with the worker, or has comments that bundlers read.
await build({
  entryPoints: ["load.js", "objects.js"].map((file) => join(pkg, file)),
  outdir: pkg,
  allowOverwrite: true,
  bundle: true,
  external: ["./errors.js", "./node.js", "./objects.js"],
  format: "esm",
  target: "es2022",
  minify,
  logLevel: "warning",
});
rmSync(sitePackage, { recursive: true });
cpSync(pkg, sitePackage, { recursive: true, filter: (path) => !path.endsWith(".d.ts") });

// The command is no part of the site.
await build({
  entryPoints: [join(root, "src", "host", "command", "main.ts")],
  outfile: join(pkg, "command.js"),
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
  target: "node20",
  logLevel: "warning",
});

const options = {
  absWorkingDir: root,
  outdir: site,
  bundle: true,
  target: "es2022",
  minify,
  logLevel: "warning",
};
const leavePackageOut = {
  name: "leave-package-out",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^fieldhop\/worker$/ }, () => ({ path: "./pkg/worker.js", external: true })),
};
await build({
  ...options,
  entryPoints: { main: "www/main.ts", style: "www/style/index.css" },
  format: "esm",
  loader: { ".svg": "file" },
  plugins: [leavePackageOut],
});

const files = filesUnder(site);
await build({
  ...options,
  entryPoints: ["www/offline.ts"],
  define: {
    SITE_FILES: JSON.stringify(files.map((file) => relative(site, file).replaceAll("\\", "/"))),
    SITE_VERSION: JSON.stringify(hashFiles(files, site)),
  },
});
