// What `solve` reads, says and writes.
import assert from "node:assert/strict";
import { existsSync, statSync } from "node:fs";
import { test } from "node:test";
import { place } from "../support/command.js";
import { publicKeyOf } from "../support/work-files.js";

const hex = (key) => key.toString(16).padStart(64, "0");
const [a, b, puzzle30] = [0x3d94cn, 0xb862an, 0x3d94cd64n];
const [A, B, P30] = [a, b, puzzle30].map(publicKeyOf);
const WIF = "KwDiBf89QgGbjEhKnhXJuH7LrciVrZi3qYjgd9M8???SC5MyERoW";
const { run, ends, refuses } = place();

test("without the webgpu package it solves on the CPU, and says first what, how long, why and how to get the GPU", async () => {
  const { stdout, stderr } = await run(`solve --pubkey ${P30} --bits 30 --json`);
  const keys = [{ publicKey: P30, label: "", status: "found", privateKey: hex(puzzle30), confidence: null }];
  const bounds = { start: "20000000", end: "3fffffff", stride: "1" };
  assert.deepEqual(JSON.parse(stdout), { format: "fieldhop-kangaroo-results", version: 1, ...bounds, keys });
  assert.match(stderr, /^Device: the CPU, with \d+ thread.*\n.*not installed.*npm install webgpu.*\n/);
  assert.match(stderr, /\nJob: .* 2\^29 candidates from 0x20000000 to 0x3fffffff\nExpected time: .*\n(.*\n)*Found/);
  assert.ok(!stderr.includes("\r") && !stderr.includes("\x1b"));
});

test("job files give the same keys in every layout, also from standard input", async () => {
  const script = `21${A}ac`;
  const layouts = [
    `20000\r\n3ffff\r\n${A.slice(1)}\r\n80000\r\nfffff\r\n${B}\r\n`,
    `${script},20000,3ffff\n${B},2^19,2^20-1\n`,
    `\uFEFFsep=;\nMy puzzles\nend;public key;start\n3ffff;${A};20000\nfffff;${B};80000\n`,
    `20000..3ffff\n${A}\n80000-fffff\n${B}`,
  ];
  for (const input of layouts) assert.equal((await run("solve", { input })).stdout, `${A} ${hex(a)}\n${B} ${hex(b)}\n`);
  const numbered = await run("solve - --range 20000:fffff", { input: `1 ${A}\n2 ${B}` });
  assert.deepEqual(numbered.stdout.match(/ \w{64}/g), [` ${hex(a)}`, ` ${hex(b)}`]);
});

test("its results of several jobs are whole in each format, and load again", async () => {
  const here = place({ "jobs.txt": `20000:3ffff\n${A} =cmd\n80000:fffff\n${B}\n` });
  const { stdout } = await here.run("solve jobs.txt --json --out keys.csv");
  assert.deepEqual(
    JSON.parse(stdout).keys.map(({ start, privateKey }) => [start, privateKey]),
    [
      ["20000", hex(a)],
      ["80000", hex(b)],
    ],
  );
  assert.match(String(here.read("keys.csv")), /"'=cmd"/);
  assert.equal(statSync(here.path("keys.csv")).mode & 0o777, 0o600);
  for (const input of [stdout, here.read("keys.csv")]) {
    assert.deepEqual((await run("solve", { input })).stdout.match(/ \w{64}/g), [` ${hex(a)}`, ` ${hex(b)}`]);
  }
});

test("a file that is not UTF-8 is read with a note, and a label cannot steer the terminal", async () => {
  const input = Buffer.from(`20000:3ffff\n${A} J\xfcrgen\x92s \x1b[2J`, "latin1");
  const { stdout, stderr } = await run("solve", { input });
  assert.ok(stdout.startsWith(`${A} ${hex(a)} J`) && !(stdout + stderr).includes("\x1b"));
  assert.match(stderr, /not UTF-8/);
});

test("decimal bounds miss with a hint, and --decimal finds the key", async () => {
  const words = `solve --pubkey ${A} --start 131072 --end 262143`;
  const { stdout, stderr } = await ends(1, words);
  assert.equal(stdout, `${A} not-found\n`);
  assert.match(stderr, /read as hex.*--decimal/);
  assert.equal((await run(`${words} --decimal --stride 4`)).stdout, `${A} ${hex(a)}\n`);
});

test("a template comes from a flag, a file or the environment, and is not repeated", async () => {
  const here = place({ "wif.txt": `\uFEFF${WIF}\r\n` });
  const words = `solve --pubkey ${P30}`;
  const env = { FIELDHOP_TEMPLATE: WIF };
  for (const [more, options] of [[" --template 3d??cd??"], [" --template-file wif.txt"], ["", { env }]]) {
    const { stdout, stderr } = await here.run(words + more, options);
    assert.equal(stdout, `${P30} ${hex(puzzle30)}\n`);
    assert.doesNotMatch(stderr, /KwDi|3d\?|3d94/);
  }
});

test("bad input is refused by its flag or line, and no secret is repeated", async () => {
  const secret = "7".repeat(31) + "a".repeat(33);
  const messages = [
    await refuses(`solve --pubkey ${A} --pubkey ${secret} --bits 20`, /--pubkey number 2 looks like a private key/),
    await refuses("solve --bits 20", /standard input .*line 1.*private key/, { input: `${secret}\n${secret}\n` }),
    await refuses(`solve ${secret} --bits 20`, /looks like a key/),
    await refuses(`solve --templte=${secret}`, /Did you mean --template\?/),
    await refuses(secret, /unknown command/),
  ];
  assert.doesNotMatch(messages.join(), /777/);
  await refuses("solve", /standard input line 1/, { input: `2000 0000\n3fff ffff\n${A}` });
  await refuses(`solve --pubkey ${A} --bits 20 --range 1:2`, /--bits cannot go with --range/);
  await refuses("solve --bits 20", /cannot go with the file's range/, { input: `1:ff\n${A}` });
  await refuses(`solve --pubkey ${A} --bits 200`, /The limit is 2\^160/);
});

test("an --out that exists or cannot be written is refused before the search", async () => {
  const here = place({ "keys.txt": "precious" });
  const words = `solve --pubkey ${A} --bits 90 --work w --out`;
  await here.refuses(`${words} keys.txt`, /keys.txt exists/);
  await here.refuses(`${words} missing/keys.txt`, /cannot be written: no such file or directory/);
  assert.deepEqual([String(here.read("keys.txt")), existsSync(here.path("w"))], ["precious", false]);
});

test("a key is on the disk as soon as it is found, and a resumed run writes beside it", async () => {
  const here = place({ jobs: `20000:fffff\n${A}\n${B}\n2^89:2^90\n${P30}` });
  const words = "solve jobs --work job.work --out keys.json --threads 1";
  for (const out of ["keys.json", "keys-2.json"]) {
    const search = here.start(words);
    await search.until(({ stderr }) => stderr.includes("Job 2 of 2"));
    await search.kill("SIGKILL");
    assert.deepEqual(
      JSON.parse(here.read(out)).keys.map(({ privateKey }) => privateKey),
      [hex(a), hex(b)],
    );
  }
});

test("a terminal gets a bar with the chance, the rate and the time left, and NO_COLOR no colour", {
  skip: process.platform !== "linux",
}, async () => {
  const shell = (line) => `exec script -qec '${line}' /dev/null`;
  for (const NO_COLOR of ["", "1"]) {
    const search = place().start(`solve --pubkey ${A} --bits 70 --threads 1`, {
      shell,
      env: { NO_COLOR, TERM: "xterm" },
    });
    await search.until(({ stdout }) => /\r.*░+ [^\n]*% chance, [\d.]+ \w? ?steps\/s, about .* left/.test(stdout));
    assert.equal((await search.kill("SIGTERM")).stdout.includes("\x1b["), !NO_COLOR);
  }
});
