// npm start [-- --dev] [-- options of `trunk serve`]: builds the page and serves it on loopback.
import { spawn } from "node:child_process";
import { root } from "./lib/shell.js";
import { setUpBuild } from "./lib/tools.js";

const args = process.argv.slice(2);
const options = args.includes("--dev") ? args.filter((arg) => arg !== "--dev") : ["--release", ...args];

setUpBuild();
const trunk = spawn("trunk", ["serve", "--skip-version-check", ...options], { cwd: root, stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => trunk.kill(signal));
trunk.on("exit", (code) => process.exit(code ?? 0));
