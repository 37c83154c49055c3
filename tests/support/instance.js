// Shows tests the inside of the WASM module. Import it before the first `open()`.
const { instantiate } = WebAssembly;
let latest;

WebAssembly.instantiate = async (...args) => {
  const instance = await instantiate(...args);
  if (instance.exports?.invoke) latest = instance.exports;
  return instance;
};

/** The exports of Fieldhop's newest instance. */
export const wasmExports = () => latest;
