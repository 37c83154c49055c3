// The flags of `vanity` that say what an address must look like.
import type { Command } from "commander";
import type { AnyVanityPattern, Engine } from "fieldhop";
import { hookBits, initCodeOf } from "../report/contracts.js";
import { nameOf, readText } from "./disk.js";
import { Failure, type Names, naming } from "./failure.js";
import { atMostOne, bigintOf, collect, numberOf } from "./flags.js";
import { warn } from "./terminal.js";

type Texts<Name extends string> = { [name in Name]?: string };

export type PatternFlags = Texts<
  | "file"
  | "kind"
  | "network"
  | "suffix"
  | "mask"
  | "target"
  | "leadingZeros"
  | "leadingOnes"
  | "deployer"
  | "factory"
  | "initCode"
  | "initCodeFile"
  | "initCodeHash"
  | "saltPrefix"
  | "sender"
  | "chainId"
  | "nonce"
> & { ignoreCase?: true; matchCase?: true; uncompressed?: true; hook?: string[] };

export function withPatternFlags(command: Command) {
  return command
    .argument("[prefix...]", "as the address shows it, such as 1Love, bc1qcat or '0xc0??de'; any one will do")
    .option("--file <file>", "a list of more prefixes; - is standard input")
    .option(
      "--kind <kind>",
      "p2pkh, p2sh-p2wpkh, p2wpkh, p2tr, ethereum or npub (default: by the prefix); solana, create, create2, create3 or x-mask",
    )
    .option("--network <name>", "bitcoin, testnet, litecoin or dogecoin (default: by the prefix)")
    .option("--suffix <text>", "the end of an Ethereum or Solana address")
    .option("--ignore-case", "let letters match in either case")
    .option("--match-case", "hold an Ethereum pattern without capitals to its case too")
    .option("--uncompressed", "P2PKH addresses of uncompressed keys")
    .option("--mask <hex>", "the bits of an Ethereum address, or of the top 64 of x, that must equal --target")
    .option("--target <hex>", "what those bits must be")
    .option("--leading-zeros <n>", "for x-mask: the zero bits that x starts with")
    .option("--leading-ones <n>", "for x-mask: the one bits that x starts with")
    .option("--deployer <address>", "for create2 and create3: the contract that runs CREATE2")
    .option("--factory <name>", "in its place: createx or deterministic-deployment-proxy")
    .option("--init-code <hex>", "for create2: the creation bytecode and the constructor's arguments")
    .option("--init-code-file <file>", "the same in a file, or an artifact of Foundry or Hardhat")
    .option("--init-code-hash <hex>", "or its Keccak-256")
    .option("--salt-prefix <hex>", "the first bytes of the salt")
    .option("--sender <address>", "for createx: the only account that the salt serves")
    .option("--chain-id <n>", "for createx: the only chain on which it does")
    .option("--hook <permissions>", "the bits of a Uniswap v4 hook, as in beforeSwap,afterSwap", collect)
    .option("--nonce <n>", "for create: that of the transaction that deploys (default: 0)");
}

/** The prefixes, and what to call each in an error. */
async function readPrefixes(engine: Engine, given: string[], path: string | undefined) {
  const names = given.map((_, at) => (given.length > 1 ? `Prefix number ${at + 1}` : "The prefix"));
  if (path === undefined) return { prefixes: given, names };
  const [text, name] = [await readText(path), nameOf(path)];
  const { values, lines, notes } = await naming({ text: name }, () => engine.lists.words(text, { column: "prefix" }));
  for (const note of notes) warn(`${name}: ${note}`);
  if (values.length === 0) throw new Failure(`${name} holds no prefix.`);
  return { prefixes: [...given, ...values], names: [...names, ...lines.map((line) => `${name} line ${line}`)] };
}

/** The library checks the kind, and what goes with it. `called` names its arguments in an error. */
export async function readPattern(engine: Engine, operands: string[], flags: PatternFlags) {
  const { initCodeFile, hook } = flags;
  atMostOne({ "--ignore-case": flags.ignoreCase, "--match-case": flags.matchCase });
  atMostOne({ "--init-code": flags.initCode, "--init-code-file": initCodeFile });
  atMostOne({ "--hook": hook, "--mask": flags.mask ?? flags.target });
  const { prefixes, names } = await readPrefixes(engine, operands, flags.file);
  const codeName = initCodeFile === undefined ? "--init-code" : nameOf(initCodeFile);
  const code = initCodeFile === undefined ? flags.initCode : await readText(initCodeFile);
  const refusing = (name: string) => (problem: string) => new Failure(`${name} ${problem}`);
  const [leadingZeros, leadingOnes] = [
    numberOf("--leading-zeros", flags.leadingZeros),
    numberOf("--leading-ones", flags.leadingOnes),
  ];
  if (hook && !flags.kind?.startsWith("create")) {
    throw new Failure("--hook is for a contract. Give --kind create2, create3 or create.");
  }
  const permissions = hook?.flatMap((list) => list.split(/[\s,|]+/)).filter(Boolean);
  const { mask, target } = permissions ? hookBits(permissions, refusing("--hook")) : flags;
  const nonce = bigintOf("--nonce", flags.nonce);
  const pattern = {
    kind: flags.kind ?? ((leadingZeros ?? leadingOnes) === undefined ? undefined : "x-mask"),
    prefix: prefixes.length > 0 ? prefixes : undefined,
    suffix: flags.suffix,
    ignoreCase: flags.matchCase ? false : flags.ignoreCase,
    compressed: flags.uncompressed && false,
    leadingZeros,
    leadingOnes,
    network: flags.network,
    mask: typeof mask === "bigint" ? mask.toString(16) : mask,
    target: typeof target === "bigint" ? target.toString(16) : target,
    deployer: flags.deployer,
    factory: flags.factory,
    initCode: code === undefined ? undefined : initCodeOf(code, refusing(codeName)),
    initCodeHash: flags.initCodeHash,
    saltPrefix: flags.saltPrefix,
    sender: flags.sender,
    chainId: bigintOf("--chain-id", flags.chainId),
    nonce: nonce !== undefined && nonce < 2n ** 53n ? Number(nonce) : nonce,
  } as AnyVanityPattern;
  const called: Names = {
    prefix: prefixes.length > 0 ? names : "The prefix",
    publicKey: "--pubkey",
    publicKeys: "--pubkey",
    compressed: "--uncompressed",
    initCode: codeName,
  };
  return { pattern, prefixes, called };
}
