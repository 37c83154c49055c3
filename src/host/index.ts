// The public surface: whatever is exported here stays in every later release. The build makes zk.js and keys.js of
// this file too, each on its own glue.
import type { Engine, OpenOptions } from "./index.glue.js";
import glue from "./index.glue.js";
import { opener } from "./load.js";

export { JobController, type JobSignal } from "./controller.js";
export type { ErrorCode } from "./errors.js";
export { FieldhopError } from "./errors.js";
export type * from "./index.glue.js";
export type { Gpu } from "./webgpu.js";

/**
 * Opens an engine. It compiles no kernel until a job needs it.
 *
 * @example
 * const engine = await open();
 * console.log(engine.info.adapter);
 * engine.close();
 */
export const open: (options?: OpenOptions) => Promise<Engine> = /* @__PURE__ */ opener(glue);
