// What people know a contract by, as the page and the command turn it into a pattern.

/** Makes the error for a problem, which is a sentence without its subject. */
type Refuse = (problem: string) => Error;

/** The permissions of a Uniswap v4 hook, from bit 13 of its address down to bit 0, as `Hooks.sol` has them. */
export const HOOK_PERMISSIONS = [
  "beforeInitialize",
  "afterInitialize",
  "beforeAddLiquidity",
  "afterAddLiquidity",
  "beforeRemoveLiquidity",
  "afterRemoveLiquidity",
  "beforeSwap",
  "afterSwap",
  "beforeDonate",
  "afterDonate",
  "beforeSwapReturnDelta",
  "afterSwapReturnDelta",
  "afterAddLiquidityReturnDelta",
  "afterRemoveLiquidityReturnDelta",
];

/** The bits of a hook with just these permissions. Their constants, as in `BEFORE_SWAP_FLAG`, are read too. */
export function hookBits(names: string[], refuse: Refuse) {
  const plain = (name: string) => name.toLowerCase().replace(/[_-]|flag$|(?<=return)s/g, "");
  const given = names.map(plain);
  if (!given.every((name) => HOOK_PERMISSIONS.some((known) => plain(known) === name))) {
    throw refuse(`has a name that is no permission. They are ${HOOK_PERMISSIONS.join(", ")}.`);
  }
  const has = (name: string) => given.includes(plain(name));
  for (const name of HOOK_PERMISSIONS.filter(has)) {
    const action = name.replace("ReturnDelta", "");
    if (!has(action)) throw refuse(`has ${name} without ${action}, which Uniswap refuses. Add that.`);
  }
  return { mask: 0x3fffn, target: HOOK_PERMISSIONS.reduce((bits, name) => 2n * bits + BigInt(has(name)), 0n) };
}

interface Artifact {
  abi?: { type?: string; inputs?: unknown[] }[];
  bytecode?: string | { object?: string };
}

/** Hex as it is, or the bytecode in an artifact of Foundry or Hardhat. */
export function initCodeOf(text: string, refuse: Refuse) {
  let code: unknown = text.trim();
  if (text.trim().startsWith("{")) {
    let artifact: Artifact;
    try {
      artifact = JSON.parse(text.trim());
    } catch {
      throw refuse("is not whole JSON. Give all of the artifact, or its bytecode in hex.");
    }
    if ([artifact.abi].flat().some((item) => item?.type === "constructor" && item.inputs?.length)) {
      throw refuse("is an artifact whose constructor takes arguments. Give its bytecode followed by those, in hex.");
    }
    code = typeof artifact.bytecode === "object" ? artifact.bytecode?.object : artifact.bytecode;
  }
  if (typeof code === "string" && !/^(0x)?$/i.test(code)) return code;
  throw refuse("holds no bytecode. An interface or an abstract contract has none.");
}
