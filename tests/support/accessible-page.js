// What every tool's looks must pass. `where` is the tool's id, and after a comma its state.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const PHONE = { width: 360, height: 740 };

/** `rules` leaves out the others. */
export async function assertAccessible(page, where, rules) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(AXE);
  const options = { runOnly: rules, resultTypes: ["violations"] };
  // The frame is the same around every tool, so it is checked with the first alone.
  const scope = where.startsWith("kangaroo/solve") ? "html" : `[data-tool="${where.split(",")[0]}"]`;
  const violations = await page.evaluate(async (given) => (await axe.run(...given)).violations, [scope, options]);
  const found = violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html).join(" ")}`);
  assert.deepEqual(found, [], where);
}

async function assertFitsPhone(page, where) {
  const desktop = page.viewportSize();
  await page.setViewportSize(PHONE);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width, where);
  await page.setViewportSize(desktop);
}

/** In both themes, and on a phone. */
export async function assertLooksRight(page, id) {
  await assertAccessible(page, `${id}, light`);
  await page.emulateMedia({ colorScheme: "dark" });
  await assertAccessible(page, `${id}, dark`, ["color-contrast", "link-in-text-block"]);
  await page.emulateMedia({ colorScheme: "light" });
  await assertFitsPhone(page, id);
}
