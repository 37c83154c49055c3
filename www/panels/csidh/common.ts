// What both tools say.
import type { CsidhProgress } from "fieldhop/worker";
import { engineInfo } from "../../engine/client.js";
import { h, notice } from "../../ui/dom.js";

/** An exchange from the test vectors of Cloudflare's CIRCL. */
export const PUBLISHED = {
  privateKey: "c4d4dccbfedd1b103c123ff2ed11345dfced1514decbc40cdee12e450fdb35fdb5b33ffb2d",
  peer: "895ee9f9e96aebf244c20171133aa0c2601b89f98b9c1f2eff7a44bbfc646a4ff5468775dde42d75803d5298eb5b6d27212d49bf59238c0ddea0eeae8bded937",
  ordinary:
    "c87e64c7535b3f6c0633c62c7f3e05eec88179d34cf0eac136d5c0e3bacb5bd509f9028bf188099489166b34e118f012f580562bf2b8f08701ef4245769dc460",
};

export function researchNotice() {
  return notice(
    "warning",
    h("strong", {}, "For research only. "),
    "This code is not constant-time, and the quantum security of CSIDH-512 is disputed.",
  );
}

export async function describeBackend(backend: CsidhProgress["backend"] | undefined) {
  if (backend === undefined) return undefined;
  if (backend === "webgpu") return "The GPU";
  return (await engineInfo).backend === "cpu" ? "The CPU" : "The CPU, which is quicker here";
}
