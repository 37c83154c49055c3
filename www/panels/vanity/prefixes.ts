/** The prefixes of a pasted list or a file, whatever its separators, quotes and `#` comments. */
export function parsePrefixes(text: string): string[] {
  const list = text.replace(/#.*/g, "").replace(/^\s*\[([^\]]*)\]\s*$/, "$1");
  return list.match(/[^\s,;"'`“”‘’\u200b]+/g) ?? [];
}
