// The device panel: what the adapter is, whether it computes correctly, and how fast.
import { describeDevice, describeResult, describeValue, type Result, runBenchmarks, select } from "../bench/harness.js";
import { currentEngine, engine, engineInfo, onEngineChange, openAnother } from "../engine/client.js";
import type { Panel, Tool } from "../shell/panel.js";
import { fill, h, notice } from "../ui/dom.js";
import { formatDuration, plural } from "../ui/format.js";
import { facts, listing, table } from "../ui/results.js";
import { workbench } from "../ui/workbench.js";

/** The page cannot watch the GPU that its worker uses. */
const BENCHMARKS = select([], false).filter(({ watchesGpu }) => !watchesGpu);

function adapterFacts() {
  const place = h("div", { class: "stack" });
  const show = () =>
    engineInfo.then(
      ({ adapter, backend, software, reason }) => {
        const Kind = software ? "Software: the CPU does the work" : "Hardware";
        const why = reason && h("p", { class: "hint" }, reason);
        fill(place, facts({ Adapter: adapter, Backend: backend === "cpu" ? "CPU" : "WebGPU", Kind }), why);
      },
      () => fill(place, "The engine did not open."),
    );
  onEngineChange(show);
  void show();
  return place;
}

const selfTest: Tool = {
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
      async run({ signal }) {
        const tests = await engine.selfTest({ signal });
        const rows = tests.map(({ name, seconds }) => [name, "Passed", formatDuration(seconds)]);
        return [
          notice("success", `${plural(tests.length, "test")} passed.`),
          table("Self-test results", ["Test", "Outcome", "Time"], rows),
        ];
      },
    }).element,
};

function benchmarkTable(results: Result[]) {
  const rows = BENCHMARKS.map(({ name }, index) => {
    const result = results[index];
    const waiting = h("span", { class: "hint" }, "not yet measured");
    const detail = result && "detail" in result && h("p", { class: "hint" }, result.detail);
    return [[h("code", {}, name), detail], result ? describeValue(result) : waiting];
  });
  return table("Benchmark results", ["Benchmark", "Result"], rows);
}

const benchmark: Tool = {
  id: "benchmark",
  title: "Benchmark",
  summary: "Measure every kernel on this device, with its results checked, and get a report to share.",
  create: () =>
    workbench({
      examples: [],
      inputs: [
        adapterFacts(),
        h("p", { class: "hint" }, "For true figures, stop other jobs and set the load to 100%."),
      ],
      action: "Run benchmark",
      empty: "The rates appear here, one by one.",
      snippet: () =>
        "// Every long call reports its rate. In a checkout, `npm run bench` makes this report.\n" +
        "await engine.tip5.mine({\n  message: [1n, 2n, 3n],\n  target: 2n ** 44n,\n" +
        "  onProgress: ({ rate }) => console.log(rate),\n});",
      async run({ signal, show }) {
        const results: Result[] = [];
        const heading = [describeDevice(await engineInfo), navigator.userAgent, ""];
        const view = () => [
          benchmarkTable(results),
          listing("Report", [...heading, ...results.map(describeResult)], "fieldhop-benchmark.txt"),
        ];
        const onResult = (result: Result) => {
          results.push(result);
          show(view());
        };
        show(benchmarkTable(results));
        await runBenchmarks(await currentEngine(), BENCHMARKS, { full: false, open: openAnother, signal, onResult });
        return view();
      },
    }).element,
};

export const devicePanel: Panel = {
  id: "device",
  title: "Device",
  tagline: "Self-test and speed",
  tools: [selfTest, benchmark],
};
