// Runs any vanity search, and writes it as JavaScript.
import type { Progress, VanityOptions, WorkerEngine } from "fieldhop/worker";
import { currentEngine, engine } from "../../engine/client.js";
import { js, lines, raw } from "../../ui/code.js";
import { notice } from "../../ui/dom.js";
import type { Job } from "../../ui/workbench.js";
import { type Call, keysWanted, meanKeys, nounOf } from "./forecast.js";
import { bestList, type Key, keyList } from "./keys.js";

export function search({ vanity }: WorkerEngine, { method, options }: Call, hooks: VanityOptions<Key>) {
  return Reflect.apply(vanity[method], undefined, [{ ...options, ...hooks }]) as Promise<unknown>;
}

async function runScored(call: Call & { method: "best" }, job: Job) {
  const bests = bestList(job, nounOf(call));
  let [began, tested] = [undefined as number | undefined, 0];
  const best = await search(await currentEngine(), call, {
    ...job.watch,
    onProgress({ operations, rate, seconds }) {
      [began, tested] = [began ?? seconds, operations];
      const total = operations + rate * Math.max(0, began + call.options.seconds - seconds);
      job.onProgress({ operations, rate, seconds, total });
    },
    onResult: (key) => job.show(bests.add(key)),
  });
  job.onEnd({ total: tested });
  return best ? bests.element : notice("info", "No address matched in that time. Search for longer, or ask for less.");
}

export async function run(call: Call, job: Job) {
  if (call.method === "best") return runScored(call, job);
  const estimate = await engine.vanity.estimate(call.options);
  const [keys, wanted, found] = [keyList(job, nounOf(call)), keysWanted(call), [] as number[]];
  const odds = ({ operations, rate }: Pick<Progress, "operations" | "rate">) =>
    call.method === "search"
      ? { probability: -Math.expm1(-operations / estimate.difficulty), expectedOperations: estimate.difficulty }
      : { haul: { found: found.length, wanted, secondsLeft: meanKeys(call, estimate, found) / rate } };
  await search(await currentEngine(), call, {
    ...job.watch,
    onProgress: ({ operations, rate, seconds }) =>
      job.onProgress({ operations, rate, seconds, ...odds({ operations, rate }) }),
    onResult(key) {
      const { index, operations, seconds } = key;
      keys.add(key);
      if (found.push(index) === 1) job.show(keys.element);
      if (found.length === wanted) job.onEnd({ operations, seconds, ...odds({ operations, rate: 1 }) });
    },
  });
  return keys.element;
}

/** `shown` has the options that are written in another way. */
export function snippetOf(call: Call, shown: object = {}) {
  const [{ method, options }, noun] = [call, nounOf(call)];
  const [name, isOne] = [noun === "key" ? "key" : "result", method === "search" || method === "best"];
  return lines(
    `// Every search finds ${noun}s of its own.`,
    js`const ${raw(isOne ? name : `${name}s`)} = await engine.vanity.${raw(method)}(${{ ...options, ...shown }});`,
    isOne ? `console.log(${name});` : `for (const ${name} of ${name}s) console.log(${name});`,
  );
}
