import { build } from "esbuild";

await build({
  entryPoints: { main: "main.js", engine: "fieldhop/worker/script" },
  bundle: true,
  format: "esm",
  loader: { ".wasm": "file" },
  outdir: "dist",
});
