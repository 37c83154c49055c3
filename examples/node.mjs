// Solves a key in Node: on the GPU if there is one and the `webgpu` package is installed, and else on the CPU.
import { open } from "fieldhop";

const engine = await open({ backend: process.argv[2] ?? "auto" });
const result = await engine.kangaroo.solve({
  publicKey: "0209c58240e50e3ba3f833c82655e8725c037a2294e14cf5d73a5df8d56159de69",
  start: "80000000",
  end: "ffffffff",
});
console.log(engine.info.backend, result.found ? result.key.toString(16) : "not in the range");
engine.close();
