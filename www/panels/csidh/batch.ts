// Many keys at once. They go to the engine in parts, so that a stop keeps those that are done.
import { type CsidhProgress, FieldhopError, type WorkerEngine } from "fieldhop/worker";
import { currentEngine, type Watch } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { FROM_HEX, js, lines } from "../../ui/code.js";
import { notice } from "../../ui/dom.js";
import { formatExact, plural, toHex } from "../../ui/format.js";
import { invalid } from "../../ui/parse.js";
import { facts, listing } from "../../ui/results.js";
import { type Job, workbench } from "../../ui/workbench.js";
import { type Batch, batchForm, type Form } from "./batch-form.js";
import { describeBackend, PUBLISHED, researchNotice } from "./common.js";
import { keyCode, TO_HEX } from "./keys.js";

/** The keys of the first part, and the seconds below which the next is larger. A GPU needs many keys to be full. */
const PARTS = { gpu: { first: 2 ** 14, seconds: 10 }, cpu: { first: 8, seconds: 1 } };
const GROWTH = 4;

type Options = Omit<Watch, "onProgress"> & { onProgress?: ((progress: CsidhProgress) => void) | undefined };

/** What is done of a batch: its new private keys, and a curve in hex or a verdict for each key. */
interface Results {
  fresh: Uint8Array[];
  values: (string | boolean)[];
}

async function compute(
  { csidh }: WorkerEngine,
  batch: Batch,
  from: number,
  to: number,
  options: Options,
): Promise<Results> {
  const curves = batch.curves.slice(from, to);
  if (batch.task === "validate") return { fresh: [], values: await csidh.validate(curves, options) };
  const fresh = batch.task === "generate" ? await csidh.generateKeys(to - from, { signal: options.signal }) : [];
  const keys = fresh.length > 0 ? fresh : batch.keys.slice(from, to);
  if (batch.isPlain) {
    const ends = await csidh.act(keys, curves.length > 0 ? curves : keys.map(() => 0n), options);
    return { fresh, values: ends.map((a) => `0x${a.toString(16)}`) };
  }
  const ends = await (curves.length > 0 ? csidh.sharedSecrets(keys, curves, options) : csidh.publicKeys(keys, options));
  return { fresh, values: ends.map(toHex) };
}

/** The same, with errors that count keys from the start of the batch and that know a coefficient. */
async function computePart(form: Form, ...[engine, batch, from, to, options]: Parameters<typeof compute>) {
  const results = await compute(engine, batch, from, to, options).catch(async (error: unknown) => {
    const [place, name, index] = (error instanceof FieldhopError && /^(\w+)\[(\d+)\]/.exec(error.message)) || [];
    if (!place || !name) throw error;
    if (/publicKeys|curves/.test(name)) await form.refuseCoefficients([from + Number(index)], options.signal);
    throw invalid(name, `${name}[${from + Number(index)}]${(error as Error).message.slice(place.length)}`);
  });
  const failed = results.values.flatMap((value, at) => (value === false ? [from + at] : []));
  await form.refuseCoefficients(failed, options.signal);
  return results;
}

async function view(form: Form, { task, size }: Batch, { fresh, values }: Results) {
  const part = `These are the first ${formatExact(values.length)} of ${formatExact(size)}.`;
  const caveat = values.length < size && notice("info", part);
  if (task === "validate") {
    const [{ lines }, bad] = [await form.publicKeys.parse(), values.filter((valid) => !valid).length];
    const verdicts = values.map((valid, at) => `line ${lines[at]}: ${valid ? "valid" : "invalid"}`);
    const summary = `${formatExact(values.length - bad)} valid, ${formatExact(bad)} invalid.`;
    return [caveat, notice(bad ? "warning" : "success", summary), listing("Verdicts", verdicts, "csidh-verdicts.txt")];
  }
  return [
    caveat,
    fresh.length > 0 && listing("New private keys", fresh, "csidh-private-keys.txt", toHex),
    task === "share"
      ? listing("Shared secrets", values, "csidh-shared-secrets.txt")
      : listing("Public keys", values, "csidh-public-keys.txt"),
  ];
}

async function run(form: Form, job: Job) {
  const [engine, batch] = [await currentEngine(), await form.read()];
  let all: Results = { fresh: [], values: [] };
  let [seconds, backend]: [number, CsidhProgress["backend"] | undefined] = [0, undefined];
  const parts = PARTS[engine.info.backend === "cpu" ? "cpu" : "gpu"];
  let size = parts.first;
  while (all.values.length < batch.size) {
    const [from, before] = [all.values.length, seconds];
    const onProgress = (progress: CsidhProgress) => {
      [seconds, backend] = [before + progress.seconds, progress.backend];
      const operations = from + progress.operations;
      job.onProgress({ operations, seconds, total: batch.size, rate: progress.rate || operations / seconds });
    };
    const part = await computePart(form, engine, batch, from, Math.min(from + size, batch.size), {
      ...job.watch,
      onProgress,
    });
    all = { fresh: all.fresh.concat(part.fresh), values: all.values.concat(part.values) };
    job.guard(part.fresh.length, "private key");
    if (all.values.length < batch.size) job.show(await view(form, batch, all));
    if (seconds - before < parts.seconds) size *= GROWTH;
  }
  job.onEnd({ operations: batch.size });
  return [await view(form, batch, all), facts({ "Ran on": await describeBackend(backend) })];
}

async function snippet(form: Form) {
  const { task, isPlain, size, ...given } = await form.read();
  const [keys, curves] = [given.keys.map(keyCode), given.curves.map(keyCode)];
  if (task === "validate") {
    return lines(
      !isPlain && FROM_HEX,
      js`const verdicts = await engine.csidh.validate(${curves});`,
      'for (const isValid of verdicts) console.log(isValid ? "valid" : "invalid");',
    );
  }
  return lines(
    task !== "generate" && FROM_HEX,
    TO_HEX,
    task === "generate"
      ? `const keys = await engine.csidh.generateKeys(${size}); // random, so not the page's\nfor (const key of keys) console.log(hex(key));`
      : js`const keys = ${keys};`,
    task === "share"
      ? js`const curves = await engine.csidh.sharedSecrets(keys, ${curves});`
      : "const curves = await engine.csidh.publicKeys(keys);",
    `for (const curve of curves) console.log(${isPlain ? '"0x" + engine.csidh.toCoefficient(curve).toString(16)' : "hex(curve)"});`,
  );
}

export const batchTool: Tool = {
  id: "batch",
  title: "Batch",
  summary: "Make key pairs, derive shared secrets or validate public keys, thousands at a time.",
  create() {
    const form = batchForm();
    const { task, count, privateKeys, publicKeys, format } = form;
    const generate = (pairs: number) => ({
      label: plural(pairs, "key pair"),
      run: pairs < 100,
      fill() {
        task.value = "generate";
        count.value = String(pairs);
      },
    });
    const published = (label: string, chosen: typeof task.value, ...curves: string[]) => ({
      label,
      fill() {
        task.value = chosen;
        format.value = "bytes";
        privateKeys.value = PUBLISHED.privateKey;
        publicKeys.value = curves.join("\n");
      },
    });
    return workbench({
      examples: [
        generate(8),
        generate(4096),
        published("A published secret", "share", PUBLISHED.peer),
        published("A good and a bad key", "validate", PUBLISHED.peer, PUBLISHED.ordinary),
      ],
      inputs: [researchNotice(), [task, count, privateKeys, publicKeys, format].map((field) => field.element)],
      action: "Run",
      empty: "The results appear here, one a line, in the order of the keys.",
      meter: { unit: "keys" },
      onInput: form.update,
      preview: () => Promise.all([privateKeys.preview(), publicKeys.preview()]),
      async rehearse(engine, watch) {
        const batch = await form.read();
        if (batch.task !== "generate") await computePart(form, engine, batch, 0, batch.size, watch);
      },
      snippet: () => snippet(form),
      run: (job) => run(form, job),
    }).element;
  },
};
