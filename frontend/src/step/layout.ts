import { WARP_SIZE } from "../lib/lanes";

/**
 * Gives each element of an access one of 32 columns, in ascending order. Distances are kept where they fit,
 * and the row is shifted to stand under the lanes, so that consecutive elements give upright wires.
 */
export function placeElements(parts: { lane: number; element: number }[]): Map<number, number> {
  const elements = [...new Set(parts.map(({ element }) => element))].sort((a, b) => a - b);
  const lowest = elements[0] ?? 0;
  const fits = (elements.at(-1) ?? 0) - lowest < WARP_SIZE;
  const stride = Math.min(2, Math.floor((WARP_SIZE - 1) / Math.max(elements.length - 1, 1)));
  const columns = elements.map((element, n) => (fits ? element - lowest : n * stride));
  const shift = Math.min(parts[0]?.lane ?? 0, WARP_SIZE - 1 - (columns.at(-1) ?? 0));
  return new Map(elements.map((element, n) => [element, (columns[n] ?? 0) + shift]));
}
