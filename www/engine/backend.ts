// The visitor's choice of backend, which is kept between visits.

export const BACKENDS = { auto: "Automatic", webgpu: "WebGPU", cpu: "CPU" };

export type Backend = keyof typeof BACKENDS;

const KEY = "fieldhop-backend";

// A browser that blocks storage throws at any use of it. The choice then lasts for the visit.

export function rememberedBackend(): Backend {
  try {
    const stored = localStorage.getItem(KEY) ?? "";
    return Object.hasOwn(BACKENDS, stored) ? (stored as Backend) : "auto";
  } catch {
    return "auto";
  }
}

export function rememberBackend(backend: Backend) {
  try {
    localStorage.setItem(KEY, backend);
  } catch {}
}
