// How the command ends, and the library's errors in the command's words.
import { FieldhopError } from "fieldhop";

export const Status = { done: 0, notFound: 1, badInput: 2, deviceFailed: 3, interrupted: 130 } as const;
export type Status = (typeof Status)[keyof typeof Status];

/** An end that the message explains in full. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly status: Status = Status.badInput,
  ) {
    super(message);
  }
}

/** What the user calls each of the library's arguments. A list has a name for each of its items. */
export type Names = Record<string, string | readonly string[] | undefined>;

const flagOf = (option: string) => `--${option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;

/** Gives any other error as it is. An argument that has no name here is called by its flag. */
export function reworded(error: unknown, names: Names = {}): unknown {
  // Its class is in a module that most subcommands do not load.
  if (error instanceof Error && error.name === "HubError") return new Failure(error.message, Status.deviceFailed);
  if (!(error instanceof FieldhopError)) return error;
  const rename = (place: string, argument: string, index = "0") => {
    if (argument !== error.argument) return place;
    const name = names[argument] ?? flagOf(argument);
    return typeof name === "string" ? name : (name[Number(index)] ?? place);
  };
  const message = error.message
    .replace(/^(\w+)(?:\[(\d+)\])?/, rename)
    .replace(
      /(?:open the engine with|use) backend: ("\w+"(?: or "\w+")?)/,
      (_, names) => `use --backend ${names.replaceAll('"', "")}`,
    )
    .replace("Give it as resume", "Give it as --work")
    .replace(/\bdecimal: true\b/, "--decimal")
    .replace(
      /\b(ignoreCase|leadingOnes|(?<!")leadingZeros|firstNonce|initCode|initCodeHash|chainId)\b(?:: true)?/g,
      (_, option) => flagOf(option),
    );
  const isInput = error.code === "invalid-input" || (error.code === "limit" && error.argument !== undefined);
  return new Failure(message, isInput ? Status.badInput : Status.deviceFailed);
}

/** Calls the library, whose errors then name what the user gave. */
export async function naming<T>(names: Names, call: () => T | Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    throw reworded(error, names);
  }
}
