// The flags that every subcommand takes, and readers of values. No message here repeats a value.
import { Command, Option } from "commander";
import { readText } from "./disk.js";
import { Failure, type Status } from "./failure.js";

export interface CommonFlags {
  json?: true;
  backend?: "auto" | "webgpu" | "cpu";
  threads?: string;
  adapter?: string;
  load?: string;
}

export function withCommonFlags(program: Command) {
  return program
    .option("--json", "write the results as JSON")
    .addOption(
      new Option("--backend <name>", "auto takes a real GPU if there is one").choices(["auto", "webgpu", "cpu"]),
    )
    .option("--threads <n>", "workers on the CPU (default: one for each core)")
    .option("--adapter <name>", "the GPU to use: part of a name that `fieldhop devices` lists")
    .option("--load <share>", "work for only this share of the time: 0.05 to 1, or 5% to 100%");
}

/** A subcommand: its help, its own flags, and what it does. */
export interface Subcommand<Flags> {
  name: string;
  summary: string;
  examples: string[];
  declare?(command: Command): unknown;
  run(operands: string[], flags: Flags & CommonFlags): Promise<Status>;
}

export function commandOf<Flags>(
  { name, summary, examples, declare, run }: Subcommand<Flags>,
  end: (status: Status) => void,
) {
  const command = new Command(name).description(summary);
  declare?.(command);
  command.addHelpText("after", `\nExamples:\n${examples.map((example) => `  ${example}`).join("\n")}`);
  return command.action(async () => end(await run(command.args, command.optsWithGlobals())));
}

/** For a flag that may be given many times. */
export function collect(value: string, earlier: string[] = []) {
  return [...earlier, value];
}

/** Refuses more than one of the flags that have a value. */
export function atMostOne(flags: Record<string, unknown>) {
  const [first, second] = Object.keys(flags).filter((name) => flags[name] !== undefined);
  if (second) throw new Failure(`${second} cannot go with ${first}. Give one of them.`);
}

const UNITS = ["", "k", "m", "g", "t"];

/** Reads "1000", "1_000", "0xff", "1e6", "2^40", "64M", "64 MB" and "2GiB". */
function whole(flag: string, text: string) {
  const form = /^(?:(0x[\da-f]+)|2\^(\d{1,3})|(\d+)(?:e(\d\d?))?) ?(?:([kmgt])(i)?)?b?$/;
  const [all, hex, power, digits, exponent = 0, unit = "", binary] =
    form.exec(text.trim().toLowerCase().replaceAll("_", "")) ?? [];
  if (!all) throw new Failure(`${flag} is not a whole number. Give it in decimal, without commas, or in hex after 0x.`);
  const number = power ? 2n ** BigInt(power) : BigInt(hex ?? digits ?? 0) * 10n ** BigInt(exponent);
  return number * (binary ? 1024n : 1000n) ** BigInt(UNITS.indexOf(unit));
}

export function bigintOf(flag: string, text: string | undefined) {
  return text === undefined ? undefined : whole(flag, text);
}

export function numberOf(flag: string, text: string | undefined) {
  return text === undefined ? undefined : Number(whole(flag, text));
}

/** A secret that is given outright, or else in a file, and so not in the shell's history or the list of processes. */
export async function secretOf(flag: string, value: string | undefined, file: string | undefined) {
  atMostOne({ [flag]: value, [`${flag}-file`]: file });
  return file === undefined ? value : (await readText(file)).trim();
}
