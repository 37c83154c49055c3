import type { Panel } from "../shell/panel.js";
import { devicePanel } from "./device.js";
import { kangarooPanel } from "./kangaroo/index.js";

/** The menu, in order. */
export const panels: [Panel, ...Panel[]] = [
  // One line a panel.
  kangarooPanel,
  devicePanel,
];
