import type { MineProgress } from "fieldhop/worker";
import { engine, onEngineChange } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { button, buttons, folded, h, notice, row } from "../../ui/dom.js";
import { textField } from "../../ui/fields.js";
import { formatCount, formatDuration, formatExact, formatRate, plural } from "../../ui/format.js";
import { ELEMENTS, listField } from "../../ui/lists.js";
import { invalid, parseInteger } from "../../ui/parse.js";
import { copyable, facts } from "../../ui/results.js";
import { literal } from "../../ui/snippet.js";
import { workbench } from "../../ui/workbench.js";
import { showDigest } from "./digests.js";

/** Nonces a second on this device, from a short search that cannot succeed. */
async function measureRate() {
  const controller = new AbortController();
  const reports: MineProgress[] = [];
  const onProgress = (progress: MineProgress) => {
    if (reports.push(progress) === 5) controller.abort();
  };
  await engine.tip5.mine({ message: [], target: 0n, signal: controller.signal, onProgress }).catch((error: unknown) => {
    if (!controller.signal.aborted) throw error;
  });
  // The first reports come while the batches are still growing.
  const [from, to] = [reports[2], reports[4]];
  return from && to ? (to.operations - from.operations) / (to.seconds - from.seconds) : Number.NaN;
}

export const mineTool: Tool = {
  id: "mine",
  title: "Mine",
  summary: "Find the lowest nonce that gives a message a digest whose first element starts with enough zero bits.",
  create() {
    const message = listField(
      {
        label: "Message",
        argument: "message",
        hint: "Elements in decimal or after 0x. The nonce goes after them.",
        rows: 3,
      },
      () => ELEMENTS,
    );
    const bits = textField({
      label: "Difficulty in bits",
      argument: "target",
      hint: "From 1 to 64. Each bit doubles the work.",
      value: "16",
    });
    const first = textField({ label: "First nonce", argument: "firstNonce", placeholder: "0" });
    const count = textField({ label: "Nonces to try", argument: "count", placeholder: "All" });
    const range = folded("Range", row(first.element, count.element));
    let isEdited = false;
    let measured: Promise<number> | undefined;
    onEngineChange(() => {
      measured = undefined;
    });

    function readBits() {
      const value = parseInteger(bits.value, "target");
      if (value < 1n || value > 64n) throw invalid("target", "Enter a difficulty from 1 to 64 bits.");
      return value;
    }

    const optional = (text: string, argument: string) => (text.trim() ? parseInteger(text, argument) : undefined);
    const read = async () => ({
      message: await message.read(),
      target: 1n << (64n - readBits()),
      firstNonce: optional(first.value, "firstNonce"),
      count: optional(count.value, "count"),
    });

    /** A button that searches what is left of the range of `search`, from `next` on. */
    function goOn(label: string, search: Awaited<ReturnType<typeof read>>, next: bigint) {
      const left = search.count === undefined ? "" : String(search.count - next + (search.firstNonce ?? 0n));
      const start = () => {
        first.value = String(next);
        count.value = left;
        range.open = true;
        return bench.start();
      };
      return left !== "0" && buttons(button(label, start));
    }

    const example = (label: string, difficulty: string, run: boolean) => ({
      label,
      run,
      fill() {
        first.value = count.value = "";
        message.value = "1, 2, 3";
        bits.value = difficulty;
      },
    });

    const bench = workbench({
      examples: [example("12 bits", "12", true), example("32 bits", "32", false)],
      inputs: [message.element, bits.element, range],
      action: "Mine",
      empty: "The nonce appears here.",
      meter: { unit: "nonces" },
      async preview() {
        const mean = 2 ** Number(readBits());
        // Opening the tool starts no work.
        if (!isEdited) return undefined;
        measured ??= measureRate();
        const { length } = await message.read();
        // A nonce that fills its block leaves the padding to a second permutation.
        const rate = (await measured) / (length % 10 === 9 ? 2 : 1);
        return [
          await message.preview(),
          facts({
            "Expected time": [h("strong", {}, formatDuration(mean / rate)), ` at ${formatRate(rate, "nonces")}`],
            Work: `${formatCount(mean)} nonces after ${plural(length, "element")}`,
          }),
        ];
      },
      snippet: async () => `const hit = await engine.tip5.mine(${literal(await read())});`,
      async run({ signal, onProgress, show }) {
        const search = await read();
        let last: MineProgress | undefined;
        const watch = (progress: MineProgress) => {
          last = progress;
          onProgress(progress);
        };
        const hit = await engine.tip5.mine({ ...search, signal, onProgress: watch }).catch((error: unknown) => {
          if (last) {
            const text = `No nonce of the range below ${formatExact(last.nextNonce)} is a hit.`;
            show(notice("info", text), goOn("Continue", search, last.nextNonce));
          }
          throw error;
        });
        if (!hit) return notice("info", "No nonce of this range is a hit.");
        const digest = await showDigest("Digest", hit.digest);
        return [copyable("Nonce", String(hit.nonce)), digest, goOn("Find the next", search, hit.nonce + 1n)];
      },
    });
    bench.element.addEventListener("input", () => {
      isEdited = true;
    });
    return bench.element;
  },
};
