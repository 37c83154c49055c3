import type { Engine, MineProgress } from "fieldhop";
import { formatCount, plural } from "../report/format.js";
import { toJson } from "../report/tables.js";
import { nameOf, readText } from "./disk.js";
import { Failure, naming, Status } from "./failure.js";
import { atMostOne, bigintOf, type Subcommand } from "./flags.js";
import { Meter } from "./meter.js";
import { following, needHub, openFor, type TeamFlags, withHost, withTeamFlags } from "./team.js";
import { columns, print, say, warn } from "./terminal.js";

interface Flags extends TeamFlags {
  file?: string;
  header?: boolean;
  bits?: string;
  target?: string;
  firstNonce?: string;
  count?: string;
}

/** The elements, and what to call each in an error. */
async function readMessage(engine: Engine, operands: string[], { file, header }: Flags) {
  atMostOne({ "elements on the command line": operands[0], "--file": file });
  const [text, name] = file === undefined ? [operands.join(" "), "The message"] : [await readText(file), nameOf(file)];
  const list = await naming({ text: name }, () =>
    engine.lists.numbers(text, { header: file === undefined ? false : header }),
  );
  for (const note of list.notes) warn(`${name}: ${note}`);
  if (list.mayHaveHeader && file !== undefined && header === undefined) {
    warn(`${name}: The first row counts up from 0, and was read as data. If it is a header, add --header.`);
  }
  if (list.values.length === 0) throw new Failure(`${name} has no element. Give some, or a list as --file.`);
  const place = (line: number, at: number) =>
    `${name}: element ${at + 1}${file === undefined ? "" : `, on line ${line},`}`;
  return { message: list.values, names: list.lines.map(place) };
}

function targetOf(flags: Flags) {
  atMostOne({ "--bits": flags.bits, "--target": flags.target });
  const [bits, target] = [bigintOf("--bits", flags.bits), bigintOf("--target", flags.target)];
  if (target === 0n) throw new Failure("--target is 0, which no digest is below. Give 1 or more.");
  if (target !== undefined) return target;
  if (bits === undefined || bits < 1n || bits > 64n) throw new Failure("Give --bits from 1 to 64, or --target.");
  return 1n << (64n - bits);
}

export const mine: Subcommand<Flags> = {
  name: "mine",
  summary: "find the lowest nonce that gives a message a Tip5 digest below a target",
  examples: ["fieldhop mine 1 2 3 --bits 16", "fieldhop mine --file message.txt --target 0x100000000 --count 2^36"],
  declare: (command) =>
    withTeamFlags(
      command
        .argument("[element...]", "the message: Goldilocks elements in decimal, or in hex after 0x")
        .option("--file <file>", "a list of the elements; - is standard input")
        .option("--header", "the list's first row is a header")
        .option("--no-header", "the list's first row is data")
        .option("--bits <n>", "the zero bits that the digest's first element starts with")
        .option("--target <t>", "what that element must be below")
        .option("--first-nonce <n>", "where to start (default: 0)")
        .option("--count <n>", "the nonces to try (default: all)"),
    ),

  async run(operands, flags) {
    const target = targetOf(flags);
    const [firstNonce = 0n, count] = [bigintOf("--first-nonce", flags.firstNonce), bigintOf("--count", flags.count)];
    needHub(flags);
    const { engine } = await openFor(flags);
    const { message, names } = await readMessage(engine, operands, flags);
    const mean = 2 ** 64 / Number(target);
    const start = `${message.slice(0, 5).join(", ")}${message.length > 5 ? ", …" : ""}`;
    say(
      `Job: a nonce from ${firstNonce} for ${plural(message.length, "element")} (${start}); one in ${formatCount(mean)} is a hit`,
    );

    const left = ({ operations }: { operations: number }) => Math.min(mean, Number(count ?? Infinity) - operations);
    const meter = new Meter<MineProgress>({ unit: "nonces", left });
    const job = { message, target, firstNonce, count };
    const search = () =>
      flags.hub === undefined
        ? engine.tip5.mine({ ...job, ...meter.options })
        : withHost(flags.hub, flags.collectOnly ? undefined : engine, (team) =>
            team.mine({ ...job, ...following({ unit: "nonces", left }) }),
          );
    const hit = await naming({ message: names }, search).catch((error: unknown) => {
      const next = meter.latest?.nextNonce;
      const rest = count === undefined || next === undefined ? "" : ` --count ${firstNonce + count - next}`;
      if (next !== undefined) say(`No nonce below ${next} is a hit. Go on with --first-nonce ${next}${rest}.`);
      throw error;
    });
    if (flags.hub === undefined) meter.forecast(0);
    if (!hit) warn("No nonce of the range is a hit.");
    if (flags.json) print(toJson(hit ?? null));
    else if (hit)
      print(
        columns([
          ["nonce", String(hit.nonce)],
          ["digest", hit.digest.join(", ")],
        ]),
      );
    return hit ? Status.done : Status.notFound;
  },
};
