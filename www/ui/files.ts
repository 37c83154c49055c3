// Files in and out.
import { type Attributes, button, h } from "./dom.js";

export { toCsv } from "../../src/host/report/tables.js";

export type Content = string | Uint8Array;

export function download(name: string, content: Content) {
  const url = URL.createObjectURL(new Blob([content as BlobPart], { type: "application/octet-stream" }));
  h("a", { href: url, download: name }).click();
  // Some browsers read the blob only after their save dialog has closed.
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/** The content is made at the click. */
export function downloadButton(label: string, name: string, content: () => Content) {
  return button(label, () => download(name, content()), { class: "button small" });
}

/** A button that opens the file dialog. `multiple` among the attributes lets it take several files. */
export function loadButton(label: string, attributes: Attributes, onFiles: (files: [File, ...File[]]) => unknown) {
  const { multiple, ...rest } = attributes;
  const input = h("input", { type: "file", multiple });
  input.addEventListener("change", () => {
    const [first, ...others] = input.files ?? [];
    // So that choosing the same file again is a change too.
    input.value = "";
    if (first) onFiles([first, ...others]);
  });
  return button(label, () => input.click(), rest);
}

/** A file's text. Unlike `Blob.text`, this call also reads the UTF-16 that Windows shells save. */
export function readText(file: Blob) {
  return new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
}
