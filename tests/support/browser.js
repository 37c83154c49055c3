// Headless Chromium with WebGPU. It takes SwiftShader even beside a GPU, since tests act on jobs while they run.
import { launchChrome } from "../../scripts/lib/launch.js";

export function launchBrowser({ webgpu = true } = {}) {
  return launchChrome([webgpu ? "--use-webgpu-adapter=swiftshader" : "--disable-gpu"], { webgpu });
}
