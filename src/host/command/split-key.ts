// The owner's two ends of a split-key search, which `vanity --pubkey` runs for them.
import { toJson } from "../report/tables.js";
import { openReader } from "./device.js";
import { Failure, naming, Status } from "./failure.js";
import { type Subcommand, secretOf } from "./flags.js";
import { keysAs } from "./keys.js";
import { claim, OutFile } from "./out-file.js";
import { print, say } from "./terminal.js";

export const keygen: Subcommand<{ out: string }> = {
  name: "keygen",
  summary: "make the key that a split-key search starts from",
  examples: ["fieldhop keygen --out mine.key"],
  declare: (command) =>
    command.requiredOption("--out <file>", "a new file for the private key; the public key is printed"),

  async run(_, flags) {
    const { publicKey, privateKey } = (await openReader()).vanity.createKey();
    (await claim(flags.out)).replace(`${privateKey}\n`);
    say(`Keep ${flags.out}. Give this public key to one search, as \`fieldhop vanity PREFIX --pubkey KEY\`:`);
    print(flags.json ? toJson({ publicKey }) : `${publicKey}\n`);
    return Status.done;
  },
};

export const combine: Subcommand<{ key?: string; keyFile?: string; out?: string }> = {
  name: "combine",
  summary: "complete the result of a split-key search with your private key",
  examples: ["fieldhop combine partialkey1… --key-file mine.key --out wallet.txt"],
  declare: (command) =>
    command
      .argument("<partialkey>", "what `fieldhop vanity --pubkey` gave")
      .option("--key <key>", "the private key as hex, WIF or nsec; also read from $FIELDHOP_KEY")
      .option("--key-file <file>", "a file that holds it; - is standard input")
      .option("--out <file>", "also write the key to this new file: text, or by its ending .json or .csv"),

  async run([partialKey = ""], flags) {
    const privateKey = (await secretOf("--key", flags.key, flags.keyFile)) ?? process.env.FIELDHOP_KEY;
    if (!privateKey) throw new Failure("There is no private key. Give --key-file, or set FIELDHOP_KEY.");
    const { vanity } = await openReader();
    const names = { privateKey: "The private key", partialKey: "The partial key" };
    const key = await naming(names, () => vanity.combine({ privateKey, partialKey }));
    const written = (format: OutFile["format"]) => (format === "json" ? toJson(key) : keysAs(format, [key]));
    const out = flags.out === undefined ? undefined : new OutFile(await claim(flags.out), flags.json);
    out?.finish(written(out.format));
    print(written(flags.json ? "json" : "text"));
    return Status.done;
  },
};
