// Every example of every tool. The code that Copy gives is run in Node, and compared with the page's result.
import assert from "node:assert/strict";
import { test } from "node:test";
import { open } from "../../pkg/index.js";
import { assertAccessible, assertLooksRight } from "../support/accessible-page.js";
import { copied, finished, goTo, openPage, shownValue } from "../support/page.js";

const AsyncFunction = (async () => {}).constructor;

/** What the code prints. `onOpen` gets its engine. */
async function printedBy(code, onOpen) {
  const printed = [];
  const openOnCpu = async () => {
    const engine = await open({ backend: "cpu" });
    onOpen?.(engine);
    return engine;
  };
  const body = code.replace('import { open } from "fieldhop";', "");
  await new AsyncFunction("open", "console", body)(openOnCpu, { log: (value) => printed.push(value) });
  return printed;
}

/** The lines of those of the page's values that are there. */
async function linesOf(tool, ...labels) {
  const lines = [];
  for (const name of labels) {
    const value = tool.getByRole("group", { name, exact: true });
    if ((await value.count()) === 0) continue;
    const isCut = (await value.locator(".hint").count()) > 0;
    lines.push(...(isCut ? await copied(tool, name) : await shownValue(tool, name)).trim().split("\n"));
  }
  return lines;
}

function same(...labels) {
  return async (tool, printed) => assert.deepEqual(printed.join("\n").split("\n"), await linesOf(tool, ...labels));
}

async function sameKeys(tool, printed) {
  const several = (await tool.locator("td span > code").allTextContents()).map((key) => key.padStart(64, "0"));
  const keys = [...several, ...(await linesOf(tool, "Private key"))];
  assert.deepEqual(printed, keys.length > 0 ? keys : ["not found"]);
}

/** How each tool's result is compared. Where it is random, what is not left to chance must agree. */
/** What an example's address looks like, where its label does not start with that. */
const SHAPES = { "Most zeros": /^0x00/, "A swap hook": /[048c]0c0$/i, "CREATE3 by CreateX": /^0xf0.d/i };

async function shaped(tool, [{ address }], example) {
  const shape = SHAPES[example] ?? new RegExp(`^${example.split(" ")[0]}`, "i");
  for (const one of [address, await shownValue(tool, "Address")]) assert.match(one, shape);
}

const CHECKS = {
  "kangaroo/solve": sameKeys,
  "kangaroo/merge": sameKeys,
  async "kangaroo/tables"(tool, [{ kind, tableBits }]) {
    assert.equal(kind, "table");
    await tool.getByText(`up to 2^${tableBits} wide`).waitFor();
  },
  "vanity/search": shaped,
  "vanity/contract": shaped,
  "vanity/split": (_, [{ privateKey }]) => assert.match(privateKey, /^[0-9a-f]{64}$/),
  async "vanity/combine"(tool, [{ address }]) {
    assert.equal(address, await shownValue(tool, "Address"));
    assert.doesNotMatch(await tool.locator(".snippet").textContent(), /[0-9a-f]{64}/);
  },
  "tip5/hash": same("Digest", "Digests"),
  "tip5/merkle": same("Root", "Path, from the leaf up"),
  "tip5/mine": same("Nonce", "Digest"),
  "fields/arithmetic": same("Results"),
  "fields/ntt": same("Values"),
  "fields/polynomials": same("Product"),
  "fields/hashes": same("Hashes", "Root"),
  async "csidh/exchange"(tool, printed, example) {
    const shown = await linesOf(tool, "Alice’s public key", "Bob’s public key", "Alice’s secret", "Bob’s secret");
    const certain = { "Random keys": 0, "A published key": 1, "One step each": 4 }[example];
    assert.deepEqual([printed.length, printed[2], printed.slice(0, certain)], [4, printed[3], shown.slice(0, certain)]);
  },
  async "csidh/batch"(tool, printed, example) {
    const shown = await linesOf(tool, "New private keys", "Public keys", "Shared secrets", "Verdicts");
    const form = (line) => (example.endsWith("key pairs") ? line.length : line.replace(/^line \d+: /, ""));
    assert.deepEqual(printed.map(form), shown.map(form));
  },
};

test("without WebGPU, every tool is accessible, and the code of each example prints the page's result", async (t) => {
  const page = await openPage(t, "kangaroo");
  assert.match(await page.locator("#notices").textContent(), /runs on the CPU.*chrome:\/\/flags/);
  page.on("dialog", (dialog) => dialog.accept());
  const ids = await page.locator("[data-tool]").evaluateAll((tools) => tools.map((tool) => tool.dataset.tool));
  assert.ok(ids.length > 1);
  for (const id of ids) {
    const tool = await goTo(page, id);
    assert.match(await tool.locator(".summary").textContent(), /\w.*\.$/, id);
    assert.match(await tool.locator(".snippet code").textContent(), /await open\(\)/, id);
    await assertAccessible(page, id);
    if (id.startsWith("device/")) continue;
    const chips = await tool.locator(".chip").all();
    for (const [at, chip] of (chips.length > 0 ? chips : [tool.locator(".primary")]).entries()) {
      const example = await chip.textContent();
      await t.test(`${id}: ${example}`, async () => {
        const before = await tool.locator(".snippet code").textContent();
        // The status is set within the click.
        const hasStarted = await chip.evaluate((button) => {
          button.click();
          return button.closest("[data-status=running]") !== null;
        });
        if (hasStarted) await finished(tool);
        else await tool.locator(".snippet code", { hasNotText: before }).waitFor();
        await tool.locator(".snippet code", { hasText: "console.log" }).waitFor();
        if (at === 0) await assertLooksRight(page, id);
        const code = await copied(tool, "code");
        if (hasStarted) return CHECKS[id](tool, await printedBy(code), example);
        // An example that takes hours is accepted, and is still at work when its engine closes.
        await assert.rejects(
          printedBy(code, (engine) => setTimeout(engine.close, 50)),
          { code: "closed" },
        );
      });
    }
  }
});
