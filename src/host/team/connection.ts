// A connection to a hub, which comes back by itself.

import { importInNode, isNode } from "../node.js";
import { HubError, invalid } from "./errors.js";
import { readLink } from "./link.js";
import { type ConnectionOptions, errors, type MsgHdrs, type NatsConnection, wsconnect } from "./nats/core.js";
import { BOARD, READ_BOARD } from "./subjects.js";
import { sleep, until } from "./time.js";

/** A server that is there but does not answer is asked this many times. */
const TRIES = 6;

type NodeSocket = WebSocket & { on(event: string, listener: () => void): NodeSocket };

async function dial(options: ConnectionOptions): Promise<NatsConnection> {
  if (!isNode) return wsconnect(options);
  // Node 20 has no WebSocket, and that of later ones does not say why it failed.
  const ws = await importInNode<{ WebSocket: new (url: string) => NodeSocket }>("ws");
  const wsFactory = async (url: string) => ({
    socket: new ws.WebSocket(url).on("error", () => {}),
    encrypted: url.startsWith("wss"),
  });
  return wsconnect({ ...options, wsFactory });
}

function causes(error: unknown): unknown[] {
  return error instanceof Error && error.cause ? [error, ...causes(error.cause)] : [error];
}

function failure(hub: string, error: unknown): HubError {
  const problem = causes(error).some((cause) => cause instanceof errors.AuthorizationError)
    ? "refuses this link. It was revoked or cut short, or is for another hub. Ask for a new one."
    : `cannot be reached${error instanceof Error && error.message ? ` (${error.message})` : ""}. Check that it runs.`;
  return new HubError(`The hub at ${hub} ${problem}`, { cause: error });
}

export class Connection {
  isOnline = true;
  /** How often it has come back. */
  returns = 0;
  /** It aborts when the line is lost, with which every answer that is due is lost too. */
  #line = new AbortController();

  private constructor(
    readonly hub: string,
    readonly nats: NatsConnection,
  ) {
    void this.#follow();
  }

  static async open(link: unknown): Promise<Connection> {
    const { hub, user, pass } = readLink(link);
    const options: ConnectionOptions = {
      servers: hub,
      user,
      pass,
      timeout: 10_000,
      maxReconnectAttempts: -1,
      reconnectTimeWait: 500,
      pingInterval: 15_000,
      // A hub could send its visitors to any other address.
      ignoreClusterUpdates: true,
      resolve: false,
      noAsyncTraces: true,
    };
    const nats = await dial(options).catch((error: unknown) => {
      throw failure(hub, error);
    });
    return new Connection(hub, nats);
  }

  async #follow() {
    for await (const { type } of this.nats.status()) {
      if (type === "disconnect" || type === "reconnect") this.isOnline = type === "reconnect";
      if (type === "reconnect") this.returns++;
      if (type !== "disconnect") continue;
      this.#line.abort(new errors.ConnectionError("offline"));
      this.#line = new AbortController();
    }
  }

  /** Rejects once the connection is gone for good. */
  async end(signal: AbortSignal): Promise<never> {
    const error = await until(this.nats.closed(), signal);
    throw error ? failure(this.hub, error) : new HubError("The team is closed.");
  }

  /** The answer goes to an inbox that nobody can guess, so that no other worker can forge it. */
  ask(subject: string, data: Uint8Array | undefined, seconds: number, headers?: MsgHdrs) {
    if (!this.isOnline) return Promise.reject(new errors.ConnectionError("offline"));
    const reply = `_INBOX.${crypto.randomUUID()}`;
    const answer = this.nats.request(subject, data, {
      timeout: 1000 * seconds,
      noMux: true,
      reply,
      ...(headers && { headers }),
    });
    return until(answer, this.#line.signal);
  }

  /** A value from the board, if there is one. */
  async read(key: string): Promise<Uint8Array | undefined> {
    const { data } = await this.ask(`${READ_BOARD}.$KV.${BOARD}.${key}`, undefined, 20);
    return data.length > 0 ? data : undefined;
  }

  /** Rejects a second after the server has had all that was sent so far. */
  async silence(signal: AbortSignal): Promise<never> {
    await until(this.nats.flush(), signal);
    await sleep(1, signal);
    throw new errors.TimeoutError();
  }

  /** Repeats a host's `request` for as long as the hub is away, and a few times if it only fails to answer. */
  async patiently<T>(signal: AbortSignal, request: () => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      while (!this.isOnline && !this.nats.isClosed()) await sleep(0.1, signal);
      const returns = this.returns;
      try {
        signal.throwIfAborted();
        return await until(request(), signal);
      } catch (error) {
        signal.throwIfAborted();
        if (this.nats.isClosed()) await this.end(signal);
        if (causes(error).some((cause) => cause instanceof errors.PermissionViolationError)) {
          throw invalid("link", "may only work for this hub, and not post or read jobs. Give the host's link.");
        }
        if (!this.isOnline || returns !== this.returns) tries = 0;
        if (tries >= TRIES)
          throw new HubError(`The hub at ${this.hub} fails: ${(error as Error).message}.`, { cause: error });
        await sleep(0.25 * tries, signal);
      }
    }
  }

  close(): Promise<void> {
    return this.nats.close();
  }
}
