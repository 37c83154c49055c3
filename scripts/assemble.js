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
const isServed = (path) => !/^team|(\.d\.ts|command\.js)$/.test(relative(join(root, "pkg"), path));
cpSync(join(root, "pkg"), sitePackage, { recursive: true, filter: isServed });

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
  setup(bundler) {
    bundler.onResolve({ filter: /^fieldhop\/worker$/ }, () => ({ path: "./pkg/worker.js", external: true }));
    // The team's code is bundled, and has to share these classes with the engine.
    bundler.onResolve({ filter: /\/(errors|controller)\.js$/ }, ({ path, resolveDir }) => {
      const file = relative(join(root, "pkg"), join(resolveDir, path));
      return /^\w+\.js$/.test(file) ? { path: `./pkg/${file}`, external: true } : undefined;
    });
  },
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

// These come after the list of files to keep offline, so that only those who open the team's page download NATS.
cpSync(join(root, "www", "team.html"), join(site, "team.html"));
await build({
  ...options,
  entryPoints: { team: "www/team/main.ts" },
  format: "esm",
  plugins: [leavePackageOut],
});
