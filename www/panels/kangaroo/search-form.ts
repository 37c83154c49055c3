// The solver's form: the keys, the range and the settings.
import type { KangarooJob, TemplateSummary } from "fieldhop/worker";
import { engine } from "../../engine/client.js";
import { js, lines, raw } from "../../ui/code.js";
import { textField } from "../../ui/fields.js";
import { formatExact, shorten } from "../../ui/format.js";
import { inField, invalid } from "../../ui/parse.js";
import { rangeOf, type SearchJob } from "./job.js";
import { type GivenRange, rangeFields } from "./range-fields.js";
import { settingsFields } from "./settings.js";
import { tableSlot } from "./table-slot.js";

const MOST_KEYS = 10_000;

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

/** `number` tells the results of a file's jobs apart. */
function callOf(job: SearchJob, settings: object, number: string) {
  const [publicKey, ...others] = job.publicKeys;
  const options = { ...rangeOf(job), stride: job.stride > 1n && !job.template ? job.stride : undefined, ...settings };
  const name = raw(`${others.length > 0 ? "results" : "result"}${number}`);
  if (others.length === 0) {
    return js`const ${name} = await engine.kangaroo.solve(${{ publicKey, ...options }});
console.log(keyOf(${name}) ?? "not found");`;
  }
  return js`const ${name} = await engine.kangaroo.solveAll(${{ publicKeys: job.publicKeys, ...options }});
for (const result of ${name}) console.log(keyOf(result) ?? "not found");`;
}

/** The text may also hold private keys, which have fewer digits. */
function briefKeys(text: string) {
  const [first, ...others] = text.match(/0[234][\da-f]{64,}/gi) ?? [];
  return first ? shorten(first) + (others.length > 0 ? ` and ${formatExact(others.length)} more` : "") : "as typed";
}

export function searchForm() {
  const keys = textField({
    label: "Public key",
    argument: "publicKey publicKeys",
    brief: briefKeys,
    rows: 3,
    loadable: true,
    placeholder: "02…, 03… or 04…",
    hint: "One key, a list, a job file or table with its ranges, or results from this page.",
  });
  const range = rangeFields();
  const settings = settingsFields(tableSlot.loader);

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
    if (jobs.some(({ publicKeys }) => publicKeys.length > MOST_KEYS)) {
      throw invalid("publicKey", `One range takes at most ${formatExact(MOST_KEYS)} keys. Split the list.`);
    }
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
    return lines(
      jobs.some(({ template }) => template) && "// A template is as secret as a key.",
      tableSlot.read() && "// To use your table, add its file's bytes to the options as `table`.",
      'const keyOf = ({ key, keyOutsideRange }) => (key ?? keyOutsideRange)?.toString(16).padStart(64, "0");',
      ...jobs.map((job, at) => callOf(job, settings.read(), jobs.length > 1 ? String(at + 1) : "")),
    );
  }

  return {
    inputs: [keys.element, range.elements, tableSlot.element, settings.element],
    update: range.update,
    readDrafts,
    readJobs,
    readSettings: settings.read,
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
