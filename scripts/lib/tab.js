// Runs benchmarks in a tab of headless Chrome.
import { launchChrome } from "./launch.js";
import { serve } from "./serve.js";
import { root } from "./shell.js";

// On Linux, headless Chrome reaches a real GPU only through Vulkan, and only if told to.
const LINUX_FLAGS = ["--use-angle=vulkan", "--enable-features=Vulkan", "--disable-vulkan-surface"];

/**
 * @param {import("../../www/bench/harness.js").Request} request
 * @param {import("../../www/bench/harness.js").Listener} listener
 */
export async function runInTab(request, listener) {
  // With those flags, Chrome never answers a request for an adapter if it finds only Mesa's software driver.
  process.env.VK_LOADER_DRIVERS_DISABLE ??= "lvp*";
  const browser = await launchChrome(["--enable-gpu", ...(process.platform === "linux" ? LINUX_FLAGS : [])]);
  const site = await serve(root);
  try {
    const page = await browser.newPage();
    await page.exposeFunction("listener", listener);
    // Any document of the site will do, since the scripts are imported from it.
    await page.goto(`${site.url}package.json`);
    return await page.evaluate(async (request) => {
      const [{ open }, { runOn }] = await Promise.all([import("/pkg/index.js"), import("/www/bench/harness.js")]);
      const run = () => runOn(open, request, globalThis.listener);
      // Without any driver, Chrome may offer no adapter until it has started again on its own software.
      return run().catch((error) => (error.code === "no-webgpu" ? run() : Promise.reject(error)));
    }, request);
  } finally {
    await browser.close();
    site.close();
  }
}
