import { runAside } from "./shell.js";
import { isBuilt, markBuilt, stampFor } from "./stamp.js";
import { setUpBuild } from "./tools.js";

/** Brings pkg/ and dist/ up to date. The profile is "release" or "dev". */
export function build(profile) {
  const stamp = stampFor(profile);
  if (isBuilt(stamp)) return;
  setUpBuild();
  runAside("trunk", ["build", "--skip-version-check", ...(profile === "release" ? ["--release"] : [])]);
  markBuilt(stamp);
}
