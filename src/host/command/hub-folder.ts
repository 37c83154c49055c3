// A hub's folder: its secrets, the server's configuration that follows from them, and the server's own files.
import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readdirSync } from "node:fs";
import { isIPv6 } from "node:net";
import { join, resolve } from "node:path";
import { toJson } from "../report/tables.js";
import { READ_BOARD, WORK } from "../team/subjects.js";
import { onFile, readStored, replace } from "./disk.js";
import { Failure } from "./failure.js";

const FORMAT = "fieldhop-hub";

export const ROLES = ["host", "worker"] as const;
export type Role = (typeof ROLES)[number];

/** What `hub.json` holds. */
export interface HubState {
  secrets: Record<Role, string>;
  /** Where the links pointed when the hub last started. */
  url?: string;
}

export interface Listener {
  address: string;
  port: number;
  tls: { cert_file: string; key_file: string } | undefined;
}

export const newSecret = () => randomBytes(24).toString("hex");

export const bracketed = (host: string) => (isIPv6(host) ? `[${host}]` : host);

export class HubFolder {
  readonly path: string;
  readonly statePath: string;

  constructor(readonly name: string) {
    this.path = resolve(name);
    this.statePath = join(this.path, "hub.json");
  }

  get exists() {
    return existsSync(this.statePath);
  }

  /** Makes the folder its owner's alone. One that is in use for something else is refused. */
  claim() {
    onFile(this.name, "written", () => {
      mkdirSync(this.path, { recursive: true, mode: 0o700 });
      const isOthers = (file: string) => !/^(\.|(lost\+found|jetstream|nats\.conf)$)/.test(file);
      if (!this.exists && readdirSync(this.path).some(isOthers)) {
        throw new Failure(`${this.name} holds other files, and no hub. Give --dir a new or empty folder.`);
      }
      chmodSync(this.path, 0o700);
    });
  }

  read(): HubState {
    if (!this.exists) return { secrets: { host: newSecret(), worker: newSecret() } };
    const { secrets, url } = readStored<HubState>(this.statePath, FORMAT) ?? {};
    if (secrets && ROLES.every((role) => /^\w{32,}$/.test(secrets[role]))) return { secrets, url };
    throw new Failure(`${this.statePath} is damaged. Put back a copy, or delete it to get new links.`);
  }

  write(state: HubState) {
    onFile(this.statePath, "written", () => replace(this.statePath, toJson({ format: FORMAT, version: 1, ...state })));
  }

  /** Gives the path of the configuration. */
  configure({ secrets }: HubState, { address, port, tls }: Listener) {
    const services = [`${WORK}.>`, `${READ_BOARD}.>`];
    const config = {
      // The server insists on a port for plain TCP. Nothing uses it.
      listen: "127.0.0.1:-1",
      websocket: { listen: `${bracketed(address)}:${port}`, ...(tls ? { tls } : { no_tls: true }) },
      jetstream: { store_dir: this.path },
      // With an account of their own, workers cannot even have the server's answers sent to the host's subjects.
      accounts: {
        FIELDHOP_HOST: {
          jetstream: "enabled",
          users: [{ user: "host", password: secrets.host }],
          exports: services.map((service) => ({ service, accounts: ["FIELDHOP_WORKERS"] })),
        },
        FIELDHOP_WORKERS: {
          users: [
            {
              user: "worker",
              password: secrets.worker,
              permissions: { publish: { allow: services }, subscribe: { allow: ["_INBOX.>"] } },
            },
          ],
          imports: services.map((subject) => ({ service: { account: "FIELDHOP_HOST", subject } })),
        },
      },
    };
    const path = join(this.path, "nats.conf");
    onFile(path, "written", () => replace(path, toJson(config)));
    return path;
  }
}
