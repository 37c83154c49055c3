// Many keys at once.
import { type CsidhProgress, type CsidhPublicKey, FieldhopError } from "fieldhop/worker";
import { engine } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { type Child, notice } from "../../ui/dom.js";
import { type Field, segmentedField, textField } from "../../ui/fields.js";
import { formatExact, plural } from "../../ui/format.js";
import { invalid, parseOptional } from "../../ui/parse.js";
import { facts, listing } from "../../ui/results.js";
import { messageOf, workbench } from "../../ui/workbench.js";
import { describeBackend, PUBLISHED, researchNotice } from "./common.js";
import { FROM_HEX, keyLines, keysLiteral, parseCoefficient, parsePrivateKey, parsePublicKey, toHex } from "./keys.js";

function parseLines<T>({ value }: Field<string>, argument: string, parse: (text: string, argument: string) => T) {
  const lines = keyLines(value);
  if (lines.length === 0) throw invalid(argument, "Enter a key on each line.");
  return lines.map(({ text, number }) => {
    try {
      return parse(text, argument);
    } catch (error) {
      throw invalid(argument, `Line ${number}: ${messageOf(error)}`);
    }
  });
}

function createForm() {
  const task = segmentedField({
    label: "Task",
    choices: { generate: "New keys", derive: "Public keys", share: "Secrets", validate: "Validate" },
  });
  const count = textField({ label: "Key pairs", argument: "count", value: "8", hint: "Exponents from −5 to 5." });
  const list = (label: string, argument: string, hint: string) =>
    textField({ label, argument, hint, rows: 4, loadable: true });
  const privateKeys = list("Private keys", "privateKeys exponents", "One a line: 74 hex digits, or 74 exponents.");
  const publicKeys = list("Curves", "publicKeys curves", "The public keys, one a line.");
  const format = segmentedField({
    label: "Curve format",
    choices: { bytes: "Key bytes", plain: "Coefficients" },
    hint: "128 hex digits as in CIRCL, or the A of y² = x³ + Ax² + x, in decimal or after 0x.",
  });
  return {
    task,
    count,
    privateKeys,
    publicKeys,
    format,
    readCount() {
      const value = parseOptional(count.value, "count");
      if (!value) throw invalid("count", "Enter a number, 1 or more.");
      return value;
    },
    readPrivate: () => parseLines(privateKeys, "privateKeys", parsePrivateKey),
    readPublic: () =>
      parseLines<CsidhPublicKey>(
        publicKeys,
        "publicKeys",
        format.value === "plain" ? parseCoefficient : parsePublicKey,
      ),
  };
}

type Form = ReturnType<typeof createForm>;
type Options = { signal: AbortSignal; onProgress: (progress: CsidhProgress) => void };

function snippet(form: Form) {
  const task = form.task.value;
  if (task === "validate") {
    return `${FROM_HEX}\nconst verdicts = await engine.csidh.validate(${keysLiteral(form.readPublic())});`;
  }
  return [
    task === "generate"
      ? `const keys = await engine.csidh.generateKeys(${form.readCount()});`
      : `${FROM_HEX}\nconst keys = ${keysLiteral(form.readPrivate())};`,
    task === "share"
      ? `const curves = await engine.csidh.sharedSecrets(keys, ${keysLiteral(form.readPublic())});`
      : "const curves = await engine.csidh.publicKeys(keys);",
    ...(form.format.value === "plain" ? ["const coefficients = curves.map(engine.csidh.toCoefficient);"] : []),
  ].join("\n");
}

async function validate(form: Form, options: Options): Promise<[number, Child]> {
  const verdicts = await engine.csidh.validate(form.readPublic(), options);
  const bad = verdicts.filter((valid) => !valid).length;
  const lines = keyLines(form.publicKeys.value).map(
    ({ number }, at) => `line ${number}: ${verdicts[at] ? "valid" : "invalid"}`,
  );
  const summary = `${formatExact(verdicts.length - bad)} valid, ${formatExact(bad)} invalid.`;
  return [
    lines.length,
    [notice(bad ? "warning" : "success", summary), listing("Verdicts", lines, "csidh-verdicts.txt")],
  ];
}

async function act(form: Form, options: Options): Promise<[number, Child]> {
  const { csidh } = engine;
  const task = form.task.value;
  const fresh = task === "generate" && (await csidh.generateKeys(form.readCount(), { signal: options.signal }));
  const keys = fresh || form.readPrivate();
  const peers = task === "share" && form.readPublic();
  const lines =
    form.format.value === "plain"
      ? (await csidh.act(keys, peers || keys.map(() => 0n), options)).map((a) => `0x${a.toString(16)}`)
      : (await (peers ? csidh.sharedSecrets(keys, peers, options) : csidh.publicKeys(keys, options))).map(toHex);
  const results = [
    fresh && listing("New private keys", fresh.map(toHex), "csidh-private-keys.txt"),
    peers
      ? listing("Shared secrets", lines, "csidh-shared-secrets.txt")
      : listing("Public keys", lines, "csidh-public-keys.txt"),
  ];
  return [keys.length, results];
}

/** The engine counts keys from 0. This names the line that the key at fault came from. */
function withLine(error: unknown, form: Form) {
  const index = /^\w+\[(\d+)\]/.exec(messageOf(error))?.[1];
  if (!(error instanceof FieldhopError) || !error.argument || index === undefined) return error;
  const field = /^(publicKeys|curves)/.test(error.argument) ? form.publicKeys : form.privateKeys;
  return invalid(error.argument, `Line ${keyLines(field.value)[Number(index)]?.number}: ${error.message}`);
}

export const batchTool: Tool = {
  id: "batch",
  title: "Batch",
  summary: "Make key pairs, derive shared secrets or validate public keys, thousands at a time.",
  create() {
    const form = createForm();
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
      onInput() {
        count.element.hidden = task.value !== "generate";
        privateKeys.element.hidden = !["derive", "share"].includes(task.value);
        publicKeys.element.hidden = !["share", "validate"].includes(task.value);
      },
      snippet: () => snippet(form),
      async run(job) {
        let backend: CsidhProgress["backend"] | undefined;
        const onProgress = async (progress: CsidhProgress) => {
          job.onProgress(progress);
          if (backend === progress.backend) return;
          backend = progress.backend;
          job.show(facts({ "Running on": await describeBackend(backend) }));
        };
        const started = performance.now();
        const running = (task.value === "validate" ? validate : act)(form, { signal: job.signal, onProgress });
        const [keys, results] = await running.catch((error) => Promise.reject(withLine(error, form)));
        const seconds = (performance.now() - started) / 1000;
        job.onProgress({ operations: keys, total: keys, rate: keys / seconds, seconds });
        return [results, facts({ "Ran on": await describeBackend(backend) })];
      },
    }).element;
  },
};
