#!/usr/bin/env node
// The `fieldhop` command. Its subcommands, flags, output and exit statuses stay in every later release.
import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { closeDevice } from "./device.js";
import { Failure, reworded, Status } from "./failure.js";
import { commandOf, type Subcommand, withCommonFlags } from "./flags.js";
import { hub } from "./hub.js";
import { bench, devices, selftest } from "./machine.js";
import { mine } from "./mine.js";
import { inspect, merge, table } from "./saved-work.js";
import { solve } from "./solve.js";
import { combine, keygen } from "./split-key.js";
import { listenForSignals } from "./stop.js";
import { print, say, showStatus } from "./terminal.js";
import { vanity } from "./vanity.js";
import { jobs, work } from "./work.js";

const SUBCOMMANDS: Subcommand<never>[] = [
  solve,
  vanity,
  keygen,
  combine,
  mine,
  table,
  merge,
  inspect,
  hub,
  work,
  jobs,
  devices,
  selftest,
  bench,
];

const AFTERWORD = `
Examples:
  ${solve.examples[0]}
  fieldhop solve --help

Results go to standard output, and progress to standard error. The exit status is 0 when all is found or done, 1 when
a key is not in its range, 2 for bad input, 3 when the device, the disk or the hub fails, and 130 when interrupted.`;

async function run(args: string[]): Promise<Status> {
  let status: Status = Status.done;
  const { version } = createRequire(import.meta.url)("fieldhop/package.json") as { version: string };
  const program = withCommonFlags(new Command("fieldhop"))
    .description("Finite-field computing on your own GPU, or on every core of your CPU")
    .version(version)
    .addHelpText("after", AFTERWORD)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({
      writeOut: print,
      writeErr: (text) => say(text.trimEnd()),
      // The parser quotes what it does not know, which may be a key.
      outputError: (text, write) => write(text.replace(/'(?!--[a-z-]+(?: <.*?>)?')[^'\s]{17,}'/g, "'…'")),
    })
    .exitOverride();
  for (const subcommand of SUBCOMMANDS) {
    const command = commandOf(subcommand, (end) => (status = end));
    program.addCommand(command.copyInheritedSettings(program));
  }
  // An unknown flag is judged without its value, which would hide the flag that was meant.
  const known = new Set([program, ...program.commands].flatMap(({ options }) => options.map(({ long }) => long)));
  const bare = (arg: string) => arg.replace(/^(--[\w-]+)=.*/s, (all, flag) => (known.has(flag) ? all : flag));
  await program.parseAsync(args.map(bare), { from: "user" });
  return status;
}

function explain(thrown: unknown): Status {
  if (thrown instanceof CommanderError) return thrown.exitCode === 0 ? Status.done : Status.badInput;
  const error = reworded(thrown);
  if (error instanceof Failure && error.status === Status.interrupted) say(error.message);
  else say(`error: ${error instanceof Failure ? error.message : ((error as Error).stack ?? error)}`, "red");
  return error instanceof Failure ? error.status : Status.deviceFailed;
}

listenForSignals();
// Node's own status for a crash would read as "not found".
process.on("uncaughtException", (error) => process.exit(explain(error)));
process.exitCode = await run(process.argv.slice(2)).catch(explain);
showStatus();
// The process ends by itself once the device has. To exit while Dawn still has work can crash it.
closeDevice();
setTimeout(() => process.exit(), 10_000).unref();
