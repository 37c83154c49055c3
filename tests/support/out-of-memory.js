// Fills WebAssembly's memory under a running search, and prints what came of it. Run it with that memory capped.
import { open } from "../../pkg/index.js";
import { publicKeyOf, saving } from "./work-files.js";

const engine = await open({ backend: "cpu" });
const { kangaroo } = engine;
const codeOf = (call) => call.then(String, (error) => error.code ?? String(error));

const job = { publicKey: publicKeyOf(5n), bits: 44, distinguishedBits: 0 };
const saved = {};
let [points, search] = [0];
await new Promise((isRunning) => {
  const onProgress = (progress) => {
    points = progress.points;
    if (points > 0) isRunning();
  };
  search = codeOf(kangaroo.solve({ ...job, ...saving(saved), onProgress }));
});

const vectors = [];
const field = await engine.field("goldilocks");
async function fill(bytes) {
  for (;;) vectors.push(await field.upload(new Uint8Array(bytes)));
}
const uploads = [await codeOf(fill(1 << 22)), await codeOf(fill(1 << 16))];
const whileFull = [await search, await codeOf(fill(1 << 16)), await codeOf(kangaroo.solve(job))];

for (const vector of vectors) vector.dispose();
const pointsOf = async (works) => kangaroo.inspect((await kangaroo.merge(works)).work).points;
const kept = [await pointsOf([saved.work]), await pointsOf(saved.pieces)];
const { key } = await kangaroo.solve({ publicKey: publicKeyOf(0x2345678n), bits: 26 });
console.log(JSON.stringify({ uploads, whileFull, points, kept, key: key.toString(16) }));
engine.close();
