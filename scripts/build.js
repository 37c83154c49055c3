// npm run build [-- --dev]: writes the module to pkg/ and the site to dist/.
import { parseArgs } from "node:util";
import { buildAll } from "./lib/build.js";

const { values } = parseArgs({ options: { dev: { type: "boolean" } } });
buildAll(values.dev ? "dev" : "release");
