// Stops a search for puzzle 36, writes its work to a file, and carries on from that file.
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { open } from "fieldhop";

const file = join(mkdtempSync(join(tmpdir(), "fieldhop-")), "puzzle-36.work");
const job = { publicKey: "02b3e772216695845fa9dda419fb5daca28154d8aa59ea302f05e916635e47b9f6", bits: 36 };
const engine = await open();

const stop = new AbortController();
let result = await engine.kangaroo
  .solve({
    ...job,
    signal: stop.signal,
    onProgress: ({ probability }) => probability > 0.01 && stop.abort(),
    onCheckpoint: (work) => writeFileSync(file, work), // Called once more on abort.
  })
  .catch((error) => {
    if (error !== stop.signal.reason) throw error;
  });

result ??= await engine.kangaroo.solve({ ...job, resume: readFileSync(file) });
console.log(result.key.toString(16));
engine.close();
