// A mask has one bit for each lane of a warp.

export const WARP_SIZE = 32;

export const range = (count: number, first = 0) => Array.from({ length: count }, (_, i) => first + i);

export const ALL_LANES = range(WARP_SIZE);

export const hasLane = (mask: number, lane: number) => ((mask >>> lane) & 1) === 1;

export const lanesOf = (mask: number) => ALL_LANES.filter((lane) => hasLane(mask, lane));

export const warpOf = (thread: number) => Math.floor(thread / WARP_SIZE);

export const laneOf = (thread: number) => thread % WARP_SIZE;

export const warpCount = (threads: number) => Math.ceil(threads / WARP_SIZE);

/** The lanes that have a thread; the last warp of a block may be partial. */
export const existingLanes = (warp: number, threads: number) =>
  2 ** Math.min(threads - warp * WARP_SIZE, WARP_SIZE) - 1;

/** Writes ascending numbers as "0–3, 8, 10–11", and cuts a long list short. */
export function formatRanges(numbers: number[], limit = 4): string {
  const runs: [number, number][] = [];
  for (const n of numbers) {
    const last = runs.at(-1);
    if (last && last[1] === n - 1) last[1] = n;
    else runs.push([n, n]);
  }
  const shown = runs.slice(0, limit).map(([from, to]) => (from === to ? `${from}` : `${from}–${to}`));
  return shown.join(", ") + (runs.length > limit ? ", …" : "");
}
