const scope = globalThis as { process?: { versions?: { node?: string } } };

export const isNode = Boolean(scope.process?.versions?.node);

/** Imports a module that only Node has, out of the sight of bundlers. */
export function importInNode<T>(name: string): Promise<T> {
  return import(/* @vite-ignore */ /* webpackIgnore: true */ name) as Promise<T>;
}

export async function cores(): Promise<number> {
  const own = globalThis.navigator?.hardwareConcurrency;
  return own ?? (await importInNode<{ availableParallelism(): number }>("node:os")).availableParallelism();
}

/** The little of `worker_threads` that is needed, without Node's types. */
interface NodePort {
  on(event: string, listener: (value: never) => void): void;
  postMessage(message: unknown, transfer?: ArrayBuffer[]): void;
}

interface NodeThreads {
  parentPort: NodePort;
  Worker: new (
    script: string | URL,
    options: { execArgv: string[]; eval?: boolean },
  ) => NodePort & { ref(): void; unref(): void; terminate(): Promise<number> };
}

export function importThreads() {
  return importInNode<NodeThreads>("node:worker_threads");
}
