// A real hub on loopback, and a worker of our own making, which follows docs/team-protocol.md and can break any rule in it.
import assert from "node:assert/strict";
import { createHash, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { headers, wsconnect } from "@nats-io/nats-core";
import { WebSocket } from "ws";
import { place } from "./command.js";

/** Waits until `look` gives something. */
export async function eventually(look) {
  for (const end = Date.now() + 120_000; Date.now() < end; await sleep(50)) {
    const found = await look();
    if (found) return found;
  }
  assert.fail(`It never came true: ${look}`);
}

const childrenOf = (pid) =>
  readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean).map(Number);

/** Starts `fieldhop hub` for the test `t`, in a new place. */
export async function startHub(t, flags = [], prepare = () => {}) {
  const here = place();
  prepare(here);
  const hub = {
    here,
    async start(port = new URL(hub.host).port) {
      hub.run = here.start(["hub", "--dir", "hub", "--port", port, "--json", ...flags]);
      await hub.run.until(({ stdout }) => stdout.includes("\n"));
      return Object.assign(hub, JSON.parse(hub.run.stdout));
    },
    /** Gives the server itself no time to flush anything. */
    async killServer() {
      process.kill(childrenOf(childrenOf(hub.run.pid)[0])[0], "SIGKILL");
      return hub.run.ended;
    },
    /** A process that the end of the test kills. */
    spawn(...words) {
      const run = here.start([...words.flat(), "--backend", "cpu", "--threads", "1"].map(String));
      t.after(() => run.kill("SIGKILL"));
      return run;
    },
  };
  t.after(() => hub.run.kill("SIGTERM"));
  return hub.start("0");
}

export async function connect(t, link) {
  const [url, user, pass] = link.split(/#(\w+):/);
  const wsFactory = async (url) => ({ socket: new WebSocket(url).on("error", () => {}), encrypted: false });
  const nats = await wsconnect({ servers: url, user, pass, wsFactory, reconnect: false });
  t.after(() => nats.close());
  return nats;
}

export function packed(note, ...parts) {
  const sized = (part) => [Buffer.from(Uint32Array.of(part.length).buffer), part];
  return Buffer.concat([Buffer.of(1), ...[Buffer.from(JSON.stringify(note)), ...parts].flatMap(sized)]);
}

/** The note under a key of the board, if there is one. */
export async function onBoard(nats, key, timeout = 20_000) {
  const { data } = await nats.request(`$JS.API.DIRECT.GET.KV_fieldhop-board.$KV.fieldhop-board.${key}`, "", {
    timeout,
  });
  return data.length > 0 ? JSON.parse(Buffer.from(data).subarray(5)) : undefined;
}

/** The news of a job, once one is posted. Until the first host comes, there is no board to answer. */
export const posted = (nats) => eventually(() => onBoard(nats, "news", 500).catch(() => {}));

/** Joins the job that is posted, once one is. */
export async function handMadeWorker(nats, name) {
  const { job } = await posted(nats);
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const key = publicKey.export({ type: "spki", format: "der" }).subarray(-65);
  const id = createHash("sha256").update(key).digest("hex").slice(0, 32);
  let serial = 0;
  const worker = {
    id,
    job,
    subject: (share = 0) => `fieldhop.work.${job}.${share}.${id}`,
    seal(subject, content) {
      const signed = Buffer.concat([Buffer.from(subject), content]);
      return Buffer.concat([
        Buffer.of(1),
        key,
        sign("sha256", signed, { key: privateKey, dsaEncoding: "ieee-p1363" }),
        content,
      ]);
    },
    async publish(subject, bytes, fields = { "Nats-Msg-Id": randomUUID() }) {
      const header = headers();
      for (const field of Object.entries(fields)) header.set(...field);
      return (await nats.request(subject, bytes, { headers: header, timeout: 20_000 })).json();
    },
    message: (note = {}, ...parts) => packed({ name, rate: 1, operations: 1, serial: ++serial, ...note }, ...parts),
    sendContent: (content, share) => worker.publish(worker.subject(share), worker.seal(worker.subject(share), content)),
    send: (note, ...parts) => worker.sendContent(worker.message(note, ...parts)),
    sendPoints: (points, share) =>
      worker.sendContent(worker.message({}, Buffer.of(), Buffer.of(), Buffer.concat(points)), share),
    order: () => eventually(() => onBoard(nats, `worker.${id}`)),
  };
  return worker;
}
