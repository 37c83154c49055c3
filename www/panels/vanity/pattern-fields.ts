// The fields that say what a key must look like.
import type { AddressKind, VanityKind, VanityPattern } from "fieldhop/worker";
import { engine } from "../../engine/client.js";
import { row } from "../../ui/dom.js";
import { checkField, segmentedField, selectField, textField } from "../../ui/fields.js";
import { type ListReader, listField } from "../../ui/lists.js";
import { invalid, parseOptional } from "../../ui/parse.js";

export const KIND_NAMES: Record<VanityKind, string> = {
  p2pkh: "Bitcoin P2PKH (1…)",
  "p2sh-p2wpkh": "Bitcoin P2SH-P2WPKH (3…)",
  p2wpkh: "Bitcoin P2WPKH (bc1q…)",
  p2tr: "Bitcoin Taproot (bc1p…)",
  ethereum: "Ethereum (0x…)",
  npub: "Nostr (npub1…)",
  "x-mask": "Public key's x",
};

const PREFIXES: ListReader<string> = {
  noun: "prefix",
  parse: (text, options) => engine.lists.words(text, { ...options, column: "prefix" }),
};

export function patternFields() {
  const kind = selectField({
    label: "Kind",
    argument: "kind",
    choices: { auto: "As the prefix shows", ...KIND_NAMES },
  });
  const way = segmentedField({
    label: "x starts with",
    choices: { prefix: "Hex digits", leadingOnes: "Ones", leadingZeros: "Zeros", mask: "Mask" },
  });
  const prefix = listField(
    {
      label: "Prefix",
      argument: "prefix",
      hint: "As the address shows it. It may be a list, one a line.",
      placeholder: "1Love, bc1qcat, 0xdead or npub1me",
      rows: 2,
    },
    () => PREFIXES,
  );
  const suffix = textField({
    label: "Suffix",
    argument: "suffix",
    hint: "Ethereum only. Any case matches, unless the pattern has a capital.",
  });
  const bits = textField({ label: "Bits", argument: "leadingOnes leadingZeros", value: "36" });
  const mask = textField({
    label: "Mask",
    argument: "mask",
    hint: "Hex, on the top 64 bits.",
    value: "fffffffff0000000",
  });
  const target = textField({ label: "Target", argument: "target", value: "fffffffff0000000" });
  const maskRow = row(mask.element, target.element);
  const ignoreCase = checkField({ label: "Ignore case", argument: "ignoreCase" });
  const uncompressed = checkField({ label: "Uncompressed public key", argument: "compressed" });

  async function prefixes() {
    return prefix.element.hidden ? [] : (await prefix.parse()).values;
  }

  function mayBe(wanted: AddressKind, lead: RegExp, list: string[]) {
    return kind.value === wanted || (kind.value === "auto" && lead.test(list[0] ?? ""));
  }

  /** `list` is the prefixes as they were last read. */
  function showWhatApplies(list: string[]) {
    const isMask = kind.value === "x-mask";
    way.element.hidden = !isMask;
    prefix.element.hidden = isMask && way.value !== "prefix";
    bits.element.hidden = !isMask || !way.value.startsWith("leading");
    maskRow.hidden = !isMask || way.value !== "mask";
    // A suffix that has been typed stays in view, so that it is never dropped unseen.
    suffix.element.hidden = isMask || (!mayBe("ethereum", /^0x/i, list) && suffix.value === "");
    ignoreCase.element.hidden = isMask;
    uncompressed.element.hidden = !mayBe("p2pkh", /^1/, list);
  }

  async function read(): Promise<VanityPattern> {
    const list = await prefixes();
    const given = list.length > 1 ? list : list[0];
    if (kind.value !== "x-mask") {
      if (given === undefined && suffix.value.trim() === "") {
        throw invalid("prefix", "Enter the start of the address, such as 1Love.");
      }
      return {
        kind: kind.value === "auto" ? undefined : kind.value,
        prefix: given,
        suffix: suffix.value.trim() || undefined,
        ignoreCase: ignoreCase.value || undefined,
        compressed: uncompressed.value && mayBe("p2pkh", /^1/, list) ? false : undefined,
      };
    }
    if (way.value === "mask") return { kind: "x-mask", mask: mask.value, target: target.value };
    const value = way.value === "prefix" ? given : parseOptional(bits.value, way.value, [0, 64]);
    if (value === undefined) throw invalid(way.value, "Enter what x starts with.");
    return { kind: "x-mask", [way.value]: value };
  }

  /** Sets every field, for an example. */
  function set(example: { prefix: string; suffix?: string; ignoreCase?: boolean } | { leadingOnes: number }) {
    uncompressed.value = false;
    if ("prefix" in example) {
      [kind.value, prefix.value] = ["auto", example.prefix];
      [suffix.value, ignoreCase.value] = [example.suffix ?? "", example.ignoreCase ?? false];
    } else {
      [kind.value, way.value, bits.value] = ["x-mask", "leadingOnes", String(example.leadingOnes)];
    }
  }

  const elements = [kind, way, prefix, suffix, bits, { element: maskRow }, ignoreCase, uncompressed];
  return {
    elements: elements.map(({ element }) => element),
    prefixes,
    preview: prefix.preview,
    showWhatApplies,
    read,
    set,
  };
}
