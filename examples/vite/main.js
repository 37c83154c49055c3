// Vite needs no plugin and no configuration for Fieldhop.
import { open } from "fieldhop";

const engine = await open({ backend: new URLSearchParams(location.search).get("backend") ?? "auto" });
const { key } = await engine.kangaroo.solve({
  publicKey: "0209c58240e50e3ba3f833c82655e8725c037a2294e14cf5d73a5df8d56159de69",
  bits: 32,
});
document.querySelector("output").textContent = `${engine.info.backend} ${key.toString(16)}`;
