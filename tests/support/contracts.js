// Contracts' addresses as viem derives them, and as an EVM deploys them.
import assert from "node:assert/strict";
import { createEVM } from "@ethereumjs/evm";
import { createAccount, createAddressFromString } from "@ethereumjs/util";
import { bytesToHex, concat, getAddress, getContractAddress, hexToBytes, keccak256, pad, toHex } from "viem/utils";

export const CREATEX = "0xba5Ed099633D3B313e4D5F7bdc1305d3c28ba5Ed";
export const PROXY_FACTORY = "0x4e59b44847b379578588920cA78FbF26c0B4956C";
export const SENDER = getAddress(`0x${"5e4d".repeat(10)}`);
/** It leaves the code 0x2a. */
export const INIT_CODE = "0x602a60005360016000f3";
/** The init code of Solady's CREATE3 proxy, which runs CREATE on its calldata. */
const PROXY = "0x67363d3d37363d34f03d5260086018f3";
/** Runs CREATE2 on a salt and the init code after it, and returns the address. */
const FACTORY = "0x3660006000376000516020360360206000f560005260206000f3";

/** The salt that CREATE2 gets. */
function usedSalt({ factory, sender, chainId }, salt) {
  const guards = [sender, chainId && toHex(chainId)].filter(Boolean).map((guard) => pad(guard));
  return factory === "createx" ? keccak256(concat([...guards, salt])) : salt;
}

export function saltedAddress(pattern, salt) {
  const from = pattern.deployer ?? (pattern.factory === "createx" ? CREATEX : PROXY_FACTORY);
  const code = pattern.initCodeHash ? { bytecodeHash: pattern.initCodeHash } : { bytecode: pattern.initCode ?? PROXY };
  const address = getContractAddress({ opcode: "CREATE2", from, salt: usedSalt(pattern, salt), ...code });
  return pattern.kind === "create2" ? address : getContractAddress({ from: address, nonce: 1n });
}

/** Deploys `INIT_CODE` with a result, and asserts that its code is then at the result's address. */
export async function assertDeploys({ kind, address, salt, deployer, account, nonce }) {
  const evm = await createEVM();
  const at = (text) => createAddressFromString(text.toLowerCase());
  const call = async (to, data) => (await evm.runCall({ to: at(to), data: hexToBytes(data) })).execResult.returnValue;
  if (kind === "create") {
    await evm.stateManager.putAccount(at(account), createAccount({ nonce: BigInt(nonce) }));
    await evm.runCall({ caller: at(account), data: hexToBytes(INIT_CODE) });
  } else {
    await evm.stateManager.putCode(at(deployer), hexToBytes(FACTORY));
    const made = await call(deployer, concat([salt, kind === "create2" ? INIT_CODE : PROXY]));
    if (kind === "create3") await call(bytesToHex(made.subarray(12)), INIT_CODE);
  }
  assert.equal(bytesToHex(await evm.stateManager.getCode(at(address))), "0x2a");
}
