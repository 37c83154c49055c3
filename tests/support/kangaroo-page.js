// Drives the kangaroo panel.
import { backendOf, fillIn, press, setLoad, shownValue, toolOf } from "./page.js";
import { publicKeyOf } from "./work-files.js";

export { publicKeyOf };

export async function shownKey(tool) {
  return BigInt(`0x${await shownValue(tool, "Private key")}`);
}

export const KEY = 0x29_e377_9b97n;

export function savedSearches(page) {
  return page.getByRole("region", { name: "Saved searches" });
}

/**
 * Starts the search for KEY at the lowest load, and waits until `locator` is there. About one search in a few hundred is
 * lucky enough to end before that, and is then started again.
 */
export async function startSlowly(page, locator, label = "") {
  const tool = toolOf(page);
  const ended = tool.locator("[data-status=done], [data-status=failed]");
  await setLoad(page, 5);
  // Either range takes its backend some seconds at full load.
  const End = (await backendOf(page)) === "cpu" ? "1ffffffffff" : "3fffffffff";
  await fillIn(tool, { "Public key": `${publicKeyOf(KEY)} ${label}`, Start: "2000000000", End });
  for (let tries = 0; tries < 3; tries++) {
    await press(tool, "Solve");
    await locator.or(ended).first().waitFor();
    if ((await ended.count()) === 0) return;
  }
  throw new Error(`The search ended by itself: ${await tool.locator(".output").textContent()}`);
}
