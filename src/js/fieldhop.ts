// biome-ignore-all lint/suspicious/noExplicitAny: The old path, until its last class has moved.
export type Core = any;
export let Core: any;

export function setCore(value: unknown): void {
  Core = value;
}
