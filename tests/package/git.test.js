// An install from a git URL has no pkg/, so npm builds it, in a clone of its own.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { root } from "../../scripts/lib/shell.js";
import { createProject, execute, linkPackage, node, temporaryFolder } from "../support/project.js";

test("installed from a git URL, it solves a key", async () => {
  // A repository of the files as they are now, committed or not.
  const repository = temporaryFolder();
  const git = (...args) => execute(root, "git", [`--git-dir=${repository}`, `--work-tree=${root}`, ...args]);
  await execute(repository, "git", ["init", "--bare"]);
  await git("add", "--all");
  await git("-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "--no-gpg-sign", "-m", "Test");

  // The checkout's build folder has the modules of these very sources, which saves compiling them a second time.
  const project = await createProject(`git+${pathToFileURL(repository)}`, { CARGO_TARGET_DIR: join(root, "target") });
  linkPackage(project, "webgpu");
  assert.equal(await node(project, "node.mjs", "webgpu"), "webgpu b862a62e");
  assert.match(await execute(project, "npx", ["--no", "fieldhop", "vanity", "1A", "--backend", "cpu"]), /^1A/);
});
