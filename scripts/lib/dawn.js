// WebGPU in Node, for the tests and the benchmarks.
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { findSwiftShader } from "./chrome.js";

// Dawn crashes if its GPU object is collected while a device is in use.
let gpu;

/**
 * Dawn's `GPU` object, from the file that FIELDHOP_DAWN names or else from the `webgpu` package.
 * The browser's SwiftShader is offered beside the real adapters, which Dawn prefers.
 */
export async function dawnGpu() {
  if (gpu) return gpu;
  const swiftShader = findSwiftShader();
  if (swiftShader) process.env.VK_ADD_DRIVER_FILES ??= swiftShader;
  // Dawn has no use for Mesa's software driver, nor for its layer that asks a display. Both would only print warnings.
  process.env.VK_LOADER_DRIVERS_DISABLE ??= "lvp*";
  process.env.NODEVICE_SELECT ??= "1";
  const file = process.env.FIELDHOP_DAWN;
  const dawn = file ? createRequire(import.meta.url)(resolve(file)) : await import("webgpu");
  gpu ??= dawn.create([]);
  return gpu;
}
