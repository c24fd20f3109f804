export const formatCount = (n: number) => Math.round(n).toLocaleString("en-US");

/** At most this many significant digits, without trailing zeros. */
export const formatNumber = (n: number, digits = 3) => `${Number(n.toPrecision(digits))}`;

export function formatDuration(ms: number, digits = 3): string {
  if (ms >= 1000) return `${formatNumber(ms / 1000, digits)} s`;
  return ms >= 1 ? `${formatNumber(ms, digits)} ms` : `${formatNumber(ms * 1000, digits)} µs`;
}

const TIME_UNITS = { en: ["s", "min", "h"], zh: ["秒", "分钟", "小时"] };

/** A long wait is rounded up to minutes, so that it is over when it is said to be. */
export function formatWait(seconds: number, language: keyof typeof TIME_UNITS): string {
  const [second, minute, hour] = TIME_UNITS[language];
  if (seconds < 120) return `${seconds} ${second}`;
  const minutes = Math.ceil(seconds / 60);
  const parts = [minutes >= 60 && `${Math.floor(minutes / 60)} ${hour}`, minutes % 60 && `${minutes % 60} ${minute}`];
  return parts.filter(Boolean).join(" ");
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${formatNumber(bytes / 1024, 4)} KiB` : `${formatNumber(bytes / 1024 ** 2, 4)} MiB`;
}

/** An English count with its noun: "1 block", "4 blocks". */
export const plural = (n: number, noun: string, many = `${noun}s`) => `${formatCount(n)} ${n === 1 ? noun : many}`;

export const formatPercent = (share: number) => `${Math.round(100 * share)}%`;

export const sum = (numbers: number[]) => numbers.reduce((total, n) => total + n, 0);

/** The first item with the highest score. */
export function maxBy<T>(items: T[], score: (item: T) => number): T | undefined {
  return items.reduce<T | undefined>((best, item) => (best && score(best) >= score(item) ? best : item), undefined);
}

export const clamp = (n: number, low: number, high: number) => Math.max(low, Math.min(n, high));

/** Joins the class names that apply. */
export const classes = (...names: (string | false | undefined)[]) => names.filter(Boolean).join(" ");
