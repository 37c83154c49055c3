import type { JobSignal } from "fieldhop/worker";
import { describeResult, describeValue, nameOn, type Result, runBenchmarks, select } from "../../bench/harness.js";
import { currentEngine, type EngineInfo, openAnother } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { h } from "../../ui/dom.js";
import { inPlainWords } from "../../ui/errors.js";
import { table } from "../../ui/results.js";
import { type Job, workbench } from "../../ui/workbench.js";
import { adapterFacts, createReport } from "./report.js";
import { runSelfTest, selfTestLine, selfTestVerdict } from "./self-test.js";

/** The page cannot watch the GPU that its worker uses. */
const BENCHMARKS = select([], false).filter(({ watchesGpu }) => !watchesGpu);

/** A time with a pause in it would be false. So a pause drops the measurement, and it is made again afterwards. */
async function withoutPause(job: JobSignal, measure: (signal: AbortSignal) => Promise<unknown>) {
  for (;;) {
    job.throwIfAborted();
    const attempt = new AbortController();
    const interrupted = new Promise((resolve) => attempt.signal.addEventListener("abort", resolve));
    for (const type of ["abort", "pausechange"]) {
      job.addEventListener(type, () => attempt.abort(), { signal: attempt.signal });
    }
    try {
      if (!job.paused) return await measure(attempt.signal);
      await interrupted;
    } catch (error) {
      if (!attempt.signal.aborted) throw error;
    } finally {
      attempt.abort();
    }
  }
}

function resultCell(result: Result | undefined) {
  if (!result) return h("span", { class: "hint figure" }, "not yet");
  return h("span", { class: "error" in result ? undefined : "figure" }, describeValue(result));
}

function benchmarkTable(info: EngineInfo, results: Result[]) {
  const rows = BENCHMARKS.map((benchmark, index) => {
    const result = results[index];
    const detail = result && "detail" in result && h("p", { class: "hint" }, result.detail);
    return [[nameOn(info, benchmark), detail], resultCell(result)];
  });
  return table("Benchmark results", ["Benchmark", "Result"], rows);
}

async function run({ signal, watch, show }: Job) {
  const engine = await currentEngine();
  const [report, results] = [createReport(engine.info, "fieldhop-benchmark.txt"), [] as Result[]];
  const update = () =>
    report.update(
      [benchmarkTable(engine.info, results), h("p", {}, selfTestLine())],
      [...results.map(describeResult), selfTestLine()],
    );
  const onResult = (result: Result) => {
    results.push("error" in result ? { ...result, error: inPlainWords(result.error) } : result);
    update();
    if (results.length === 1) show(report.element);
  };
  show(benchmarkTable(engine.info, results));
  for (const benchmark of BENCHMARKS) {
    const options = { full: false, open: openAnother, onResult };
    await withoutPause(signal, (unbroken) => runBenchmarks(engine, [benchmark], { ...options, signal: unbroken }));
  }
  // It comes last, since by now most kernels are compiled.
  if (!selfTestVerdict()) await runSelfTest(watch).finally(update);
  return report.element;
}

export const benchmarkTool: Tool = {
  id: "benchmark",
  title: "Benchmark",
  summary: "Measure every kernel on this device, with its results checked, and get a report to share.",
  create: () =>
    workbench({
      examples: [],
      inputs: [
        adapterFacts(),
        h("p", { class: "hint" }, "For true figures, pause other jobs and set the load to 100%."),
      ],
      action: "Run benchmark",
      empty: "The rates appear here, one by one.",
      pausable: true,
      snippet: () =>
        "// Every long call reports its rate. `npx fieldhop bench` makes this whole report.\n" +
        "await engine.tip5.mine({\n  message: [1n, 2n, 3n],\n  target: 2n ** 44n,\n" +
        "  onProgress: ({ rate }) => console.log(rate),\n});",
      run,
    }).element,
};
