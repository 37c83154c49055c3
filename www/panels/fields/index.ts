import type { Panel } from "../../shell/panel.js";
import { arithmetic } from "./arithmetic.js";
import { hashes } from "./hashes.js";
import { ntt, polynomials } from "./ntt.js";

export const fieldsPanel: Panel = {
  id: "fields",
  title: "Fields",
  tagline: "Vectors, NTT, hashes",
  tools: [arithmetic, ntt, polynomials, hashes],
};
