// In a worker, a search neither holds up the page nor slows down in a hidden tab.
import { open } from "../node_modules/fieldhop/pkg/index.js";

const opening = open();

addEventListener("message", async ({ data: job }) => {
  const engine = await opening;
  postMessage({ backend: engine.info.backend, ...(await engine.kangaroo.solve(job)) });
});
