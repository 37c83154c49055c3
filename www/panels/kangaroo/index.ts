import type { Panel } from "../../shell/panel.js";
import { mergeTool } from "./merge.js";
import { solveTool } from "./solve.js";
import { tablesTool } from "./tables.js";

export const kangarooPanel: Panel = {
  id: "kangaroo",
  title: "Kangaroo",
  tagline: "Keys in a range",
  tools: [solveTool, mergeTool, tablesTool],
};
