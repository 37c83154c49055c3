// One key exchange, step by step.
import type { CsidhPrivateKey, CsidhProgress } from "fieldhop/worker";
import { engine } from "../../engine/client.js";
import type { Tool } from "../../shell/panel.js";
import { FROM_HEX, js, lines } from "../../ui/code.js";
import { type Child, folded, h, notice, svg } from "../../ui/dom.js";
import { textField } from "../../ui/fields.js";
import { formatDuration, messageOf, toHex } from "../../ui/format.js";
import { inField, invalid } from "../../ui/parse.js";
import { copyable, facts } from "../../ui/results.js";
import { workbench } from "../../ui/workbench.js";
import { describeBackend, PUBLISHED, researchNotice } from "./common.js";
import { briefKeys, keyCode, parsePrivateKey, TO_HEX } from "./keys.js";

const PARTIES = ["Alice", "Bob"];

function step(title: string, explanation: string, ...content: Child[]) {
  return h("section", { class: "stack" }, h("h3", {}, title), h("p", { class: "hint" }, explanation), content);
}

/** A bar for each prime: up for steps on the curve, and down for steps on its twist. */
function exponentChart(party: string, exponents: number[]) {
  const most = Math.max(5, ...exponents.map(Math.abs));
  const bars = exponents.map((exponent, at) => {
    const box = { x: at + 0.15, y: Math.min(0, -exponent), width: 0.7, height: Math.abs(exponent) };
    return svg("rect", { ...box, class: exponent < 0 ? "twist" : undefined });
  });
  const steps = exponents.reduce((sum, exponent) => sum + Math.abs(exponent), 0);
  const caption = `${party} takes ${steps} ${steps === 1 ? "isogeny" : "isogenies"}`;
  const frame = { viewBox: `0 ${-most} ${exponents.length} ${2 * most}`, preserveAspectRatio: "none" };
  return h(
    "figure",
    { class: "exponents" },
    h("figcaption", { class: "hint" }, caption),
    svg("svg", { ...frame, "aria-hidden": "true" }, svg("line", { x2: exponents.length }), bars),
  );
}

async function showPrivateKey(party: string, key: CsidhPrivateKey) {
  const exponents = await engine.csidh.toExponents(key);
  const text = key instanceof Uint8Array ? toHex(key) : exponents.join(", ");
  return [exponentChart(party, exponents), copyable(`${party}’s private key`, text)];
}

async function showCurves(noun: string, curves: Uint8Array[]) {
  const coefficients = await Promise.all(curves.map((curve) => engine.csidh.toCoefficient(curve)));
  return [
    curves.map((curve, at) => copyable(`${PARTIES[at]}’s ${noun}`, toHex(curve))),
    folded(
      "As curves y² = x³ + Ax² + x",
      coefficients.map((a, at) => copyable(`A of ${PARTIES[at]}’s ${noun}`, `0x${a.toString(16)}`)),
    ),
  ];
}

export const exchangeTool: Tool = {
  id: "exchange",
  title: "Exchange",
  summary: "Follow two parties as they agree on a secret by walking between supersingular curves with CSIDH-512.",
  create() {
    const fields = PARTIES.map((party) =>
      textField({
        label: `Key for ${party}`,
        argument: party,
        placeholder: "Random",
        hint: "74 hex digits, or 74 exponents. Leave it empty for a random key.",
        rows: 2,
        brief: briefKeys,
      }),
    );
    async function readKey(text: string, party: string) {
      if (text.trim() === "") return undefined;
      const words = await engine.lists.words(text).catch((error: unknown) => Promise.reject(inField(party, error)));
      const key = parsePrivateKey(words.values, party);
      await engine.csidh.toExponents(key).catch((error) => {
        const subject = (_: string, index?: string) => (index ? `Exponent ${Number(index) + 1}` : "The key");
        throw invalid(party, messageOf(error).replace(/^privateKey(?:\[(\d+)\])?/, subject));
      });
      return key;
    }
    const read = () => Promise.all(fields.map(({ value }, at) => readKey(value, PARTIES[at] ?? "")));
    const example = (label: string, ...texts: string[]) => ({
      label,
      fill() {
        for (const [at, field] of fields.entries()) field.value = texts[at] ?? "";
      },
    });
    const oneStep = (prime: number) => Array.from({ length: 74 }, (_, at) => Number(at === prime)).join(" ");

    return workbench({
      examples: [
        example("Random keys"),
        example("A published key", PUBLISHED.privateKey),
        example("One step each", oneStep(0), oneStep(1)),
      ],
      inputs: [researchNotice(), fields.map((field) => field.element)],
      action: "Exchange",
      empty: "The private keys, the public keys and the shared secret appear here in turn.",
      rehearse: read,
      async snippet() {
        const given = (await read()).map((key, at) => key && js`keys[${at}] = ${keyCode(key)};`);
        return lines(
          given.some(Boolean) && FROM_HEX,
          TO_HEX,
          `const keys = await engine.csidh.generateKeys(2);${given.every(Boolean) ? "" : " // random, so not the page's"}`,
          ...given,
          "const [alice, bob] = await engine.csidh.publicKeys(keys);",
          "const secrets = await engine.csidh.sharedSecrets(keys, [bob, alice]);",
          "for (const curve of [alice, bob, ...secrets]) console.log(hex(curve));",
        );
      },
      async run({ watch, show, guard }) {
        const given = await read();
        const keys = (await engine.csidh.generateKeys(2)).map((random, at) => given[at] ?? random);
        const steps = [
          step(
            "1. Each chooses a private key",
            "A key is an exponent for each of 74 primes, from 3 to 587: how many isogenies of that degree to take. " +
              "Its sign gives the direction.",
            await Promise.all(keys.map((key, at) => showPrivateKey(PARTIES[at] ?? "", key))),
          ),
        ];
        const bar = h("progress", { "aria-label": "Progress of this step" });
        let backend: CsidhProgress["backend"] | undefined;
        const onProgress = (progress: CsidhProgress) => {
          backend = progress.backend;
          bar.value = progress.operations / progress.total;
        };
        const started = performance.now();

        guard(given.filter((key) => !key).length, "private key");
        show(steps, bar);
        const curves = await engine.csidh.publicKeys(keys, { ...watch, onProgress });
        steps.push(
          step(
            "2. Each walks from the base curve",
            "Both start at y² = x³ + x. The curve where a walk ends is the public key, which goes to the other party.",
            await showCurves("public key", curves),
          ),
        );

        show(steps, bar);
        const secrets = await engine.csidh.sharedSecrets(keys, curves.toReversed(), { ...watch, onProgress });
        const agree = new Set(secrets.map(toHex)).size === 1;
        return [
          steps,
          step(
            "3. Each repeats the walk from the other’s curve",
            "They first check that it is supersingular. The order of the steps does not matter, so the walks meet.",
            await showCurves("secret", secrets),
          ),
          agree ? notice("success", "The two secrets are the same.") : notice("error", "The two secrets differ."),
          facts({
            Time: formatDuration((performance.now() - started) / 1000),
            "Ran on": await describeBackend(backend),
          }),
        ];
      },
    }).element;
  },
};
