// Many keys at once.
import { type CsidhProgress, type CsidhPublicKey, FieldhopError } from "fieldhop/worker";
import { engine } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { type Child, notice } from "../../ui/dom.js";
import { segmentedField, textField } from "../../ui/fields.js";
import { formatExact, plural } from "../../ui/format.js";
import { listField } from "../../ui/lists.js";
import { invalid, parseOptional } from "../../ui/parse.js";
import { facts, listing } from "../../ui/results.js";
import { messageOf, workbench } from "../../ui/workbench.js";
import { describeBackend, PUBLISHED, researchNotice } from "./common.js";
import { FROM_HEX, keyLines, keysLiteral, parseCoefficient, parsePrivateKey, parsePublicKey, toHex } from "./keys.js";

const PRIVATE_KEYS = keyLines("private key", true);
const PUBLIC_KEYS = keyLines("public key", false);

type KeysField = ReturnType<typeof listField<string[]>>;

async function parseLines<T>(field: KeysField, argument: string, parse: (words: string[], argument: string) => T) {
  const { values, lines } = await field.parse();
  if (values.length === 0) throw invalid(argument, "Enter a key on each line.");
  return values.map((words, at) => {
    try {
      return parse(words, argument);
    } catch (error) {
      throw invalid(argument, `Line ${lines[at]}: ${messageOf(error)}`);
    }
  });
}

function createForm() {
  const task = segmentedField({
    label: "Task",
    choices: { generate: "New keys", derive: "Public keys", share: "Secrets", validate: "Validate" },
  });
  const count = textField({ label: "Key pairs", argument: "count", value: "8", hint: "Exponents from −5 to 5." });
  const privateKeys = listField(
    { label: "Private keys", argument: "privateKeys exponents", hint: "One a line: 74 hex digits, or 74 exponents." },
    () => PRIVATE_KEYS,
  );
  const publicKeys = listField(
    { label: "Curves", argument: "publicKeys curves", hint: "The public keys, one a line." },
    () => PUBLIC_KEYS,
  );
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

async function snippet(form: Form) {
  const task = form.task.value;
  if (task === "validate") {
    return `${FROM_HEX}\nconst verdicts = await engine.csidh.validate(${keysLiteral(await form.readPublic())});`;
  }
  return [
    task === "generate"
      ? `const keys = await engine.csidh.generateKeys(${form.readCount()});`
      : `${FROM_HEX}\nconst keys = ${keysLiteral(await form.readPrivate())};`,
    task === "share"
      ? `const curves = await engine.csidh.sharedSecrets(keys, ${keysLiteral(await form.readPublic())});`
      : "const curves = await engine.csidh.publicKeys(keys);",
    ...(form.format.value === "plain" ? ["const coefficients = curves.map(engine.csidh.toCoefficient);"] : []),
  ].join("\n");
}

/** A coefficient after 0x may have as many digits as key bytes. `failed` counts the keys that are no curve as bytes. */
async function refuseCoefficients(form: Form, failed: number[], signal: AbortSignal) {
  if (form.format.value === "plain") return;
  const { values, lines } = await form.publicKeys.parse();
  for (const at of failed) {
    const text = values[at]?.join(" ") ?? "";
    if (!/^0x[0-9a-f]+$/i.test(text)) continue;
    const [isCurve] = await engine.csidh.validate([BigInt(text)], { signal });
    if (isCurve) throw invalid("publicKeys", `Line ${lines[at]}: This is a coefficient. Choose “Coefficients” below.`);
  }
}

async function validate(form: Form, options: Options): Promise<[number, Child]> {
  const verdicts = await engine.csidh.validate(await form.readPublic(), options);
  const failed = verdicts.flatMap((valid, at) => (valid ? [] : [at]));
  await refuseCoefficients(form, failed, options.signal);
  const bad = failed.length;
  const lines = (await form.publicKeys.parse()).lines.map(
    (line, at) => `line ${line}: ${verdicts[at] ? "valid" : "invalid"}`,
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
  const keys = fresh || (await form.readPrivate());
  const peers = task === "share" && (await form.readPublic());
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
async function withLine(error: unknown, form: Form, signal: AbortSignal) {
  const index = /^\w+\[(\d+)\]/.exec(messageOf(error))?.[1];
  if (!(error instanceof FieldhopError) || !error.argument || index === undefined) return error;
  const field = /^(publicKeys|curves)/.test(error.argument) ? form.publicKeys : form.privateKeys;
  if (field === form.publicKeys) await refuseCoefficients(form, [Number(index)], signal);
  return invalid(error.argument, `Line ${(await field.parse()).lines[Number(index)]}: ${error.message}`);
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
      preview: () => Promise.all([privateKeys.preview(), publicKeys.preview()]),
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
        const [keys, results] = await running.catch(async (error) =>
          Promise.reject(await withLine(error, form, job.signal)),
        );
        const seconds = (performance.now() - started) / 1000;
        job.onProgress({ operations: keys, total: keys, rate: keys / seconds, seconds });
        return [results, facts({ "Ran on": await describeBackend(backend) })];
      },
    }).element;
  },
};
