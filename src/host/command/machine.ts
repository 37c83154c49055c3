// The subcommands that list, test and time this machine's devices.
import { availableParallelism, cpus } from "node:os";
import { type OpenOptions, open, type SelfTestResult } from "fieldhop";
import { describeResult, runBenchmarks, select } from "../../../www/bench/harness.js";
import { formatDuration, plural } from "../report/format.js";
import { toJson } from "../report/tables.js";
import { listAdapters, openDevice } from "./device.js";
import { Failure, Status } from "./failure.js";
import type { Subcommand } from "./flags.js";
import { stopSignal } from "./stop.js";
import { columns, print, say, warn } from "./terminal.js";

export const devices: Subcommand<object> = {
  name: "devices",
  summary: "list the GPUs and the CPU that can be used",
  examples: ["fieldhop devices", "fieldhop selftest --adapter 4090"],

  async run(_, flags) {
    const { adapters, advice } = await listAdapters();
    const cpu = { name: cpus()[0]?.model.trim() ?? "CPU", threads: availableParallelism() };
    const rows = adapters.map(({ name, api }) => [api, name] as const);
    print(
      flags.json
        ? toJson({ adapters, cpu })
        : columns([...rows, ["cpu", `${cpu.name}, ${plural(cpu.threads, "thread")}`]]),
    );
    if (advice) warn(advice);
    return Status.done;
  },
};

export const selftest: Subcommand<object> = {
  name: "selftest",
  summary: "check every job on this device against known answers",
  examples: ["fieldhop selftest"],

  async run(_, flags) {
    const { engine } = await openDevice(flags);
    const onResult = ({ name, seconds }: SelfTestResult) => {
      const line = `${name.padEnd(10)}passed in ${formatDuration(seconds)}`;
      flags.json ? say(line) : print(`${line}\n`);
    };
    const results = await engine.selfTest({ signal: stopSignal(), onResult });
    if (flags.json) print(toJson({ ...engine.info, results }));
    return Status.done;
  },
};

export const bench: Subcommand<{ full?: true; list?: true }> = {
  name: "bench",
  summary: "measure this device's rates",
  examples: ["fieldhop bench kangaroo.steps vanity.p2pkh", "fieldhop bench --list --full"],
  declare: (command) =>
    command
      .argument("[word...]", "only the benchmarks whose names contain one of these")
      .option("--full", "longer runs, and the slow benchmarks too")
      .option("--list", "only list their names"),

  async run(words, flags) {
    const full = Boolean(flags.full);
    // The engine finds its own GPU here, so no benchmark can watch it.
    const chosen = select(words, full).filter(({ watchesGpu }) => !watchesGpu);
    if (chosen.length === 0) throw new Failure("No benchmark has such a name. See them all with --list --full.");
    if (flags.list) {
      const names = chosen.map(({ name }) => name);
      print(flags.json ? toJson(names) : `${names.join("\n")}\n`);
      return Status.done;
    }
    const { engine, options } = await openDevice(flags);
    const results = await runBenchmarks(engine, chosen, {
      full,
      open: (more?: OpenOptions) => open({ ...options, ...more }),
      signal: stopSignal(),
      onResult: (result) => (flags.json ? say(describeResult(result)) : print(`${describeResult(result)}\n`)),
    });
    if (flags.json) print(toJson({ ...engine.info, results }));
    return results.some((result) => "error" in result) ? Status.deviceFailed : Status.done;
  },
};
