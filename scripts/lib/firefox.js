// Finds Firefox, and the drivers of Mesa that stand in for hardware.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { browserPlaces } from "./platform.js";
import { namedIn, which } from "./shell.js";

const DRIVERS = "/usr/share/vulkan/icd.d";

/** The path of Firefox: FIREFOX_BIN, else the first one found. */
export function findFirefox() {
  const places = [which("firefox-esr"), which("firefox"), ...browserPlaces("firefox")];
  return namedIn("FIREFOX_BIN") ?? places.find((path) => path && existsSync(path));
}

/**
 * The environment in which Vulkan has only this driver, or undefined if that is not installed.
 * @param {"lvp" | "radeon"} name lavapipe or RADV
 */
export function mesaDriver(name) {
  const files = existsSync(DRIVERS) ? readdirSync(DRIVERS).filter((file) => file.startsWith(`${name}_icd.`)) : [];
  if (files.length === 0) return undefined;
  return { VK_DRIVER_FILES: files.map((file) => join(DRIVERS, file)).join(":"), NODEVICE_SELECT: "1" };
}
