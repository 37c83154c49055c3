// Keeps two processes from one file. The system holds the lock, so it ends with its process, even after `kill -9`.
import { createHash } from "node:crypto";
import { closeSync, constants, openSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onFile, realPath } from "./disk.js";
import { Failure } from "./failure.js";

/** On macOS and the BSDs, this flag opens a file with an exclusive lock. */
const O_EXLOCK = 0x20;

/** Takes a name that only one process can have, and gives the way to free it. */
async function take(name: string): Promise<() => void> {
  if (process.platform !== "linux" && process.platform !== "win32") {
    const file = openSync(join(tmpdir(), name), constants.O_CREAT | constants.O_NONBLOCK | O_EXLOCK, 0o600);
    return () => closeSync(file);
  }
  // This is a name in the kernel, on no network and no disk. Nothing is ever read from it.
  const server = createServer((socket) => socket.destroy()).unref();
  const place = process.platform === "linux" ? `\0${name}` : `\\\\.\\pipe\\${name}`;
  await new Promise<void>((resolve, reject) => server.on("error", reject).listen(place, resolve));
  return () => void server.close();
}

/** Gives the file's real path, and the way to free it. */
export async function lock(path: string) {
  const real = onFile(path, "written", () => realPath(path));
  const name = `fieldhop-${createHash("sha256").update(real).digest("hex").slice(0, 32)}`;
  const release = await take(name).catch((error: NodeJS.ErrnoException) => {
    // A sandbox may allow no lock at all. Each write still checks that the file is as it was left.
    if (error.code !== "EADDRINUSE" && error.code !== "EAGAIN") return () => {};
    throw new Failure(
      `${path} is in use by another fieldhop process, or is given twice. Stop that, or give another file.`,
    );
  });
  return { real, release };
}
