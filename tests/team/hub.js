// `fieldhop hub`: its folder, its links and where it listens.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { HubError, host, watch } from "../../pkg/team.js";
import { place } from "../support/command.js";
import { startHub } from "../support/hub.js";
import { hostFor } from "../support/team.js";

const FIXTURE = new URL("../fixtures/hub-v1.json", import.meta.url);

test("a hub keeps its links across kill -9, is its owner's alone, and revokes a link while it runs", async (t) => {
  const hub = await startHub(t);
  const { here, host: hostLink, worker } = hub;
  assert.match(
    hub.run.stdout,
    /^\{"host":"ws:\/\/127\.0\.0\.1:\d+\/#host:\w{48}","worker":"ws:[^"]+#worker:\w{48}"\}\n$/,
  );
  const modes = ["hub", "hub/hub.json", "hub/nats.conf"].map((name) => statSync(here.path(name)).mode & 0o777);
  assert.deepEqual(modes, [0o700, 0o600, 0o600]);
  await here.refuses("hub --dir hub --port 0", /hub is in use by another fieldhop process/);

  await hub.run.kill("SIGKILL");
  await hub.start();
  assert.deepEqual([hub.host, hub.worker], [hostLink, worker]);

  const working = hub.spawn("work", worker);
  await working.until(({ stderr }) => stderr.includes("Nothing is posted. Waiting."));
  const links = JSON.parse((await here.run("hub --dir hub --revoke worker --json")).stdout);
  assert.deepEqual([links.host === hostLink, links.worker === worker], [true, false]);
  const { status, stderr } = await working.ended;
  assert.equal(status, 3);
  assert.match(stderr, /refuses this link\. It was revoked/);
  assert.ok(!stderr.includes(worker.slice(-48)));
  const shown = new Promise((onStatus) => watch(links.worker, { onStatus, signal: t.signal }).catch(() => {}));
  assert.equal((await shown).hub, worker.split("/#")[0]);

  assert.equal((await hub.run.kill("SIGINT")).status, 130);
  await assert.rejects(host(hostLink), (error) => error instanceof HubError && /cannot be reached/.test(error.message));
  await here.ends(3, ["jobs", hostLink]);
});

test("a hub refuses what is unsafe or unclear, and says how to get a server", async () => {
  const here = place({ "notes.txt": "mine", "cert.pem": "no", "key.pem": "no" });
  mkdirSync(here.path("bin"));
  symlinkSync(process.execPath, here.path("bin/node"));
  const [missing] = await Promise.all([
    here.ends(3, "hub --dir new --port 0", { env: { PATH: here.path("bin") } }),
    here.refuses("hub --dir new --listen 0.0.0.0", /Without TLS.* Give --cert and --key, or else --insecure/),
    here.refuses("hub --dir new --cert cert.pem --key key.pem", /not a certificate and its key/),
    here.refuses("hub --dir . --port 0", /holds other files, and no hub/),
    here.refuses("hub --dir new --revoke worker", /holds no hub/),
    here.refuses("work ws://127.0.0.1:1/ --backend cpu", /The link lacks its secret/),
    here.refuses("mine 1 --bits 4 --collect-only", /--collect-only is for a search by a team/),
  ]);
  assert.match(missing.stderr, /nats-server is not on PATH.*apt-get install nats-server/s);
});

test("a folder of version 1 opens, and a hub with a certificate speaks only TLS", async (t) => {
  const keys = place();
  const [cert, key] = [keys.path("cert.pem"), keys.path("key.pem")];
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=hub";
  const names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert];
  execFileSync("openssl", [...request.split(" "), ...names], { stdio: "ignore" });
  const hub = await startHub(t, ["--cert", cert, "--key", key, "--page", "https://example.org/hop"], (here) => {
    mkdirSync(here.path("hub"));
    cpSync(FIXTURE, join(here.path("hub"), "hub.json"));
  });
  assert.ok(hub.host.startsWith("wss://") && hub.host.endsWith(JSON.parse(readFileSync(FIXTURE)).secrets.host));
  assert.equal(hub.browser, `https://example.org/hop/team.html#${hub.worker}`);
  const { stdout } = await hub.here.run(["jobs", hub.host, "--json"], { env: { NODE_EXTRA_CA_CERTS: cert } });
  assert.deepEqual(JSON.parse(stdout), []);
  const mailed = `https://example.org/hop/team.html#${hub.host.replace("#", "%23")}`;
  await hub.here.run(["jobs", mailed], { env: { NODE_EXTRA_CA_CERTS: cert } });
  await assert.rejects(hostFor(t, hub.host), /self-signed certificate/);
  await assert.rejects(hostFor(t, hub.host.replace("wss", "ws")), HubError);
});

test("a cluster of one's own works with the accounts that the manual gives", async (t) => {
  const manual = readFileSync(new URL("../../docs/team-protocol.md", import.meta.url), "utf8");
  const accounts = /```text\n(accounts .*?)```/s.exec(manual)[1];
  const here = place({
    "own.conf": `listen: "127.0.0.1:-1"\nwebsocket { listen: "127.0.0.1:-1", no_tls: true }\njetstream { store_dir: "." }\n${accounts}`,
  });
  const server = here.start([], { shell: () => "exec nats-server -c own.conf" });
  t.after(() => server.kill("SIGTERM"));
  await server.until(({ stderr }) => stderr.includes("Server is ready"));
  const url = /websocket clients on (\S+)/.exec(server.stderr)[1];
  const worker = here.start(["work", `${url}#worker:WORKER-SECRET`, "--backend", "cpu", "--threads", "1"]);
  t.after(() => worker.kill("SIGKILL"));
  const team = await hostFor(t, `${url}#host:HOST-SECRET`);
  assert.equal((await team.mine({ message: [1n], target: 2n ** 64n - 2n ** 32n, firstNonce: 5n })).nonce, 5n);
});
