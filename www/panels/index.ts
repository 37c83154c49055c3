import type { Panel } from "../shell/panel.js";
import { devicePanel } from "./device.js";

/** The menu, in order. */
export const panels: [Panel, ...Panel[]] = [
  // One line a panel.
  devicePanel,
];
