// Runs test stages two at a time. Much of a stage is one thread that compiles a shader or links a module.
import { spawn } from "node:child_process";
import { basename } from "node:path";
import { createInterface } from "node:readline";
import { root } from "./shell.js";

/** Runs `script` on one stage, with the stage's name in front of each line. Gives whether it passed. */
function runStage(script, name) {
  const child = spawn(process.execPath, [script, name, "--release"], { cwd: root, stdio: ["ignore", "pipe", "pipe"] });
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line) => console.log(`${basename(name, ".test.js").padEnd(8)} | ${line}`));
  }
  return new Promise((resolve) => child.on("close", (status) => resolve(status === 0)));
}

/**
 * Starts the stages in order, each once the stage that `needs` names for it has ended. After a failure it starts no
 * more. Gives the names of those that failed.
 */
export async function runTogether(script, names, needs) {
  const [waiting, started, failed] = [[...names], new Map(), []];
  const lane = async () => {
    while (waiting.length > 0) {
      const name = waiting.shift();
      const run = async () => {
        await started.get(needs[name]);
        if (failed.length === 0 && !(await runStage(script, name))) failed.push(name);
      };
      await started.set(name, run()).get(name);
    }
  };
  await Promise.all([lane(), lane()]);
  return failed;
}
