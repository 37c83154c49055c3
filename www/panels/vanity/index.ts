import type { Panel } from "../../shell/panel.js";
import { contractTool } from "./contract.js";
import { searchTool } from "./search.js";
import { combineTool, splitTool } from "./split.js";

export const vanityPanel: Panel = {
  id: "vanity",
  title: "Vanity",
  tagline: "Chosen addresses",
  tools: [searchTool, contractTool, splitTool, combineTool],
};
