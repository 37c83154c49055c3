// The fields that say what a key must look like.
import type { AddressKind, AnyVanityKind, AnyVanityPattern, VanityNetwork } from "fieldhop/worker";
import { engine } from "../../engine/client.js";
import { notice, row } from "../../ui/dom.js";
import { checkField, segmentedField, selectField, textField } from "../../ui/fields.js";
import { type ListReader, listField } from "../../ui/lists.js";
import { invalid, parseOptional } from "../../ui/parse.js";
import { goalFields } from "./goal-fields.js";

const KEY_KINDS = {
  p2pkh: "Bitcoin P2PKH (1…)",
  "p2sh-p2wpkh": "Bitcoin P2SH-P2WPKH (3…)",
  p2wpkh: "Bitcoin P2WPKH (bc1q…)",
  p2tr: "Bitcoin Taproot (bc1p…)",
  ethereum: "Ethereum (0x…)",
  npub: "Nostr (npub1…)",
  solana: "Solana",
  "x-mask": "Public key's x",
};

export const KIND_NAMES: Record<AnyVanityKind, string> = {
  ...KEY_KINDS,
  create: "Contract by CREATE",
  create2: "Contract by CREATE2",
  create3: "Contract by CREATE3",
};

export const NETWORK_NAMES: Record<VanityNetwork, string> = {
  bitcoin: "Bitcoin",
  testnet: "Bitcoin testnet",
  litecoin: "Litecoin",
  dogecoin: "Dogecoin",
};

export const PREFIXES: ListReader<string> = {
  noun: "prefix",
  parse: (text, options) => engine.lists.words(text, { ...options, column: "prefix" }),
};

export function patternFields() {
  const kind = selectField({
    label: "Kind",
    argument: "kind",
    choices: { auto: "As the prefix shows", ...KEY_KINDS },
  });
  const network = selectField({
    label: "Network",
    argument: "network",
    choices: { auto: "As the prefix shows", ...NETWORK_NAMES },
  });
  const solanaNote = notice(
    "warning",
    "Solana has no split key, and its secret seeds do reach the GPU. Fieldhop wipes them there when the search ends.",
  );
  const goal = goalFields();
  const way = segmentedField({
    label: "x starts with",
    choices: { prefix: "Hex digits", leadingOnes: "Ones", leadingZeros: "Zeros", mask: "Mask" },
  });
  const prefix = listField(
    {
      label: "Prefix",
      argument: "prefix",
      hint: "As the address shows it. It may be a list, one a line. In hex and Bech32, ? is any character.",
      placeholder: "1Love, bc1qcat, 0xdead or npub1me; for Solana, choose the kind",
      rows: 2,
    },
    () => PREFIXES,
  );
  const suffix = textField({
    label: "Suffix",
    argument: "suffix",
    hint: "For Ethereum and Solana. In hex, any case matches unless the pattern has a capital.",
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

  const mayBeP2pkh = (list: string[]) => mayBe("p2pkh", /^(?!npub1)[1mnLD]/, list);

  /** `list` is the prefixes as they were last read. */
  function showWhatApplies(list: string[]) {
    const isMask = kind.value === "x-mask";
    way.element.hidden = !isMask;
    prefix.element.hidden = isMask && way.value !== "prefix";
    bits.element.hidden = !isMask || !way.value.startsWith("leading");
    maskRow.hidden = !isMask || way.value !== "mask";
    // A suffix that has been typed stays in view, so that it is never dropped unseen.
    const [isEthereum, isSolana] = [mayBe("ethereum", /^0x/i, list), kind.value === "solana"];
    suffix.element.hidden = isMask || (!isEthereum && !isSolana && suffix.value === "");
    network.element.hidden = !kind.value.startsWith("p2");
    solanaNote.hidden = !isSolana;
    goal.show(isEthereum);
    ignoreCase.element.hidden = isMask;
    uncompressed.element.hidden = !mayBeP2pkh(list);
  }

  async function read(): Promise<AnyVanityPattern> {
    const list = await prefixes();
    showWhatApplies(list);
    const given = list.length > 1 ? list : list[0];
    if (kind.value !== "x-mask") {
      if (given === undefined && suffix.value.trim() === "" && !goal.isScored()) {
        throw invalid("prefix", "Enter the start of the address, such as 1Love.");
      }
      return {
        kind: kind.value === "auto" ? undefined : kind.value,
        network: network.element.hidden || network.value === "auto" ? undefined : network.value,
        prefix: given,
        suffix: suffix.value.trim() || undefined,
        ignoreCase: ignoreCase.value || undefined,
        compressed: uncompressed.value && mayBeP2pkh(list) ? false : undefined,
      } as AnyVanityPattern;
    }
    if (way.value === "mask") return { kind: "x-mask", mask: mask.value, target: target.value };
    const value = way.value === "prefix" ? given : parseOptional(bits.value, way.value, [0, 64]);
    if (value === undefined) throw invalid(way.value, "Enter what x starts with.");
    return { kind: "x-mask", [way.value]: value };
  }

  /** Sets every field, for an example. */
  function set(example: { prefix: string; kind?: "solana" | "ethereum"; isScored?: true } | { leadingOnes: number }) {
    [uncompressed.value, network.value] = [false, "auto"];
    goal.set("isScored" in example);
    if ("prefix" in example) {
      [kind.value, prefix.value] = [example.kind ?? "auto", example.prefix];
      [suffix.value, ignoreCase.value] = ["", false];
    } else {
      [kind.value, way.value, bits.value] = ["x-mask", "leadingOnes", String(example.leadingOnes)];
    }
  }

  const elements = [
    kind,
    network,
    { element: solanaNote },
    way,
    prefix,
    suffix,
    bits,
    { element: maskRow },
    ignoreCase,
    uncompressed,
    goal,
  ];
  return {
    elements: elements.map(({ element }) => element),
    goal,
    isSplittable: () => kind.value !== "solana",
    prefixes,
    preview: prefix.preview,
    showWhatApplies,
    read,
    set,
  };
}
