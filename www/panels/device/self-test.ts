import type { SelfTestResult } from "fieldhop/worker";
import { engine, engineInfo, onEngineChange, type Watch } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { h, notice } from "../../ui/dom.js";
import { inPlainWords } from "../../ui/errors.js";
import { formatDuration, plural } from "../../ui/format.js";
import { table } from "../../ui/results.js";
import { type Job, workbench } from "../../ui/workbench.js";
import { adapterFacts, createReport } from "./report.js";

/** How the last self-test on the engine in use ended. */
let verdict: string | undefined;

onEngineChange(() => {
  verdict = undefined;
});

export function selfTestVerdict() {
  return verdict;
}

/** The self-test's line in a report. */
export function selfTestLine() {
  return `Self-test: ${verdict ?? "not completed"}`;
}

export async function runSelfTest(watch: Watch, onResult?: (result: SelfTestResult, total: number) => void) {
  verdict = undefined;
  try {
    verdict = `${plural((await engine.selfTest({ ...watch, onResult })).length, "test")} passed.`;
  } catch (error) {
    if (!watch.signal.aborted) verdict = `FAILED. ${inPlainWords(error)}`;
    throw error;
  }
}

async function run({ watch, show }: Job) {
  const [report, passed] = [createReport(await engineInfo, "fieldhop-self-test.txt"), [] as string[][]];
  const [bar, count] = [h("progress", { "aria-label": "Progress of the self-test" }), h("p", { class: "hint" })];
  const update = () => {
    const lines = passed.map((cells) =>
      cells
        .map((cell) => cell.padEnd(10))
        .join(" ")
        .trimEnd(),
    );
    report.update(table("Self-test results", ["Test", "Outcome", "Time"], passed), [...lines, selfTestLine()]);
  };
  const testing = runSelfTest(watch, ({ name, seconds }, total) => {
    bar.value = passed.push([name, "Passed", formatDuration(seconds)]) / total;
    count.textContent = `${passed.length} of ${total} jobs have passed.`;
    update();
  });
  update();
  show(bar, count, report.element);
  await testing.finally(() => {
    bar.remove();
    update();
  });
  return [notice("success", verdict), report.element];
}

export const selfTestTool: Tool = {
  id: "self-test",
  title: "Self-test",
  summary: "Check that this device computes every job correctly: GPU drivers do miscompile big-integer code.",
  create: () =>
    workbench({
      examples: [],
      inputs: [
        adapterFacts(),
        h("p", { class: "hint" }, "Each job also tests its own kernels before their first use."),
      ],
      action: "Run self-test",
      empty: "Every kernel is compiled and compared with known answers.",
      snippet: () => "console.log(engine.info);\nconsole.table(await engine.selfTest());",
      run,
    }).element,
};
