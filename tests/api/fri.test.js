// The native tests put the fixture before a verifier that is written on twenty-first.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { root } from "../../scripts/lib/shell.js";
import { node } from "../support/project.js";

const fixture = JSON.parse(readFileSync(new URL("../fixtures/fri-proof.json", import.meta.url), "utf8"));

test("examples/fri.mjs prints the proof that the verifier accepts", async () => {
  const printed = await node(root, "examples/fri.mjs", "cpu", String(fixture.logRows), String(fixture.queries));
  assert.deepEqual(JSON.parse(printed), fixture);
});
