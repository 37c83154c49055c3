import type { Child } from "../ui/dom.js";

/** One thing that a visitor can do. Its link is `#panel/tool`; a panel's first tool also answers to `#panel`. */
export interface Tool {
  id: string;
  /** The label of its tab. */
  title: string;
  /** One sentence that says what it is for. */
  summary: string;
  /** Called once, on the first visit. What it builds lives on, and keeps running, while other tools are in view. */
  create(): Child;
}

/** An entry of the main menu. */
export interface Panel {
  id: string;
  title: string;
  /** Two or three words under the title in the menu. */
  tagline: string;
  tools: [Tool, ...Tool[]];
}
