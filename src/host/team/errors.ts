import { FieldhopError } from "../errors.js";

/** The hub cannot be reached, refuses the link, or has turned this worker or job away. */
export class HubError extends Error {
  override readonly name = "HubError";
}

/** @internal */
export function invalid(argument: string, problem: string): FieldhopError {
  return new FieldhopError("invalid-input", `${argument} ${problem}`, argument);
}

/** @internal Refuses options that would be passed over. */
export function refuseOthers(others: object): void {
  const [name] = Object.entries(others).find(([, value]) => value !== undefined) ?? [];
  if (name !== undefined)
    throw invalid(name, "is no option of this call on a team. Check its spelling, or leave it out.");
}
