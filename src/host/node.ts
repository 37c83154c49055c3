const scope = globalThis as { process?: { versions?: { node?: string } } };

export const isNode = Boolean(scope.process?.versions?.node);

/** Imports a module that only Node has, out of the sight of bundlers. */
export function importInNode<T>(name: string): Promise<T> {
  return import(/* @vite-ignore */ /* webpackIgnore: true */ name) as Promise<T>;
}
