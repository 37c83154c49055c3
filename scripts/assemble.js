// Trunk's post-build hook. Makes pkg/ from the crate that trunk has just built, then builds the page around a copy of
// it, so that the page runs exactly the module that is published.
import { cpSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { build } from "esbuild";
import { writePackage } from "./lib/package.js";
import { plainPath } from "./lib/platform.js";
import { root } from "./lib/shell.js";
import { filesUnder, hashFiles } from "./lib/stamp.js";

const site = plainPath(process.env.TRUNK_STAGING_DIR);
const sitePackage = join(site, "pkg");
const minify = process.env.TRUNK_PROFILE === "release";

writePackage(minify ? "release" : "dev", sitePackage);
rmSync(sitePackage, { recursive: true });
cpSync(join(root, "pkg"), sitePackage, { recursive: true, filter: (path) => !/(\.d\.ts|command\.js)$/.test(path) });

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
