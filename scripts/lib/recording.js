// It imports nothing, so that browsers can run it too.

/**
 * A `gpu` option, and the list that gets each shader that its devices compile.
 * @param {GPU} gpu
 */
export function recordingShaders(gpu) {
  /** @type {{ label: string, code: string }[]} */
  const shaders = [];
  const requestAdapter = async (options) => {
    const adapter = await gpu.requestAdapter(options);
    const request = adapter?.requestDevice.bind(adapter);
    const requestDevice = async (wish) => {
      const device = await request(wish);
      const create = device.createShaderModule.bind(device);
      device.createShaderModule = (shader) => {
        shaders.push({ label: shader.label, code: shader.code });
        return create(shader);
      };
      return device;
    };
    return adapter && Object.assign(adapter, { requestDevice });
  };
  return { gpu: { requestAdapter }, shaders };
}
