// The search for a WIF with seven unknown characters, which runs on one CPU core on any backend.
import { publicKeyOf } from "./secp256k1.js";

const KEY = 0x3d94cd64n;
const WIF = "KwDiBf89QgGbjEhKnhXJuH7LrciVrZi3qYjgd9M8diLSC5MyERoW";
/** Far apart, and partly in the version and low enough to carry into the key: the most work that seven can be. */
const LOST = [1, 8, 15, 22, 29, 36, 43];

/** @type {import("./harness.js").Benchmark[]} */
export const templateBenchmarks = [
  {
    name: "kangaroo.template-7",
    unit: "s",
    full: true,
    async run(engine, { signal }) {
      const template = [...WIF].map((character, at) => (LOST.includes(at) ? "?" : character)).join("");
      const publicKeys = [KEY, KEY << 128n].map(publicKeyOf);
      const [hit] = await engine.kangaroo.solveAll({ publicKeys: publicKeys.slice(0, 1), template, signal });
      const [miss] = await engine.kangaroo.solveAll({ publicKeys: publicKeys.slice(1), template, signal });
      if (!hit?.found || hit.wif !== WIF || miss?.found !== false) throw new Error("The search gave a wrong answer.");
      return { value: miss.seconds, detail: `to try all 58^7 candidates, in ${miss.operations} steps` };
    },
  },
];
