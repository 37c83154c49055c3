/**
 * Gives `use` a new engine, which has compiled, measured and raced nothing, and closes it afterwards.
 * @template T
 * @param {Pick<import("./harness.js").Context, "open">} context
 * @param {(engine: import("./harness.js").Engine) => Promise<T>} use
 */
export async function onNewEngine({ open }, use) {
  const engine = await open();
  return use(engine).finally(() => engine.close());
}
