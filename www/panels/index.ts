import type { Panel } from "../shell/panel.js";
import { csidhPanel } from "./csidh/index.js";
import { devicePanel } from "./device/index.js";
import { fieldsPanel } from "./fields/index.js";
import { kangarooPanel } from "./kangaroo/index.js";
import { tip5Panel } from "./tip5/index.js";
import { vanityPanel } from "./vanity/index.js";

/** The menu, in order. */
export const panels: [Panel, ...Panel[]] = [
  kangarooPanel,
  vanityPanel,
  tip5Panel,
  fieldsPanel,
  csidhPanel,
  devicePanel,
];
