// The form of the batch tool, and what it asks for.
import type { CsidhPrivateKey, CsidhPublicKey } from "fieldhop/worker";
import { engine } from "../../engine/client.js";
import { segmentedField, textField } from "../../ui/fields.js";
import { messageOf, plural } from "../../ui/format.js";
import { listField } from "../../ui/lists.js";
import { invalid, parseCount } from "../../ui/parse.js";
import { briefKeys, keyLines, parseCoefficient, parsePrivateKey, parsePublicKey } from "./keys.js";

const MOST_KEYS = 2 ** 18;
const PRIVATE_KEYS = keyLines("private key", true);
const PUBLIC_KEYS = keyLines("public key", false);

export interface Batch {
  task: "generate" | "derive" | "share" | "validate";
  /** Whether curves are written as coefficients. */
  isPlain: boolean;
  size: number;
  /** Each is empty where the task does not take it. */
  keys: CsidhPrivateKey[];
  curves: CsidhPublicKey[];
}

type KeysField = ReturnType<typeof listField<string[]>>;

async function parseLines<T>(field: KeysField, argument: string, parse: (words: string[], argument: string) => T) {
  const { values, lines } = await field.parse();
  if (values.length === 0) throw invalid(argument, "Enter a key on each line.");
  if (values.length > MOST_KEYS) throw invalid(argument, `Enter at most ${plural(MOST_KEYS, "key")}.`);
  return values.map((words, at) => {
    try {
      return parse(words, argument);
    } catch (error) {
      throw invalid(argument, `Line ${lines[at]}: ${messageOf(error)}`);
    }
  });
}

export function batchForm() {
  const task = segmentedField({
    label: "Task",
    choices: { generate: "New keys", derive: "Public keys", share: "Secrets", validate: "Validate" },
  });
  const count = textField({ label: "Key pairs", argument: "count", value: "8", hint: "Exponents from −5 to 5." });
  const privateKeys = listField(
    {
      label: "Private keys",
      argument: "privateKeys exponents",
      hint: "One a line: 74 hex digits, or 74 exponents.",
      brief: briefKeys,
    },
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

  function update() {
    count.element.hidden = task.value !== "generate";
    privateKeys.element.hidden = !["derive", "share"].includes(task.value);
    publicKeys.element.hidden = !["share", "validate"].includes(task.value);
  }

  async function read(): Promise<Batch> {
    const isPlain = format.value === "plain";
    const keys = privateKeys.element.hidden ? [] : await parseLines(privateKeys, "privateKeys", parsePrivateKey);
    const parseCurve = isPlain ? parseCoefficient : parsePublicKey;
    const curves = publicKeys.element.hidden
      ? []
      : await parseLines<CsidhPublicKey>(publicKeys, "publicKeys", parseCurve);
    if (task.value === "share" && keys.length !== curves.length) {
      const counts = `${plural(curves.length, "curve")} for ${plural(keys.length, "private key")}`;
      throw invalid("publicKeys", `This has ${counts}. Give one for each.`);
    }
    const size = keys.length || curves.length || parseCount(count.value, "count", [1, MOST_KEYS]);
    return { task: task.value, isPlain, size, keys, curves };
  }

  /** A coefficient after 0x may have as many digits as key bytes. `failed` counts the keys that are no curve as bytes. */
  async function refuseCoefficients(failed: number[], signal: AbortSignal) {
    if (format.value === "plain") return;
    const { values, lines } = await publicKeys.parse();
    for (const at of failed) {
      const text = values[at]?.join(" ") ?? "";
      if (!/^0x[0-9a-f]+$/i.test(text)) continue;
      const [isCurve] = await engine.csidh.validate([BigInt(text)], { signal });
      if (isCurve)
        throw invalid("publicKeys", `Line ${lines[at]}: This is a coefficient. Choose “Coefficients” below.`);
    }
  }

  return { task, count, privateKeys, publicKeys, format, update, read, refuseCoefficients };
}

export type Form = ReturnType<typeof batchForm>;
