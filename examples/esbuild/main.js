// esbuild follows neither `new URL(…)` nor `new Worker(…)`, so `open` is told where the WASM and the worker are.
import wasm from "fieldhop/fieldhop.wasm";
import { open } from "fieldhop/worker";

const engine = await open({ wasm: new URL(wasm, import.meta.url), workerUrl: new URL("engine.js", import.meta.url) });
const { key } = await engine.kangaroo.solve({
  publicKey: "0209c58240e50e3ba3f833c82655e8725c037a2294e14cf5d73a5df8d56159de69",
  bits: 32,
});
document.querySelector("output").textContent = `${engine.info.backend} ${key.toString(16)}`;
await engine.close();
