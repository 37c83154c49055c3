// npm run format: formats the Rust, JavaScript, TypeScript, CSS and JSON, and applies the linter's safe fixes.
import { run, runNodeTool } from "./lib/shell.js";
import { setUpBuild } from "./lib/tools.js";

setUpBuild();
run("cargo", ["fmt"]);
runNodeTool("@biomejs/biome/bin/biome", ["check", "--write"]);
