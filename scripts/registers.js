// npm run registers [-- --limbs float|integer]: what AMD's open compiler makes of the hot kernels, without such a card.
import { parseArgs } from "node:util";
import { build } from "./lib/build.js";
import { dawnGpu } from "./lib/dawn.js";
import { recordingShaders } from "./lib/recording.js";
import { HOT, registers, writeShaders } from "./lib/shaders.js";
import { setUpTests } from "./lib/test-tools.js";

const { limbs } = parseArgs({ options: { limbs: { type: "string", default: "float" } } }).values;
await setUpTests();
build("dev");

console.error("Running the self-test, to collect the kernels…");
const { open } = await import("../pkg/index.js");
const { gpu, shaders } = recordingShaders(await dawnGpu());
const engine = await open({ backend: "webgpu", limbs, gpu });
await engine.selfTest();
engine.close();
console.table(registers(writeShaders(limbs, shaders).filter((file) => HOT.test(file))));
// Dawn keeps Node's event loop alive.
process.stdout.write("", () => process.exit());
