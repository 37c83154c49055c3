// A file that this process alone writes. It is made only when there is something to put in it.
import { chmodSync, statSync } from "node:fs";
import { onFile, PRIVATE, probe, replace, writeEnd } from "./disk.js";
import { Failure, Status } from "./failure.js";
import { lock } from "./lock.js";

export class OwnedFile {
  /** The bytes that it had when it was opened or last written, and which file that was. */
  size = 0;
  #inode: number | undefined;

  private constructor(
    readonly name: string,
    readonly path: string,
    readonly release: () => void,
  ) {}

  /** Locks the file, and refuses one that could not be written. */
  static async open(name: string) {
    const { real, release } = await lock(name);
    const file = new OwnedFile(name, real, release);
    onFile(name, "written", () => {
      if (statSync(real, { throwIfNoEntry: false })?.isFile() === false) {
        throw new Failure(`${name} is a folder or a device. Give the name of a file.`);
      }
      probe(real);
      [file.#inode, file.size] = file.#state();
    });
    return file;
  }

  #state() {
    const stats = statSync(this.path, { throwIfNoEntry: false });
    return [stats?.ino, stats?.size ?? 0] as const;
  }

  #write(action: () => void) {
    const write = () => {
      const [inode, size] = this.#state();
      // No lock reaches another machine or container. A file that is gone is no one's.
      if (inode !== undefined && (inode !== this.#inode || size !== this.size)) {
        throw new Failure(`${this.name} was changed by another process, and is left as it is.`);
      }
      try {
        action();
      } finally {
        [this.#inode, this.size] = this.#state();
      }
    };
    onFile(this.name, "written", write, Status.deviceFailed);
  }

  replace(content: string | Uint8Array) {
    this.#write(() => replace(this.path, content));
  }

  /** Writes `content` from `position` to the end, in the place of `before` and of anything after that. */
  writeFrom(position: number, content: string | Uint8Array, before?: string) {
    if (position === 0) return this.replace(content);
    this.#write(() => {
      if ((statSync(this.path).mode & 0o077) !== 0) chmodSync(this.path, PRIVATE);
      writeEnd(this.path, position, content, before);
    });
  }
}
