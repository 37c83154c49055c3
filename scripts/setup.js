// npm run setup: installs everything that building and testing need.
import { setUpTests } from "./lib/test-tools.js";

await setUpTests();
console.log("Ready. To call cargo, trunk or wasm-pack yourself, first run: . scripts/env.sh");
