// `vanity` for contracts, Solana and other networks.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import { assertGenuine } from "../support/addresses.js";
import { place } from "../support/command.js";
import { assertDeploys, INIT_CODE, PROXY_FACTORY, SENDER, saltedAddress } from "../support/contracts.js";
import { addressOfFile } from "../support/solana.js";

const { run, ends, refuses } = place();

test("a salt is found for an artifact and a hook's permissions, and an open one is warned of", async () => {
  const here = place({
    "Hook.json": JSON.stringify({ abi: [], bytecode: INIT_CODE }),
    "None.json": '{"bytecode":"0x"}',
  });
  const hook = `vanity --kind create2 --deployer ${PROXY_FACTORY} --hook BEFORE_SWAP_FLAG,beforeSwapReturnsDelta`;
  const [result] = JSON.parse((await here.run(`${hook} --init-code-file Hook.json --json --out salt.csv`)).stdout);
  assert.equal(BigInt(result.address) & 0x3fffn, 0x88n);
  await assertDeploys(result);
  assert.match(String(here.read("salt.csv")), new RegExp(`"salt".*\r?\n"${result.address}","${result.salt}"`));
  await here.refuses(`${hook} --init-code-file None.json`, /None.json holds no bytecode/);
  await here.refuses(`${hook} --init-code 0x123`, /--init-code has an odd number/);

  const open = await run("vanity 0x?a --kind create3 --factory createx --chain-id 1");
  const [address, salt] = open.stdout.trim().split(" ");
  assert.equal(address, saltedAddress({ kind: "create3", factory: "createx", chainId: 1 }, salt));
  assert.match(open.stderr, /whoever sees this salt/);
  await refuses(`vanity 0xa --kind create3 --factory createx --sender ${SENDER.replace("E", "e")}`, /--sender fails/);
  await refuses("vanity 0xa --kind create3 --factory createx --hub ws://127.0.0.1:1", /a salt is no key/);
});

test("--score prints each best, and keeps the last in its file", async () => {
  const here = place();
  const { stdout } = await here.run("vanity --score leading-zeros --seconds 0.3 --out best.json");
  const [best, ...others] = JSON.parse(here.read("best.json"));
  assertGenuine(best, "ethereum");
  assert.deepEqual([others, stdout.trim().split("\n").at(-1)], [[], `${best.address} ${best.privateKey}`]);
  assert.equal(/^0x(0*)/.exec(best.address)[1].length, best.score);
  await ends(1, "vanity 0x123456789abc --score zero-bytes --seconds 0");
});

test("each Solana key is saved as a keypair file, and none is overwritten", async () => {
  const here = place({ "taken-2.json": "[1]" });
  const keys = JSON.parse((await here.run("vanity A --kind solana --count 2 --json --out id.json")).stdout);
  for (const [at, name] of ["id.json", "id-2.json"].entries()) {
    assert.equal(await addressOfFile(String(here.read(name))), keys[at].address);
    assert.equal(statSync(here.path(name)).mode & 0o777, 0o600);
  }
  await here.refuses("vanity A --kind solana --count 2 --out taken.json", /taken-2.json exists/);
});

test("a network is named, or shown by the prefix", async () => {
  const [key] = JSON.parse((await run("vanity ca --kind p2wpkh --network litecoin --json")).stdout);
  assert.match(key.address, /^ltc1qca/);
  assertGenuine(key, "p2wpkh", true, "litecoin");
});
