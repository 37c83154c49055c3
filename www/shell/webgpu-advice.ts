// How to get WebGPU in the browser at hand. The first row whose pattern matches its user agent applies.
const ADVICE: [RegExp, string][] = [
  [/iPhone|iPad/, "Update to iOS or iPadOS 26, where every browser has it."],
  [/Android.*Firefox/, "Firefox for Android lacks it. Use Chrome on Android 12 or later."],
  [/Firefox/, "In Firefox, open about:config, set dom.webgpu.enabled to true and restart, or use Chrome."],
  [/Android/, "Chrome has it on Android 12 or later. If it is off, enable chrome://flags/#enable-unsafe-webgpu."],
  [
    /Linux.*Chrome/,
    "In Chrome on Linux, enable chrome://flags/#enable-unsafe-webgpu and chrome://flags/#enable-vulkan, then restart.",
  ],
  [
    /Chrome/,
    "In Chrome or Edge, turn on graphics acceleration under Settings, System, then restart. " +
      "If it is on already, chrome://gpu says what is in the way.",
  ],
  [/Safari/, "Update to Safari 26 on macOS 26, or turn on WebGPU under Settings, Feature Flags."],
];

export function webgpuAdvice() {
  if (!isSecureContext) return "Browsers offer it only to secure pages: open this one over HTTPS or from localhost.";
  const row = ADVICE.find(([pattern]) => pattern.test(navigator.userAgent));
  return row?.[1] ?? "A current Chrome, Edge or Safari has it.";
}
