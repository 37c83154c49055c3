// One real call of each job. It imports nothing from Node, so that any platform runs it, and gives plain JSON.
import { recordingShaders } from "../../scripts/lib/recording.js";
import { singleSteps } from "../support/csidh-vectors.js";

export const PUZZLE = { publicKey: "024e4f50a2a3eccdb368988ae37cd4b611697b26b29696e42e06d71368b4f3840f", bits: 26 };
export const FACTORS = [2n ** 251n, 2n ** 128n - 1n, 3n, 2n ** 250n + 977n];
export const MINE = { message: [1n, 2n, 3n], target: 2n ** 56n };

export async function callEachJob(engine) {
  const { key } = await engine.kangaroo.solve(PUZZLE);
  const vanity = await engine.vanity.search({ prefix: "bc1qca" });
  const inverses = await engine.field("stark252").inv(FACTORS);
  const poseidon = await engine.stark.poseidon([FACTORS.slice(0, 2)]);
  const { nonce } = await engine.tip5.mine(MINE);
  const exponents = Array.from({ length: 74 }, (_, at) => (at === 0 ? singleSteps[0].exponent : 0));
  const curves = await engine.csidh.act([exponents], [0n]);
  const results = { key, vanity, inverses, poseidon, nonce, curves };
  return JSON.parse(JSON.stringify(results, (_, value) => (typeof value === "bigint" ? String(value) : value)));
}

/** The self-test and those calls on this platform's WebGPU, with every shader that they compiled. */
export async function tryPlatform(limbs) {
  const { open } = await import("../../pkg/index.js");
  const { gpu, shaders } = recordingShaders(navigator.gpu);
  const engine = await open({ backend: "webgpu", limbs, gpu });
  const tested = (await engine.selfTest()).map(({ name }) => name);
  const results = await callEachJob(engine);
  engine.close();
  return { info: engine.info, tested, results, shaders };
}
