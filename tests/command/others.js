// The other subcommands, the help, and the flags that all share.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import { assertGenuine, expectedKey } from "../support/addresses.js";
import { engine, place, project } from "../support/command.js";
import { linkPackage } from "../support/project.js";

const { tip5 } = engine;
const { run, ends, refuses, start } = place();

test("each subcommand's help has an example", async () => {
  const names = [...(await run("--help")).stdout.split("Commands:")[1].matchAll(/^ {2}(?!help|fieldhop)(\w+)/gm)].map(
    ([, name]) => name,
  );
  assert.equal(
    names.join(" "),
    "solve vanity keygen combine mine table merge inspect hub work jobs devices selftest bench",
  );
  for (const name of names)
    assert.match((await run(`${name} --help`)).stdout, new RegExp(`Examples:\n +fieldhop ${name}`));
  assert.match((await run("mine --version")).stdout, /^\d+\.\d+\.\d+\n$/);
  await refuses("vanity 1A --thread 2", /Did you mean --threads\?/);
  await refuses("vanity 1A --load 50", /--load must be from 0.05 to 1/);
});

test("vanity gives the API's results, and its file has them too", async () => {
  const here = place();
  const { stdout, stderr } = await here.run(
    "vanity cat --kind npub --count 3 --threads 2 --load 90% --json --out keys",
  );
  const keys = JSON.parse(stdout);
  assert.deepEqual(
    keys.map(({ address }) => address.slice(0, 8)),
    Array(3).fill("npub1cat"),
  );
  for (const key of keys) assertGenuine(key, "npub");
  assert.deepEqual([JSON.parse(here.read("keys")), statSync(here.path("keys")).mode & 0o777], [keys, 0o600]);
  assert.match(stderr, /2 threads, for 90% .*\n.*\nJob: 3 npub keys for cat, among about 98.3 k keys\nExpected time: /);
});

test("vanity reads a list, names a bad prefix by its line, and keeps its keys when it is stopped", async () => {
  const here = place({ "names.csv": "owner;prefix\r\nAnn;1A\r\nBen;1BenBenBen\r\n" });
  const search = here.start("vanity --file names.csv --each --out keys.txt");
  await search.until(({ stdout }) => stdout);
  const { status, stdout } = await search.kill("SIGINT");
  const [address, privateKey, wif] = stdout.trimEnd().split(" ");
  const expected = expectedKey("p2pkh", privateKey);
  assert.deepEqual(
    [status, address, wif, String(here.read("keys.txt"))],
    [130, expected.address, expected.wif, stdout],
  );
  await refuses("vanity --file -", /standard input line 3 /, { input: "1A\n\n1O" });
  assert.match((await run("vanity --file -", { input: "1A\n".repeat(20_000) })).stdout, /^1A/);
});

test("a split key goes from keygen through vanity to combine", async () => {
  const here = place();
  const publicKey = (await here.run("keygen --out mine.key")).stdout.trim();
  const [address, partialKey] = (await here.run(`vanity bc1qca --pubkey ${publicKey}`)).stdout.trim().split(" ");
  const key = JSON.parse((await here.run(`combine ${partialKey} --key-file mine.key --json`)).stdout);
  assert.deepEqual([key.address, expectedKey("p2wpkh", key.privateKey).address], [address, address]);
  await here.refuses(`combine ${partialKey}`, /The private key /, { env: { FIELDHOP_KEY: "1" } });
});

test("mine gives the lowest nonce, says where to go on, and reads lists as the library does", async () => {
  const { nonce, digest } = await tip5.mine({ message: [7654321n, 2n], target: 2n ** 54n });
  const { stdout } = await run("mine --file - --header --bits 10 --json", { input: '0\n"7,654,321"\n2\n' });
  assert.deepEqual(JSON.parse(stdout), { nonce: String(nonce), digest: digest.map(String) });
  await ends(1, `mine 7654321 0x2 --bits 10 --count ${nonce}`);
  for (const list of ["4,,6", "[0; 10]", "1;2,5", "[1,2],[3"])
    await refuses(["mine", list, "--bits", "1"], /The message line 1/);

  const search = start("mine 1 --bits 60 --threads 1");
  await search.until(({ stderr }) => stderr.includes("Expected time"));
  assert.match((await search.kill("SIGTERM")).stderr, /Go on with --first-nonce [1-9]\d*\./);
});

test("selftest and bench report on the device", async () => {
  const tested = JSON.parse((await run("selftest --backend cpu --threads 1 --json")).stdout);
  assert.ok(["kangaroo", "vanity", "tip5", "csidh"].every((job) => tested.results.some(({ name }) => name === job)));
  const { threads, results } = JSON.parse((await run("bench kangaroo.first-key --threads 2 --json")).stdout);
  assert.deepEqual([threads, results.map(({ name, value }) => [name, value > 0])], [2, [["kangaroo.first-key", true]]]);
});

test("--backend webgpu fails without the package, and with it --adapter takes a name that devices lists", async () => {
  assert.match((await ends(3, "selftest --backend webgpu")).stderr, /npm install webgpu/);
  linkPackage(project, "webgpu");
  const { adapters } = JSON.parse((await run("devices --json")).stdout);
  assert.ok(adapters.some(({ name }) => name.includes("SwiftShader")));
  const { stdout, stderr } = await run("mine 1 2 3 --bits 6 --adapter swiftshader --json");
  assert.match(stderr, /Device: SwiftShader/);
  assert.equal(JSON.parse(stdout).nonce, String((await tip5.mine({ message: [1n, 2n, 3n], target: 2n ** 58n })).nonce));
  await refuses("selftest --adapter voodoo", /There are: .*SwiftShader/);
});
