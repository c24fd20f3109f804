export type Range = [low: number, high: number];

/** Halves come first, since the span of two finite numbers may not be finite. */
export const shareOf = (value: number, [low, high]: Range) =>
  high / 2 > low / 2 ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5;

const MOST_DIGITS = 17;

/** Writes a value to about a thousandth of its range, so that the ends of a narrow range differ. */
export function labelOf(value: number, [low, high]: Range): string {
  const size = Math.abs(value);
  const close = (digits: number) => Math.abs(Number(value.toPrecision(digits)) - value) <= (high / 2 - low / 2) / 500;
  // Zeros before the decimal point would pass for digits.
  let digits = size >= 1e4 && size < 1e9 ? Math.floor(Math.log10(size)) + 1 : 4;
  while (digits < MOST_DIGITS && !close(digits)) digits++;
  const rounded = Number(value.toPrecision(digits));
  return size !== 0 && (size >= 1e9 || size < 1e-4) ? rounded.toExponential() : `${rounded}`;
}

/** The values that have a line across a plot. */
export const levelsOf = ([low, high]: Range) => [...new Set([low, low / 2 + high / 2, high])];
