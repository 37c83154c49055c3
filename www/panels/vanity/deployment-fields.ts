// The fields that say who deploys a contract, and what.
import type { CreatePattern, SaltPattern } from "fieldhop/worker";
import { initCodeOf } from "../../../src/host/report/contracts.js";
import { h, row } from "../../ui/dom.js";
import { type Field, segmentedField, selectField, textField } from "../../ui/fields.js";
import { invalid, parseOptionalInteger } from "../../ui/parse.js";

const PROXY = "deterministic-deployment-proxy";

const HINTS = {
  create2: "The address follows from the factory, the salt and the code. No private key is involved.",
  create3: "The address follows from the factory and the salt alone, with Solady's proxy.",
  create: "Finds the key of a new account, whose own transaction deploys the contract.",
};

export interface Deployment {
  kind: "create2" | "create3" | "create";
  factory?: typeof PROXY | "createx";
  sender?: string;
  code?: string;
}

export function deploymentFields() {
  const hint = h("span");
  const kind = segmentedField({
    label: "Deployed by",
    hint,
    choices: { create2: "CREATE2", create3: "CREATE3", create: "CREATE" },
  });
  const factory = selectField({
    label: "Factory",
    argument: "factory",
    choices: { [PROXY]: "Deterministic deployment proxy", createx: "CreateX", other: "Another contract" },
  });
  const deployer = textField({
    label: "Factory's address",
    argument: "deployer",
    hint: "It must give CREATE2 the salt as it is.",
    placeholder: "0x…",
  });
  const sender = textField({
    label: "Sender",
    argument: "sender",
    hint: "Only this account can use the salt.",
    placeholder: "Anyone",
  });
  const chainId = textField({
    label: "Chain ID",
    argument: "chainId",
    hint: "Only this chain gets the address.",
    placeholder: "Any",
  });
  const guards = row(sender.element, chainId.element);
  const form = segmentedField({ label: "Code given as", choices: { initCode: "Init code", initCodeHash: "Its hash" } });
  const code = textField({
    label: "Init code",
    argument: "initCode",
    hint: "The creation bytecode and the constructor's arguments in hex, or an artifact of Foundry or Hardhat.",
    rows: 2,
    loadable: true,
  });
  const hash = textField({ label: "Init code hash", argument: "initCodeHash", placeholder: "0x…" });
  const saltPrefix = textField({
    label: "Salt starts with",
    argument: "saltPrefix",
    hint: "Hex, up to 28 bytes. Some factories want their caller's address here.",
  });
  const nonce = textField({
    label: "Nonce",
    argument: "nonce",
    hint: "0 is the account's first transaction.",
    placeholder: "0",
  });

  function showWhatApplies() {
    const [isSalted, hasCode] = [kind.value !== "create", kind.value === "create2"];
    hint.textContent = HINTS[kind.value];
    if (kind.value === "create3" && factory.value === PROXY) factory.value = "createx";
    factory.element.querySelector("option")?.toggleAttribute("disabled", kind.value === "create3");
    factory.element.hidden = saltPrefix.element.hidden = !isSalted;
    deployer.element.hidden = !isSalted || factory.value !== "other";
    guards.hidden = !isSalted || factory.value !== "createx";
    form.element.hidden = !hasCode;
    code.element.hidden = !hasCode || form.value !== "initCode";
    hash.element.hidden = !hasCode || form.value !== "initCodeHash";
    nonce.element.hidden = isSalted;
  }

  /** The text of a field that is in view, and that must then have one. */
  function needed({ element, value }: Field<string>, argument: string, message: string) {
    if (!element.hidden && value.trim() === "") throw invalid(argument, message);
    return element.hidden ? undefined : value.trim();
  }

  function read(): SaltPattern | CreatePattern {
    if (kind.value === "create") return { kind: "create", nonce: parseOptionalInteger(nonce.value, "nonce") };
    const initCode = needed(code, "initCode", "Enter the contract's init code, or give its hash.");
    return {
      kind: kind.value,
      factory: factory.value === "other" ? undefined : factory.value,
      deployer: needed(deployer, "deployer", "Enter the factory's address."),
      sender: (!guards.hidden && sender.value.trim()) || undefined,
      chainId: guards.hidden ? undefined : parseOptionalInteger(chainId.value, "chainId"),
      initCode: initCode && initCodeOf(initCode, (problem) => invalid("initCode", `This ${problem}`)),
      initCodeHash: needed(hash, "initCodeHash", "Enter the Keccak-256 of the init code."),
      saltPrefix: saltPrefix.value.trim() || undefined,
    };
  }

  /** Sets every field, for an example. */
  function set(example: Deployment) {
    [kind.value, factory.value, form.value] = [example.kind, example.factory ?? "createx", "initCode"];
    [sender.value, code.value] = [example.sender ?? "", example.code ?? ""];
    for (const field of [chainId, saltPrefix, nonce]) field.value = "";
  }

  const fields = [kind, factory, deployer, { element: guards }, form, code, hash, nonce];
  return { elements: fields.map(({ element }) => element), saltPrefix: saltPrefix.element, showWhatApplies, read, set };
}
