// The solver's form: the keys, the range and the settings.
import type { KangarooJob, TemplateSummary } from "fieldhop/worker";
import { engine } from "../../engine/client.js";
import { textField } from "../../ui/fields.js";
import { inField, invalid } from "../../ui/parse.js";
import { literal } from "../../ui/snippet.js";
import { rangeOf, type SearchJob } from "./job.js";
import { type GivenRange, rangeFields } from "./range-fields.js";
import { settingsFields } from "./settings.js";
import { tableSlot } from "./table-slot.js";

/** A job, and what was learnt in reading it. */
export interface Draft {
  job: SearchJob;
  notes: string[];
  /** The bounds were read as hex, though they could be decimal. */
  digitsOnly: boolean;
  /** How its template is searched, if it has one. */
  gaps?: TemplateSummary;
}

function ownRange({ start, end, stride = 1n, template, digitsOnly = false }: KangarooJob): GivenRange | undefined {
  if (template !== undefined) return { template };
  return start !== undefined && end !== undefined ? { start, end, stride, digitsOnly } : undefined;
}

async function draftOf({ publicKeys, labels, notes = [] }: KangarooJob, range: GivenRange): Promise<Draft> {
  if (!("template" in range)) {
    const { start, end, stride, digitsOnly } = range;
    return { job: { start, end, stride, publicKeys, labels, template: undefined }, notes, digitsOnly };
  }
  const { template } = range;
  const gaps = await engine.kangaroo
    .parseTemplate(template)
    .catch((error) => Promise.reject(inField("template", error)));
  const { start, end, stride } = gaps.range ?? { start: 1n, end: gaps.candidates, stride: 1n };
  const scattered = gaps.range ? undefined : true;
  return { job: { start, end, stride, publicKeys, labels, template, scattered }, notes, digitsOnly: false, gaps };
}

export function searchForm() {
  const keys = textField({
    label: "Public key",
    argument: "publicKey publicKeys",
    rows: 3,
    loadable: true,
    placeholder: "02…, 03… or 04…",
    hint: "One key, a list, a job file or table with its ranges, or results from this page.",
  });
  const range = rangeFields();
  const settings = settingsFields(tableSlot.element);

  async function readFile(): Promise<KangarooJob[]> {
    if (keys.value.trim() === "") return [{ publicKeys: [], labels: [] }];
    try {
      return await engine.kangaroo.parseJobs(keys.value, { decimal: range.decimal.value, details: true });
    } catch (error) {
      range.setNeeded(true);
      throw inField("publicKey", error);
    }
  }

  /** The jobs so far. There is at least one, which may have no key yet. */
  async function readDrafts() {
    const jobs = await readFile();
    range.setNeeded(!jobs.every(ownRange));
    return Promise.all(jobs.map(async (job) => draftOf(job, ownRange(job) ?? (await range.read()))));
  }

  async function readJobs() {
    if (keys.value.trim() === "") throw invalid("publicKey", "Enter the public key whose private key you look for.");
    return readDrafts();
  }

  // It is written from what was read, since the text itself may hold private keys.
  async function snippet() {
    const jobs = (await readJobs()).map(({ job }) => job);
    const options = (job: SearchJob, given: object) => {
      const stride = job.stride > 1n && !job.template ? job.stride : undefined;
      const text = literal({ ...given, ...rangeOf(job), stride, ...settings.read() });
      return tableSlot.read() ? text.replace(/^\{(\s*)/, "{$1table,$1") : text;
    };
    const calls = jobs.slice(0, 8).map((job, at) => {
      const { publicKeys } = job;
      const number = jobs.length > 1 ? at + 1 : "";
      return publicKeys.length === 1
        ? `const result${number} = await engine.kangaroo.solve(${options(job, { publicKey: publicKeys[0] })});`
        : `const results${number} = await engine.kangaroo.solveAll(${options(job, { publicKeys })});`;
    });
    const warning = jobs[0]?.template ? ["// A template is as secret as a key."] : [];
    const more = jobs.length > 8 ? ["// And so on. engine.kangaroo.parseJobs(text) gives all the jobs of a file."] : [];
    return [...warning, ...calls, ...more].join("\n");
  }

  return {
    inputs: [keys.element, range.elements, settings.element],
    update: range.update,
    readDrafts,
    readJobs,
    readSettings: () => ({ ...settings.read(), table: tableSlot.read() }),
    snippet,
    range,
    /** For examples and saved searches, whose bounds are hex. */
    setKeys(text: string) {
      range.decimal.value = false;
      keys.value = text;
    },
  };
}

export type Form = ReturnType<typeof searchForm>;
