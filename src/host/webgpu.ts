// Finds WebGPU's adapter in a window, a worker or Node.
import { cores, importInNode, isNode } from "./node.js";

/** The part of an adapter that Fieldhop reads. */
export interface GpuAdapter {
  readonly info: { vendor: string; architecture: string; description: string; isFallbackAdapter?: boolean };
}

/** `navigator.gpu`, or what `create([])` of the `webgpu` package returns. */
export interface Gpu {
  requestAdapter(options?: { powerPreference?: "high-performance" }): Promise<GpuAdapter | null>;
}

/** @internal */
export interface GpuDevice {
  readonly lost: Promise<unknown>;
  destroy(): void;
}

type WholeAdapter = GpuAdapter & {
  isFallbackAdapter?: boolean;
  requestDevice(wish: object): Promise<GpuDevice>;
};

// By the name of the adapter. Kept for good: Dawn crashes if one is collected while one of its devices lives.
const dawnGpus = new Map<string | undefined, Gpu | undefined>();

/** The platform's WebGPU, if it has one. In Node that is the `webgpu` package, if it is installed. */
async function findGpu(name: string | undefined): Promise<Gpu | undefined> {
  const own = (globalThis as { navigator?: { gpu?: Gpu } }).navigator?.gpu;
  if (own || !isNode) return own;
  const dawn = await importInNode<{ create(flags: string[]): Gpu }>("webgpu").catch(() => undefined);
  dawnGpus.set(name, dawnGpus.get(name) ?? dawn?.create(name ? [`adapter=${name}`] : []));
  return dawnGpus.get(name);
}

/** @internal The adapter of `given` or of the platform, or why there is none. `onDevice` sees each of its devices. */
export async function findAdapter(
  given: Gpu | undefined,
  wanted: string | undefined,
  onDevice: (device: GpuDevice) => void,
) {
  const gpu = given ?? (await findGpu(wanted));
  if (!gpu) {
    return "There is no WebGPU here. A browser needs it turned on, and HTTPS or localhost; Node needs the webgpu package.";
  }
  const request = async () => {
    const adapter = (await gpu.requestAdapter({ powerPreference: "high-performance" })) as WholeAdapter | null;
    const requestDevice = adapter?.requestDevice.bind(adapter);
    if (!adapter || !requestDevice) return null;
    adapter.requestDevice = async (wish) => {
      const device = await requestDevice(wish);
      onDevice(device);
      return device;
    };
    return adapter;
  };
  const first = await request().catch(() => null);
  if (!first)
    return wanted ? "Give part of a name that fieldhop devices lists, in its case." : "WebGPU offers no adapter here.";

  const { description, vendor, architecture, isFallbackAdapter } = first.info;
  const name = description || [vendor, architecture].filter(Boolean).join(" ") || "Unnamed GPU";
  const isSoftware =
    (isFallbackAdapter ?? first.isFallbackAdapter) || /swiftshader|llvmpipe|lavapipe|basic render/i.test(name);
  // Only the webgpu package can choose by name.
  if (wanted && gpu !== dawnGpus.get(wanted) && !name.includes(wanted)) return `WebGPU offers only ${name} here.`;
  // An adapter gives one device, so the next after a loss needs a new one.
  const unused = [first];
  const requestAdapter = async () => unused.pop() ?? request();
  return { name, isSoftware, requestAdapter, cores: await cores() };
}
