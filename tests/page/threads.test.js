// The CPU's workers in a browser, on a host that sends no special headers.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { serve } from "../../scripts/lib/serve.js";
import { root } from "../../scripts/lib/shell.js";
import { launchBrowser } from "../support/browser.js";

const [site, browser] = [await serve(`${root}/pkg`, "/"), await launchBrowser({ webgpu: false })];
after(() => browser.close().then(site.close));

test("mining on two workers gives the lowest nonce, though one is ended from outside", async () => {
  const page = await browser.newPage();
  await page.goto(`${site.url}errors.js`);
  const { isolated, started, nonces } = await page.evaluate(async () => {
    let started = 0;
    globalThis.Worker = class extends Worker {
      number = ++started;
      postMessage(message) {
        super.postMessage(message);
        if (this.number === 1 && message.task) this.terminate();
      }
    };
    const { open } = await import("/index.js");
    const nonces = [];
    for (const threads of [1, 2]) {
      const engine = await open({ backend: "cpu", threads });
      nonces.push((await engine.tip5.mine({ message: [1n, 2n, 3n], target: 2n ** 50n })).nonce);
      engine.close();
    }
    return { isolated: crossOriginIsolated, started, nonces };
  });
  assert.deepEqual([isolated, started, nonces[1]], [false, 3, nonces[0]]);
});

test("auto stays on one thread where no worker may start, and a count is refused", async () => {
  const page = await browser.newPage();
  const body = `<meta http-equiv="Content-Security-Policy" content="worker-src 'none'">`;
  await page.route(`${site.url}strict`, (route) => route.fulfill({ contentType: "text/html", body }));
  await page.goto(`${site.url}strict`);
  const [threads, refusal] = await page.evaluate(async () => {
    const { open } = await import("/index.js");
    const { info } = await open({ backend: "cpu", threads: "auto" });
    return [info.threads, await open({ backend: "cpu", threads: 2 }).catch((error) => error.message)];
  });
  assert.equal(threads, 1);
  assert.match(refusal, /^threads is 2, but no worker starts here \(the page must allow worker-src blob:\)/);
});
