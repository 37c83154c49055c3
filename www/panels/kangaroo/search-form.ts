// The solver's form: the keys, the range and the settings.
import { engine } from "../../engine/client.js";
import { textField } from "../../ui/fields.js";
import { invalid } from "../../ui/parse.js";
import { literal } from "../../ui/snippet.js";
import type { SearchJob } from "./job.js";
import { rangeFields } from "./range-fields.js";
import { settingsFields } from "./settings.js";
import { tableSlot } from "./table-slot.js";

export function searchForm() {
  const keys = textField({
    label: "Public key",
    argument: "publicKey publicKeys text",
    rows: 3,
    loadable: true,
    placeholder: "02…, 03… or 04…",
    hint: "One key, a list of keys, or a job file that starts with its range.",
  });
  const range = rangeFields();
  const settings = settingsFields(tableSlot.element);
  /** Whether the text, when it was last read, brought its own range. */
  let ownRange = false;

  const isOneWord = () => /^\s*\S+\s*$/.test(keys.value);

  async function readKeys() {
    // One word is one key, which `solve` explains better than the job parser if it is wrong.
    const asOneKey = { start: undefined, end: undefined, publicKeys: [keys.value.trim()], labels: [""] };
    if (keys.value.trim() === "") return { ...asOneKey, publicKeys: [] };
    const parsed = engine.kangaroo.parseJob(keys.value);
    return isOneWord() ? parsed.catch(() => asOneKey) : parsed;
  }

  /** The job so far, which may have no key yet. */
  async function readDraft(): Promise<SearchJob> {
    const { start, end, publicKeys, labels } = await readKeys().catch((error: unknown) => {
      range.element.hidden = ownRange = false;
      throw error;
    });
    range.element.hidden = ownRange = start !== undefined;
    const bounds = await engine.kangaroo.range(
      start !== undefined && end !== undefined ? { start, end } : range.read(),
    );
    return { start: bounds.start, end: bounds.end, stride: bounds.stride, publicKeys, labels };
  }

  async function readJob() {
    if (keys.value.trim() === "") throw invalid("publicKey", "Enter the public key whose private key you look for.");
    return readDraft();
  }

  function snippet() {
    const options = (given: object) => literal({ ...given, ...(ownRange ? {} : range.read()), ...settings.read() });
    const withTable = (text: string) => (tableSlot.read() ? text.replace(/^\{(\s*)/, "{$1table,$1") : text);
    if (isOneWord()) {
      return `const result = await engine.kangaroo.solve(${withTable(options({ publicKey: keys.value.trim() }))});`;
    }
    if (keys.value.trim() === "") throw invalid("publicKey", "There is no key.");
    const lines = literal(keys.value.trim().split(/\r?\n/));
    const call = withTable(
      options({}).replace(/^\{(\s*)/, (_, space: string) => `{${space}...job${space && `,${space}`}`),
    );
    return `const job = engine.kangaroo.parseJob(${lines}.join("\\n"));\nconst results = await engine.kangaroo.solveAll(${call});`;
  }

  return {
    inputs: [keys.element, range.element, settings.element],
    update: range.update,
    readDraft,
    readJob,
    readSettings: () => ({ ...settings.read(), table: tableSlot.read() }),
    snippet,
    range,
    setKeys(text: string) {
      keys.value = text;
    },
  };
}
