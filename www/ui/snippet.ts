// "The same in JavaScript": a whole program, which gives and prints what a tool does.
import { type Code, lines } from "./code.js";
import { fill, h } from "./dom.js";
import { copyButton } from "./results.js";

/** Source with more values than this is shown with only the start of each list. */
const MOST_VALUES = 2048;
const FIRST_ITEMS = 8;
const TOKENS =
  /(\/\/.*|….*?Copy includes)|("(?:[^"\\]|\\.)*")|\b(\d\w*|true|false)\b|\b(import|from|const|await|new)\b/g;
const TOKEN_CLASSES = ["comment", "string", "number", "keyword"];

function highlight(source: string) {
  const parts: (Node | string)[] = [];
  let end = 0;
  for (const match of source.matchAll(TOKENS)) {
    const kind = TOKEN_CLASSES[match.slice(1).findIndex(Boolean)];
    parts.push(source.slice(end, match.index), h("span", { class: kind }, match[0]));
    end = match.index + match[0].length;
  }
  return [parts, source.slice(end)];
}

export function snippetView() {
  let program = lines();
  const code = h("code");
  const copy = copyButton("code", () => program.write());
  const head = h("div", { class: "value-head" }, h("h2", {}, "The same in JavaScript"), copy);

  /** Shows the lines that come between `open()` and `close()`. */
  function show(body: Code | string) {
    program = lines('import { open } from "fieldhop";\n\nconst engine = await open();', body, "engine.close();");
    fill(code, highlight(program.write({ items: program.size > MOST_VALUES ? FIRST_ITEMS : MOST_VALUES })));
  }

  show("");
  return { element: h("section", { class: "snippet" }, head, h("pre", { tabindex: 0 }, code)), show };
}
