// `--work`, under signals, kills and a full disk, and the subcommands for saved work.
import assert from "node:assert/strict";
import { appendFileSync, existsSync, readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { engine, place } from "../support/command.js";
import { fixture, publicKeyOf } from "../support/work-files.js";

const { kangaroo } = engine;
const P30 = publicKeyOf(0x3d94cd64n);
const ENDLESS = `solve --pubkey ${P30} --bits 62 --threads 1 --work w`;
const sizeOf = (here) => statSync(here.path("w"), { throwIfNoEntry: false })?.size ?? 0;

test("work outlives kill -9, a torn end, SIGINT and SIGTERM, and is kept from a second process", async () => {
  const here = place();
  const steps = () => kangaroo.inspect(here.read("w")).operations;
  const first = here.start(ENDLESS);
  await first.until(() => sizeOf(here) > 0);
  const [saved, { ino }] = [here.read("w"), statSync(here.path("w"))];
  // It has no terminal, so it outlives a hang-up.
  first.kill("SIGHUP");
  symlinkSync("w", here.path("link"));
  await here.refuses(`${ENDLESS.slice(0, -2)} link`, /link is in use by another fieldhop process/);
  await first.until(
    ({ stderr }) => sizeOf(here) > saved.length && /% chance, .* steps\/s, about .* left.*\n/.test(stderr),
  );
  await first.kill("SIGKILL");
  // Saving only appends.
  const { ino: later, mode } = statSync(here.path("w"));
  assert.deepEqual([here.read("w").subarray(0, saved.length), later, mode & 0o777], [saved, ino, 0o600]);

  for (const [signal, end] of [
    ["SIGKILL", saved.subarray(0, -9)],
    ["SIGINT", Buffer.alloc(99)],
    ["SIGTERM", ""],
  ]) {
    const before = steps();
    appendFileSync(here.path("w"), end);
    const size = sizeOf(here);
    // The work names its own job.
    const next = here.start("solve --work w --threads 2 --json");
    // The size already changes when the torn end is cut off, just before the first new piece is written.
    await next.until(({ stderr }) => stderr.includes("Expected time") && sizeOf(here) !== size && steps() > before);
    const { status, stdout, stderr } = await next.kill(signal);
    assert.match(stderr, /Resuming w: /);
    assert.ok(steps() > before);
    if (signal === "SIGKILL") continue;
    assert.deepEqual([status, JSON.parse(stdout).keys[0].status], [130, "open"]);
    // Only the last save is one piece, with the walkers in it.
    assert.equal(Number(here.read("w").readBigUInt64LE(8)), sizeOf(here));
  }
  assert.deepEqual(readdirSync(here.path(".")).sort(), ["link", "w"]);
  assert.ok((await kangaroo.merge([here.read("w")])).confidences[0] < 0.01);
});

test("a full disk stops the search, and leaves what was saved", { skip: process.platform === "win32" }, async () => {
  const here = place();
  const first = here.start(ENDLESS);
  await first.until(() => sizeOf(here) > 0);
  await first.kill("SIGKILL");
  const before = here.read("w");
  const shell = (line) => `ulimit -f ${Math.ceil(before.length / 512)}; exec ${line}`;
  const { stderr } = await here.ends(3, ENDLESS, { shell });
  assert.match(stderr, /error: w cannot be written: the file has reached the size/);
  assert.deepEqual(here.read("w").subarray(0, before.length), before);
  assert.ok(kangaroo.inspect(here.read("w")).operations >= kangaroo.inspect(before).operations);
  assert.deepEqual(readdirSync(here.path(".")), ["w"]);
});

test("a file of another job, or of no job, is refused and left alone", async () => {
  for (const [content, message] of [
    [fixture("work-v1-a"), /w is of another job: the ranges differ/],
    [Buffer.from("notes"), /w is not a Fieldhop work file/],
  ]) {
    const here = place({ w: content });
    await here.refuses(ENDLESS, message);
    assert.deepEqual(here.read("w"), content);
  }
});

test("a file that another program writes meanwhile is left to it", async () => {
  const here = place();
  const search = here.start(ENDLESS);
  await search.until(() => sizeOf(here) > 0);
  writeFileSync(here.path("w"), "theirs");
  assert.match((await search.ended).stderr, /w was changed by another process/);
  assert.equal(String(here.read("w")), "theirs");
});

test("the library's files merge, resume and are described, as is a stored journal", async () => {
  const here = place({ a: fixture("work-v1-a"), b: fixture("work-v1-b"), journal: fixture("journal-v1") });
  const line = `${P30} ${"3d94cd64".padStart(64, "0")}\n`;
  assert.equal((await here.run("merge a b --out all")).stdout, line);
  assert.equal(statSync(here.path("all")).mode & 0o777, 0o600);
  await here.refuses("merge a --out b", /b exists/);
  await here.refuses("merge a journal --out c", /journal is of another job/);
  assert.ok(!existsSync(here.path("c")));
  assert.equal((await here.run(`solve --pubkey ${P30} --bits 30 --work a`)).stdout, line);

  const { kind, start, publicKeys, operations, points } = JSON.parse((await here.run("inspect journal --json")).stdout);
  assert.deepEqual([kind, start, publicKeys], ["search", (2n ** 55n).toString(16), [P30]]);
  const merged = kangaroo.inspect((await kangaroo.merge([fixture("journal-v1")])).work);
  assert.deepEqual([operations, points], [merged.operations, merged.points]);
  assert.ok(points > 0);
});

test("a table is made, and serves a search", async () => {
  const here = place();
  assert.match(
    (await here.run("table --bits 29 --operations 2e5 --memory 1MB --out t --work w")).stdout,
    /kind +table/,
  );
  assert.match((await here.run(`solve --pubkey ${P30} --bits 30 --table t`)).stdout, /3d94cd64\n$/);
});
