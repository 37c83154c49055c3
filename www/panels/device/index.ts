// The device panel: what the adapter is, whether it computes correctly, and how fast.
import type { Panel } from "../../shell/panel.js";
import { benchmarkTool } from "./benchmark.js";
import { selfTestTool } from "./self-test.js";

export const devicePanel: Panel = {
  id: "device",
  title: "Device",
  tagline: "Self-test and speed",
  tools: [selfTestTool, benchmarkTool],
};
