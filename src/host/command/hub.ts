import { isIP } from "node:net";
import { hostname } from "node:os";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createSecureContext } from "node:tls";
import { Option } from "commander";
import { readBytes } from "./disk.js";
import { Failure, Status } from "./failure.js";
import { type CommonFlags, numberOf, type Subcommand } from "./flags.js";
import { bracketed, HubFolder, type HubState, type Listener, newSecret, ROLES, type Role } from "./hub-folder.js";
import { lock } from "./lock.js";
import { findServer, freePort, startServer } from "./nats-server.js";
import { stopSignal } from "./stop.js";
import { columns, print, say, warn } from "./terminal.js";

const DEFAULT_PORT = 4333;

interface Flags {
  dir: string;
  port?: string;
  listen?: string;
  cert?: string;
  key?: string;
  insecure?: true;
  url?: string;
  page?: string;
  revoke?: Role;
}

function tlsOf({ cert, key }: Flags): Listener["tls"] {
  if (cert === undefined && key === undefined) return undefined;
  if (cert === undefined || key === undefined) throw new Failure("--cert and --key go together. Give both.");
  const files = { cert: Buffer.from(readBytes(cert)), key: Buffer.from(readBytes(key)) };
  try {
    createSecureContext(files);
  } catch (error) {
    throw new Failure(`--cert and --key are not a certificate and its key in PEM: ${(error as Error).message}.`);
  }
  return { cert_file: resolve(cert), key_file: resolve(key) };
}

function listenerOf(flags: Flags): Listener {
  const address = (flags.listen ?? "127.0.0.1").replace(/^\[(.*)\]$/, "$1").replace(/^localhost$/i, "127.0.0.1");
  const [port, tls] = [numberOf("--port", flags.port) ?? DEFAULT_PORT, tlsOf(flags)];
  if (!isIP(address)) throw new Failure("--listen is not an IP address. Give one without a port, such as 0.0.0.0.");
  if (port > 65535) throw new Failure("--port must be at most 65535.");
  if (!tls && !flags.insecure && !/^(127\.|::1$)/.test(address)) {
    const risk = "Without TLS, whoever is on the way can read the links and the work";
    throw new Failure(`--listen reaches beyond this machine. ${risk}. Give --cert and --key, or else --insecure.`);
  }
  return { address, port, tls };
}

function urlOf(flag: string, text: string | undefined, schemes: RegExp, example: string) {
  if (text === undefined) return undefined;
  if (URL.canParse(text) && schemes.test(text) && !/[#?@]/.test(text)) return new URL(text).href;
  throw new Failure(`${flag} is not an address like ${example}.`);
}

function show({ secrets, url }: HubState, page: string | undefined, { json }: CommonFlags) {
  const [host, worker] = ROLES.map((role) => `${url}#${role}:${secrets[role]}`);
  const browser = page && `${new URL("team.html", page.replace(/(?<!\.html|\/)$/, "/"))}#${worker}`;
  const links = { host, worker, browser };
  print(json ? `${JSON.stringify(links)}\n` : columns(Object.entries(links)));
}

async function serve(folder: HubFolder, flags: Flags & CommonFlags, page: string | undefined): Promise<never> {
  const [given, url] = [listenerOf(flags), urlOf("--url", flags.url, /^wss?:/, "wss://hub.example.org")];
  const program = findServer();
  folder.claim();
  await lock(folder.name);
  const listener = { ...given, port: await freePort(given) };
  const name = /^(0\.0\.0\.0|::)$/.test(listener.address) ? hostname() : bracketed(listener.address);
  let state: HubState = { ...folder.read(), url: url ?? `${listener.tls ? "wss" : "ws"}://${name}:${listener.port}/` };
  folder.write(state);
  const signal = stopSignal();
  for (let isFirst = true; ; isFirst = false) {
    const server = await startServer(program, folder.configure(state, listener), (line) =>
      warn(`nats-server: ${line}`),
    );
    show(state, page, flags);
    if (isFirst) {
      say(`The hub is up, with its work in ${folder.name}. Keep the host's link, and give the worker's to the team.`);
    }
    let failure: Failure | undefined;
    void server.ended.then((why) => (failure = why));
    const isRevoked = () => {
      const { secrets } = folder.exists ? folder.read() : state;
      return ROLES.some((role) => secrets[role] !== state.secrets[role]);
    };
    try {
      // Ctrl-C reaches the server too, which may end first.
      do await sleep(200);
      while (!failure && !signal.aborted && !isRevoked());
      signal.throwIfAborted();
      if (failure) throw failure;
    } finally {
      await server.stop();
    }
    state = folder.read();
    say("A link was revoked. The server starts again without it.");
  }
}

export const hub: Subcommand<Flags> = {
  name: "hub",
  summary: "run a NATS server on which many machines share a search, and print its links",
  examples: [
    "fieldhop hub --dir my-hub",
    "fieldhop hub --dir my-hub --listen 0.0.0.0 --cert cert.pem --key key.pem --url wss://hub.example.org:4333",
    "fieldhop hub --dir my-hub --revoke worker",
  ],
  declare: (command) =>
    command
      .requiredOption("--dir <folder>", "for its secrets and the team's work; only you can read it")
      .option("--port <n>", `for WebSocket; 0 takes a free one (default: ${DEFAULT_PORT})`)
      .option("--listen <address>", "0.0.0.0 for every network (default: 127.0.0.1)")
      .option("--cert <file>", "a TLS certificate in PEM, with its chain")
      .option("--key <file>", "the certificate's key")
      .option("--insecure", "listen beyond this machine without TLS")
      .option("--url <url>", "the address in the links, where others reach the hub by a name or a proxy")
      .option("--page <url>", "where Fieldhop's page is served, to print a link for browsers too")
      .addOption(new Option("--revoke <link>", "replace this link, also in a hub that runs, and exit").choices(ROLES)),

  async run(_, flags) {
    const [folder, page] = [
      new HubFolder(flags.dir),
      urlOf("--page", flags.page, /^https?:/, "https://example.org/fieldhop/"),
    ];
    if (flags.revoke === undefined) return serve(folder, flags, page);
    if (!folder.exists) throw new Failure(`${folder.name} holds no hub, so there is no link to revoke.`);
    const state = folder.read();
    state.secrets[flags.revoke] = newSecret();
    folder.write(state);
    say(`The old ${flags.revoke} link is revoked. These are the links now:`);
    show(state, page, flags);
    return Status.done;
  },
};
