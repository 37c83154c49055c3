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
