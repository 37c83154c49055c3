import type { MineProgress } from "fieldhop/worker";
import { engine } from "../../engine/client.js";
import { searchRate } from "../../engine/rates.js";
import type { Tool } from "../../shell/panel.js";
import { js, lines } from "../../ui/code.js";
import { button, type Child, folded, h, notice, row } from "../../ui/dom.js";
import { textField } from "../../ui/fields.js";
import { formatCount, formatDuration, formatExact, formatRate, plural } from "../../ui/format.js";
import { ELEMENTS, listField } from "../../ui/lists.js";
import { invalid, parseCount, parseOptionalInteger } from "../../ui/parse.js";
import { copyable, facts } from "../../ui/results.js";
import { type Job, workbench } from "../../ui/workbench.js";
import { showDigest } from "./digests.js";
import { loadPosition, type SavedPosition, savePosition } from "./saved-position.js";

interface Search {
  message: bigint[];
  target: bigint;
  firstNonce: bigint | undefined;
  count: bigint | undefined;
}

/** Where a search goes on, and the seconds of work that have led there. */
interface Position {
  next: bigint;
  seconds: number;
}

const SAVE_EVERY_SECONDS = 1;

function createForm() {
  const hint = "Elements in decimal or after 0x, or [] for none. The nonce goes after them.";
  const message = listField({ label: "Message", argument: "message", hint, rows: 3 }, () => ELEMENTS);
  const bits = textField({
    label: "Difficulty in bits",
    argument: "target",
    hint: "From 1 to 64. Each bit doubles the work.",
    value: "16",
  });
  const first = textField({ label: "First nonce", argument: "firstNonce", placeholder: "0" });
  const count = textField({ label: "Nonces to try", argument: "count", placeholder: "All" });
  const range = folded("Range", row(first.element, count.element));

  async function read(): Promise<Search> {
    const target = 1n << BigInt(64 - parseCount(bits.value, "target", [1, 64]));
    const [firstNonce, nonces] = [
      parseOptionalInteger(first.value, "firstNonce"),
      parseOptionalInteger(count.value, "count"),
    ];
    if (nonces === 0n) throw invalid("count", "Enter 1 or more, or leave it empty.");
    return {
      message: /^\s*\[\s*\]\s*$/.test(message.value) ? [] : await message.read(),
      target,
      firstNonce,
      count: nonces,
    };
  }

  function texts(): SavedPosition["form"] {
    return {
      message: message.value,
      header: message.header.value,
      bits: bits.value,
      first: first.value,
      count: count.value,
    };
  }

  function set(given: Pick<SavedPosition["form"], "message" | "bits"> & Partial<SavedPosition["form"]>) {
    [message.value, message.header.value, bits.value] = [given.message, given.header ?? false, given.bits];
    [first.value, count.value] = [given.first ?? "", given.count ?? ""];
  }

  return { message, first, range, inputs: [message.element, bits.element, range], read, texts, set };
}

/** What is left of a search's range from `next` on. */
function restOf(search: Search, next: bigint): Search {
  const { count, firstNonce = 0n } = search;
  return { ...search, firstNonce: next, count: count === undefined ? undefined : count - next + firstNonce };
}

function snippet(search: Search) {
  return lines(
    js`const hit = await engine.tip5.mine(${search});`,
    // biome-ignore lint/suspicious/noTemplateCurlyInString: It is source.
    'console.log(hit ? `${hit.nonce}\\n${hit.digest.join(", ")}` : "no hit");',
  );
}

async function forecast({ message, target, count }: Search, show: (content: Child) => void) {
  const perHit = 2 ** 64 / Number(target);
  const mean = count === undefined ? perHit : -perHit * Math.expm1(-Number(count) / perHit);
  const Work = `${formatCount(mean)} nonces after ${plural(message.length, "element")}`;
  show(facts({ "Expected time": "measuring…", Work }));
  const measured = await searchRate("tip5", (watch) => engine.tip5.mine({ message: [], target: 0n, ...watch }));
  // A nonce that fills its block leaves the padding to a second permutation.
  const rate = measured && measured / (message.length % 10 === 9 ? 2 : 1);
  const time = !!rate && [h("strong", {}, formatDuration(mean / rate)), ` at ${formatRate(rate, "nonces")}`];
  show(facts({ "Expected time": time, Work }));
}

function create() {
  const form = createForm();

  /** A button that searches the rest of the form's range. It is in view only while the form is that of its result. */
  function onward(label: string, from: Position): Child {
    const start = () => {
      form.range.open = true;
      return form.first.showDuring(String(from.next), () => bench.start({ carryOn: (job) => mine(job, from) }));
    };
    return h("div", { class: "buttons onward" }, button(label, start));
  }

  function stoppedAt(position: Position) {
    return [
      notice("info", `The search has come to nonce ${formatExact(position.next)}.`),
      onward("Continue", position),
    ];
  }

  async function mine(job: Job, from?: Position): Promise<Child> {
    const search = from ? restOf(await form.read(), from.next) : await form.read();
    let [last, savedAt]: [Position | undefined, number] = [undefined, -SAVE_EVERY_SECONDS];
    const save = ({ next, seconds }: Position) =>
      savePosition({ version: 1, form: form.texts(), next: String(next), seconds });
    const onProgress = (progress: MineProgress) => {
      last = { next: progress.nextNonce, seconds: progress.seconds + (from?.seconds ?? 0) };
      job.onProgress(progress);
      if (progress.seconds < savedAt + SAVE_EVERY_SECONDS) return;
      savedAt = progress.seconds;
      save(last);
    };
    const hit = await engine.tip5.mine({ ...search, ...job.watch, onProgress }).catch((error: unknown) => {
      if (last) {
        save(last);
        job.show(stoppedAt(last));
      }
      throw error;
    });
    savePosition(undefined);
    job.setSnippet(snippet(search));
    const tried = hit ? hit.nonce + 1n - (search.firstNonce ?? 0n) : search.count;
    const operations = Number(tried ?? 0n);
    job.onEnd({ operations, probability: -Math.expm1((-operations * Number(search.target)) / 2 ** 64) });
    const start = from && facts({ "Searched from": formatExact(from.next) });
    if (!hit) return [notice("info", "No nonce of this range is a hit."), start];
    const next = tried !== search.count && onward("Find the next", { next: hit.nonce + 1n, seconds: 0 });
    return [copyable("Nonce", String(hit.nonce)), await showDigest("Digest", hit.digest), start, next];
  }

  const example = (bits: string, run: boolean) => ({
    label: `${bits} bits`,
    run,
    fill: () => form.set({ message: "1, 2, 3", bits }),
  });
  const saved = loadPosition();
  /** Opening the tool starts no work. */
  let isEdited = false;

  const bench = workbench({
    examples: [example("12", true), example("32", false)],
    inputs: form.inputs,
    action: "Mine",
    empty: "The nonce appears here.",
    meter: { unit: "nonces" },
    preview: form.message.preview,
    rehearse: async ({ tip5 }, watch) => isEdited && tip5.mine({ ...(await form.read()), target: 2n ** 63n, ...watch }),
    forecast: async (show) => (isEdited ? forecast(await form.read(), show) : undefined),
    snippet: async () => snippet(await form.read()),
    run: mine,
  });
  if (saved) {
    form.set(saved.form);
    bench.showStopped(stoppedAt({ next: BigInt(saved.next), seconds: saved.seconds }), saved.seconds);
  }
  bench.element.addEventListener("input", () => {
    isEdited = true;
  });
  return bench.element;
}

export const mineTool: Tool = {
  id: "mine",
  title: "Mine",
  summary: "Find the lowest nonce that gives a message a digest whose first element starts with enough zero bits.",
  create,
};
