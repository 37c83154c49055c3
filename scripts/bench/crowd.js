// Simulated workers, in a thread of their own. Each has its own connection and key, and sends true points as fast as
// its pace allows.
import { parentPort, workerData } from "node:worker_threads";
import { Connection } from "../../pkg/team/connection.js";
import { createSigner } from "../../pkg/team/message.js";
import { Outbox } from "../../pkg/team/worker/outbox.js";
import { cut } from "../../pkg/team/worker/pieces.js";

const { link, job, workers, points, messageBytes } = workerData;
const messages = cut(points, messageBytes);

/** @param {number} number */
async function join(number) {
  const about = () => ({ name: `simulated ${number}`, rate: 0, operations: 0 });
  return new Outbox(await Connection.open(link), await createSigner(), job, 1, about);
}

const outboxes = await Promise.all(Array.from({ length: workers }, (_, number) => join(number)));
parentPort?.postMessage("sending");
for (const outbox of outboxes) {
  void (async () => {
    for (let message = messages.pop(); message; message = messages.pop()) {
      outbox.addPoints(0, message);
      await outbox.drained();
    }
  })();
}
