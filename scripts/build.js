// npm run build [-- --dev] [-- --package]: writes the module to pkg/ and, without --package, the site to dist/.
import { parseArgs } from "node:util";
import { build, buildPackage } from "./lib/build.js";

const { values } = parseArgs({ options: { dev: { type: "boolean" }, package: { type: "boolean" } } });
const profile = values.dev ? "dev" : "release";
if (!values.package) build(profile);
await buildPackage(profile);
