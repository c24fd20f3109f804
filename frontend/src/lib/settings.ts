// The text forms of a run's settings.

/** Splits at spaces, except within quotes. */
export function parseArguments(text: string): string[] {
  const words = text.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

/** Quotes a word for a POSIX shell, and for parseArguments. */
export const quote = (word: string) => (/^[\w./=:,@%+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);

export const formatArguments = (args: string[]) => args.map(quote).join(" ");

/** Reads NAME=VALUE words. As with a compiler, -D may come first, and a bare NAME is 1. */
export function parseDefines(text: string): Record<string, string> {
  const words = parseArguments(text).map((word) => word.replace(/^-D/, ""));
  return Object.fromEntries(
    words.filter(Boolean).map((word) => {
      const [name = "", ...value] = word.split("=");
      return [name, value.length > 0 ? value.join("=") : "1"];
    }),
  );
}

export const formatDefines = (defines: Record<string, string>) =>
  formatArguments(Object.entries(defines).map(([name, value]) => `${name}=${value}`));

export const hasOpenQuote = (text: string) => /["']/.test(text.replace(/"[^"]*"|'[^']*'/g, ""));

/** Takes nothing but digits: 10.000 and 10,000 are ten to some and ten thousand to others. */
export function parseCount(text: string): number | undefined {
  const digits = text.normalize("NFKC").trim();
  return /^\d+$/.test(digits) && Number.isSafeInteger(Number(digits)) ? Number(digits) : undefined;
}
