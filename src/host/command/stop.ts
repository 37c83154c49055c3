// Signals. They stop a search in good order, so that it saves first.
import { isatty } from "node:tty";
import { Failure, Status } from "./failure.js";

/** npm and shells pass a signal on, so one press of Ctrl-C may come twice. Only a later one ends the process at once. */
const ECHO_MS = 3000;

const controller = new AbortController();
let isGuarded = false;
let stoppedAt: number | undefined;

function stop() {
  stoppedAt ??= performance.now();
  if (!isGuarded) process.exit(Status.interrupted);
  controller.abort(new Failure("Interrupted.", Status.interrupted));
}

export function listenForSignals() {
  process.on("SIGINT", () =>
    stoppedAt && performance.now() - stoppedAt > ECHO_MS ? process.exit(Status.interrupted) : stop(),
  );
  process.on("SIGTERM", stop);
  // Node undoes what nohup does. A process with no terminal of its own has no reason to end with one.
  process.on("SIGHUP", isatty(1) || isatty(2) ? stop : () => {});
}

/** The signal for long calls. Until it is first asked for, there is nothing to save, and a signal ends the process. */
export function stopSignal() {
  isGuarded = true;
  return controller.signal;
}
