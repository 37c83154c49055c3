// CSV and JSON, as the page and the command write them.

/** CSV in which no cell can become a spreadsheet formula. Excel takes it for UTF-8 only with the byte-order mark. */
export function toCsv(rows: string[][]) {
  const cell = (text: string) => `"${(/^\s*[=+\-@]|^[\t\r]/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
  return `\uFEFF${rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`;
}

/** JSON in which a bigint is a decimal string. */
export function toJson(value: unknown) {
  return `${JSON.stringify(value, (_, item) => (typeof item === "bigint" ? String(item) : item), 2)}\n`;
}
