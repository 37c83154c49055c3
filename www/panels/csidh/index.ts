import type { Panel } from "../../shell/panel.js";
import { batchTool } from "./batch.js";
import { exchangeTool } from "./exchange.js";

export const csidhPanel: Panel = {
  id: "csidh",
  title: "CSIDH",
  tagline: "Isogeny key exchange",
  tools: [exchangeTool, batchTool],
};
