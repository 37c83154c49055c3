// Numbers as people read them.

const PREFIXES = ["", "k", "M", "G", "T", "P", "E"];
const YEAR = 365.25 * 86400;

function threeDigits(value: number) {
  return Number(value.toPrecision(3)).toLocaleString("en-US", { maximumSignificantDigits: 3 });
}

/** Every digit: "4,476,342". */
export function formatExact(value: number | bigint) {
  return value.toLocaleString("en-US", { maximumFractionDigits: 0 });
}

/** "2^39.5". */
export function formatPower(value: number | bigint) {
  return `2^${Number(Math.log2(Number(value)).toFixed(1))}`;
}

/** "3.52 G", or a power of two past the prefixes. */
export function formatCount(value: number | bigint) {
  const rounded = Number(Number(value).toPrecision(3));
  const power = Math.max(0, Math.floor(Math.log10(rounded) / 3));
  if (power >= PREFIXES.length) return formatPower(value);
  return `${threeDigits(rounded / 1000 ** power)} ${PREFIXES[power]}`.trimEnd();
}

/** "3.52 G steps/s". */
export function formatRate(rate: number, unit: string) {
  return `${formatCount(rate)} ${unit}/s`;
}

/** "1.5 MB". */
export function formatBytes(bytes: number) {
  return bytes < 999.5 ? `${bytes} B` : `${formatCount(bytes)}B`;
}

/** "12 ms", "4.2 s", "3 min 20 s", "5 h 12 min", "9 days", "1,300 years". */
export function formatDuration(seconds: number) {
  if (!Number.isFinite(seconds)) return "unknown";
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 9.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  if (seconds < 2 * YEAR) return `${Math.round(seconds / 86400)} days`;
  const years = seconds / YEAR;
  return years < 1e9 ? `${threeDigits(years)} years` : `10^${Math.round(Math.log10(years))} years`;
}

/** "63%", "0.02%", "99.97%". Only a certainty is "100%". */
export function formatPercent(share: number) {
  if (share <= 0 || share >= 1) return share <= 0 ? "0%" : "100%";
  if (share < 1e-6) return "< 0.0001%";
  if (share > 1 - 1e-6) return "> 99.9999%";
  const nearest = Math.min(share, 1 - share) * 100;
  return `${(share * 100).toFixed(Math.max(0, -Math.floor(Math.log10(nearest) + 1e-9)))}%`;
}

/** "1 key", "3 keys", "2 prefixes". */
export function plural(count: number, noun: string) {
  return `${formatExact(count)} ${noun}${count === 1 ? "" : noun.endsWith("x") ? "es" : "s"}`;
}

/** Enough of a long value to know it by. */
export function shorten(text: string) {
  return text.length > 20 ? `${text.slice(0, 10)}…${text.slice(-6)}` : text;
}
