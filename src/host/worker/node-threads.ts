// The little of Node's `worker_threads` that is needed, without Node's types.
import { importInNode } from "../node.js";

interface NodePort {
  on(event: string, listener: (value: never) => void): void;
  postMessage(message: unknown, transfer: ArrayBuffer[]): void;
}

interface NodeThreads {
  parentPort: NodePort;
  Worker: new (
    script: string | URL,
    options: { execArgv: string[] },
  ) => NodePort & { ref(): void; unref(): void; terminate(): Promise<number> };
}

export function importThreads() {
  return importInNode<NodeThreads>("node:worker_threads");
}
