// What differs between operating systems and their shells.
import { win32 } from "node:path";

/**
 * Without the `\\?\` that Rust's programs put before a path on Windows, and that esbuild and Node's copying trip over.
 * @param {string} path
 */
export function plainPath(path) {
  return path.replace(/^\\\\\?\\UNC\\/, "\\\\").replace(/^\\\\\?\\/, "");
}

const INSTALLED = {
  chrome: {
    darwin: ["Google Chrome.app/Contents/MacOS/Google Chrome", "Chromium.app/Contents/MacOS/Chromium"],
    win32: ["Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe"],
  },
  firefox: { darwin: ["Firefox.app/Contents/MacOS/firefox"], win32: ["Mozilla Firefox/firefox.exe"] },
};

/**
 * Where installers put a browser that is not on PATH, best first.
 * @param {keyof INSTALLED} browser
 * @returns {string[]}
 */
export function browserPlaces(browser, { platform, env } = process) {
  const files = INSTALLED[browser][platform] ?? [];
  if (platform !== "win32") return files.map((file) => `/Applications/${file}`);
  const folders = [env.ProgramFiles, env["ProgramFiles(x86)"], env.LOCALAPPDATA].filter(Boolean);
  return files.flatMap((file) => folders.map((folder) => win32.join(folder, file)));
}
