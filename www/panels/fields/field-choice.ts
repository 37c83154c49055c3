// The choice of a field: one that has a name, or any prime.
import type { FieldName, WorkerEngine } from "fieldhop/worker";
import { js } from "../../ui/code.js";
import { row } from "../../ui/dom.js";
import { selectField, textField } from "../../ui/fields.js";
import { invalid, parseInteger, parseOptionalInteger } from "../../ui/parse.js";

export type NamedField = Exclude<FieldName, `0x${string}`>;

const NAMES: Record<NamedField, string> = {
  stark252: "Stark252",
  goldilocks: "Goldilocks",
  babybear: "BabyBear",
  koalabear: "KoalaBear",
  mersenne31: "Mersenne31",
  "bn254-fr": "BN254 scalars",
  "bn254-fq": "BN254 base",
  "bls12-381-fr": "BLS12-381 scalars",
  "bls12-381-fq": "BLS12-381 base",
  pallas: "Pallas base",
  vesta: "Vesta base",
  secp256k1: "secp256k1",
  csidh512: "CSIDH-512",
};

/** No prime of the engine's has a higher power of two in it. */
const MOST_BITS = 768n;

/** A number, or a sum of numbers and powers of two, as primes are written: 2^64 - 2^32 + 1. */
function parseModulus(text: string) {
  const terms = text
    .trim()
    .replaceAll("−", "-")
    .split(/(?=[+-])/);
  const termOf = (term: string) => {
    const [, factor = "1", power] = /^(?:(\d+)\s*[*·×]\s*)?2\s*(?:\^|\*\*)\s*(\d+)$/.exec(term) ?? [];
    if (power === undefined) return parseInteger(term, "modulus");
    if (BigInt(power) > MOST_BITS) throw invalid("modulus", `A modulus has at most ${MOST_BITS} bits.`);
    return BigInt(factor) << BigInt(power);
  };
  return terms.reduce(
    (sum, term) => sum + (term.startsWith("-") ? -1n : 1n) * termOf(term.replace(/^[+-]/, "").trim()),
    0n,
  );
}

/** `hasRoots` adds the generator, on which only the roots of unity depend. */
export function fieldChoice(hasRoots = false) {
  const name = selectField({ label: "Field", choices: { ...NAMES, other: "Another prime…" } });
  const modulus = textField({
    label: "Modulus",
    argument: "modulus",
    placeholder: "2^61 - 1",
    hint: "An odd prime of up to 768 bits: decimal, hex after 0x, or with powers of two.",
  });
  const generator = textField({ label: "Generator", argument: "generator", placeholder: "the least non-square" });
  const other = row(modulus.element, hasRoots && generator.element);
  other.hidden = true;
  name.element.addEventListener("input", () => {
    other.hidden = name.value !== "other";
  });

  function read() {
    if (name.value !== "other") return name.value;
    return { modulus: parseModulus(modulus.value), generator: parseOptionalInteger(generator.value, "generator") };
  }

  return {
    /** The list, and the fields that follow it for another prime. */
    element: name.element,
    other,
    open: async (engine: WorkerEngine) => engine.field(read()),
    code: () => js`const f = engine.field(${read()});`,
    set(chosen: NamedField | { modulus: string }) {
      name.value = typeof chosen === "string" ? chosen : "other";
      if (typeof chosen !== "string") [modulus.value, generator.value] = [chosen.modulus, ""];
    },
  };
}

export type FieldChoice = ReturnType<typeof fieldChoice>;
