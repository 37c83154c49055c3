// Runs `nats-server` for as long as this process lives, and no longer.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { causeOf } from "./disk.js";
import { Failure, Status } from "./failure.js";
import type { Listener } from "./hub-folder.js";

const INSTALL = `Install version 2.9 or later, and run this again:
  Debian, Ubuntu:  sudo apt-get install nats-server && sudo systemctl disable --now nats-server
  macOS:           brew install nats-server
  others:          https://docs.nats.io/running-a-nats-service/introduction/installation`;

/** It stands between us and the server, and stops that when its input ends, which even `kill -9` brings about. */
const KEEPER = `
const [program, ...args] = process.argv.slice(1);
const server = require("node:child_process").spawn(program, args, { stdio: ["ignore", "ignore", "inherit"] });
for (const signal of ["SIGINT", "SIGHUP", "SIGTERM"]) process.on(signal, () => {});
process.stdin.on("close", () => server.kill("SIGINT")).resume();
server.on("exit", () => process.exit());`;

/** Debian puts it in /usr/sbin, which the system's PATH has only for root. */
export function findServer() {
  const hasSystemPath = process.env.PATH?.split(":").includes("/usr/bin");
  for (const program of ["nats-server", ...(hasSystemPath ? ["/usr/sbin/nats-server"] : [])]) {
    const { stdout } = spawnSync(program, ["--version"], { encoding: "utf8" });
    const [, major, minor] = (/v(\d+)\.(\d+)/.exec(stdout ?? "") ?? []).map(Number);
    if (major === undefined || minor === undefined) continue;
    if (major > 2 || (major === 2 && minor >= 9)) return program;
    throw new Failure(`nats-server ${major}.${minor} is too old. ${INSTALL}`, Status.deviceFailed);
  }
  throw new Failure(`nats-server is not on PATH. ${INSTALL}`, Status.deviceFailed);
}

/** Gives the port, or any free one for 0. The server of a hub that was just killed takes a moment to let go of it. */
export async function freePort({ address, port }: Listener): Promise<number> {
  for (let tries = 0; ; tries++) {
    const probe = createServer();
    try {
      await once(probe.listen(port, address), "listening");
      return (probe.address() as { port: number }).port;
    } catch (error) {
      const isTaken = (error as NodeJS.ErrnoException).code === "EADDRINUSE";
      const problem = `The hub cannot listen on port ${port} of ${address}: ${causeOf(error)}.`;
      if (!isTaken || tries === 30)
        throw new Failure(`${problem} Give another --port or --listen.`, Status.deviceFailed);
      await sleep(100);
    } finally {
      await new Promise((resolve) => probe.close(resolve));
    }
  }
}

/** Resolves once the server takes connections. */
export async function startServer(program: string, config: string, onError: (line: string) => void) {
  const keeper = spawn(process.execPath, ["-e", KEEPER, program, "-c", config], { stdio: ["pipe", "ignore", "pipe"] });
  keeper.stdin.on("error", () => {});
  let [lastWords, isReady] = ["", false];
  const ended = once(keeper, "close").then(
    () => new Failure(`nats-server has ended. ${lastWords}`, Status.deviceFailed),
  );
  const ready = new Promise<undefined>((resolve) => {
    createInterface({ input: keeper.stderr }).on("line", (line) => {
      const [, level, text = line] = /\[(INF|WRN|ERR|FTL)\] (.*)/.exec(line) ?? [];
      if (level !== "INF" && level !== "WRN" && !isReady) lastWords = text;
      isReady ||= text === "Server is ready";
      if (isReady) resolve(undefined);
      // What strangers cause would fill the terminal.
      if (isReady && (level === "FTL" || (level === "ERR" && text.includes("JetStream")))) onError(text);
    });
  });
  const failure = await Promise.race([ready, ended]);
  if (failure) throw failure;
  return {
    /** Gives why. */
    ended,
    async stop() {
      keeper.stdin.end();
      await ended;
    },
  };
}
