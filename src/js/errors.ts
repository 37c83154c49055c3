/** What went wrong. */
export type ErrorCode = "invalid-input" | "limit" | "no-webgpu" | "device-lost" | "self-test" | "closed";

/** Every failure of Fieldhop's own. The engine stays usable after one, unless it is `closed`. */
export class FieldhopError extends Error {
  override readonly name = "FieldhopError";
  readonly code: ErrorCode;
  /** The argument or option at fault, if there is one. The message adds its index or line. */
  readonly argument: string | undefined;

  constructor(code: ErrorCode, message: string, argument?: string) {
    super(message);
    this.code = code;
    this.argument = argument;
  }
}

/** An error as the WASM module throws it. */
interface CoreError {
  fieldhopCode: ErrorCode;
  message: string;
  argument?: string;
}

function translate(thrown: unknown): unknown {
  if (typeof thrown !== "object" || thrown === null || !("fieldhopCode" in thrown)) return thrown;
  const { fieldhopCode, message, argument } = thrown as CoreError;
  return new FieldhopError(fieldhopCode, message, argument);
}

/** @internal Gives a call into the WASM module its result type, and its errors their class. */
export function now<T>(call: () => unknown): T {
  try {
    return call() as T;
  } catch (thrown) {
    throw translate(thrown);
  }
}

/** @internal The same for a promise of the WASM module. */
export async function later<T>(promise: Promise<unknown>): Promise<T> {
  try {
    return (await promise) as T;
  } catch (thrown) {
    throw translate(thrown);
  }
}
