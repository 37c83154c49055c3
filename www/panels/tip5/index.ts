import type { Panel } from "../../shell/panel.js";
import { hashTool } from "./hash.js";
import { merkleTool } from "./merkle.js";
import { mineTool } from "./mine.js";

export const tip5Panel: Panel = {
  id: "tip5",
  title: "Tip5",
  tagline: "Hashes, trees and mining",
  tools: [hashTool, merkleTool, mineTool],
};
