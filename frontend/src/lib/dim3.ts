import type { Dim3 } from "../api/types";

export type { Dim3 };

export const AXES = ["x", "y", "z"] as const;

export const volume = ([x, y, z]: Dim3) => x * y * z;

/** The number of an index within an extent; x runs fastest. */
export const linear = ([x, y, z]: Dim3, [width, height]: Dim3) => x + width * (y + height * z);

export const indexAt = (n: number, [width, height]: Dim3): Dim3 => [
  n % width,
  Math.floor(n / width) % height,
  Math.floor(n / width / height),
];

/** How many axes an extent uses. */
export const rank = ([, y, z]: Dim3) => (z > 1 ? 3 : y > 1 ? 2 : 1);

export const sameDim3 = (a: Dim3, b: Dim3) => a.every((value, axis) => value === b[axis]);

/** "3" or "(3, 1)": as many axes as the extent uses. */
export function formatIndex(index: Dim3, extent: Dim3): string {
  return rank(extent) === 1 ? `${index[0]}` : `(${index.slice(0, rank(extent)).join(", ")})`;
}

export const formatExtent = (extent: Dim3) => formatIndex(extent, extent);

/** Reads one to three whole numbers, as in "4", "4, 2" or "4x2". Missing axes get the filler. */
export function parseDim3(text: string, filler = 1): Dim3 | undefined {
  const parts = text
    .normalize("NFKC")
    .replace(/^[\s(]+|[\s)]+$/g, "")
    .split(/\s*[,x×*]\s*|\s+/);
  if (parts.length > 3 || !parts.every((part) => /^\d+$/.test(part))) return undefined;
  const [x = filler, y = filler, z = filler] = parts.map(Number);
  return [x, y, z];
}
