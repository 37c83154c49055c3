// Commits to a trace and proves with FRI that its columns have a low degree. docs/fri.md explains it.
// node fri.mjs [backend] [log2 of the rows] [queries] > proof.json
import { open } from "fieldhop";
import { exampleTrace, prove } from "./fri/prover.mjs";

const [backend = "auto", logRows = 20, queries = 64] = process.argv.slice(2);
const shape = { logRows: Number(logRows), columns: 16, queries: Number(queries) };
const trace = exampleTrace(shape);

const engine = await open({ backend });
let proof;
for (const run of ["with compiling", "warm"]) {
  const start = performance.now();
  proof = await prove(engine, trace, shape);
  console.error(`${engine.info.adapter}, ${run}: ${Math.round(performance.now() - start)} ms`);
}
engine.close();
console.log(JSON.stringify(proof, (_, value) => (typeof value === "bigint" ? String(value) : value)));
