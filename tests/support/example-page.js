// Opens pages that use the package, and reads what they write into their `<output>`.
import { after } from "node:test";
import { serve } from "../../scripts/lib/serve.js";
import { launchBrowser } from "./browser.js";

const browser = await launchBrowser();
after(() => browser.close());

export async function outputOf(url) {
  const page = await browser.newPage();
  const failure = new Promise((_, reject) => page.on("pageerror", reject));
  try {
    await page.goto(url);
    return await Promise.race([page.locator("output:not(:empty)").textContent({ timeout: 180_000 }), failure]);
  } finally {
    await page.close();
  }
}

export async function servedOutput(t, folder, base, path = "") {
  const site = await serve(folder, base);
  t.after(site.close);
  return outputOf(site.url + path);
}
