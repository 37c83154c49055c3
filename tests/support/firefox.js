// Headless Firefox with WebGPU, on lavapipe where that is installed. It needs no driver: the page posts its answer.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { findFirefox, mesaDriver } from "../../scripts/lib/firefox.js";
import { serve } from "../../scripts/lib/serve.js";
import { root } from "../../scripts/lib/shell.js";
import { temporaryFolder } from "./project.js";

const PREFERENCES = { "dom.webgpu.enabled": true, "gfx.webgpu.ignore-blocklist": true, "network.dns.disabled": true };

/** What the export `name` of tests/browsers/calls.js gives for `argument`, in a new Firefox. */
export async function inFirefox(name, argument) {
  const program = findFirefox();
  assert.ok(program, "This needs Firefox. Install it, or name it in FIREFOX_BIN.");
  const [profile, site] = [temporaryFolder(), await serve(root)];
  const mailbox = createServer().listen(0, "127.0.0.1");
  await once(mailbox, "listening");
  const line = ([preference, value]) => `user_pref("${preference}", ${value});\n`;
  writeFileSync(join(profile, "user.js"), Object.entries(PREFERENCES).map(line).join(""));
  const query = new URLSearchParams({ name, argument, port: mailbox.address().port });
  const browser = spawn(program, ["--headless", "--profile", profile, `${site.url}tests/browsers/?${query}`], {
    // LLVM's optimiser would double the time, nearly all of which goes on compiling.
    env: { ...process.env, ...mesaDriver("lvp"), GALLIVM_PERF: "nopt" },
    stdio: "ignore",
  });
  const ended = once(browser, "close");
  try {
    const [request] = await Promise.race([once(mailbox, "request"), ended.then(() => assert.fail("Firefox ended."))]);
    const { answer, error } = await json(request);
    assert.equal(error, undefined);
    return answer;
  } finally {
    browser.kill();
    await ended;
    mailbox.close().closeAllConnections();
    site.close();
  }
}
