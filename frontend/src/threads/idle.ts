import type { Dim3, Recording } from "../api/types";
import { rank } from "../lib/dim3";
import { formatRanges, lanesOf, WARP_SIZE } from "../lib/lanes";
import { endingsOf, outcomeOf, type Team } from "../replay/blockState";

/** The threads that a condition turned away, by the condition's line. */
export function idleThreads(recording: Recording, team: Team | undefined) {
  const groups = new Map<string, { file?: string; line?: number; threads: number[] }>();
  const idle = team ? endingsOf(recording, team).filter((ending) => outcomeOf(ending) === "idle") : [];
  for (const { warp, mask, file, line } of idle) {
    const group = groups.get(`${file}:${line}`) ?? { file, line, threads: [] };
    groups.set(`${file}:${line}`, group);
    group.threads.push(...lanesOf(mask).map((lane) => warp * WARP_SIZE + lane));
  }
  for (const { threads } of groups.values()) threads.sort((a, b) => a - b);
  return [...groups.values()];
}

const MOST_BOXES = 4;

/** The first and the last index along each axis. */
type Box = [number, number][];

/** Covers ascending numbers with boxes, by joining neighbouring rows or planes that are alike. */
function boxesOf(numbers: number[], extents: number[]): Box[] {
  if (extents.length === 0) return [[]];
  const inner = extents.slice(0, -1);
  const stride = inner.reduce((product, extent) => product * extent, 1);
  const runs: { first: number; last: number; within: number[] }[] = [];
  for (const at of new Set(numbers.map((n) => Math.floor(n / stride)))) {
    const within = numbers.filter((n) => Math.floor(n / stride) === at).map((n) => n % stride);
    const before = runs.at(-1);
    if (before?.last === at - 1 && `${before.within}` === `${within}`) before.last = at;
    else runs.push({ first: at, last: at, within });
  }
  return runs.flatMap(({ first, last, within }) => boxesOf(within, inner).map((box): Box => [...box, [first, last]]));
}

/** Writes threads by their indices, as "(232–255)" or "(8–15, 0–3), (0–15, 4)". */
export function formatThreads(numbers: number[], shape: Dim3): string {
  if (rank(shape) === 1) return `(${formatRanges(numbers)})`;
  const boxes = boxesOf(numbers, shape.slice(0, rank(shape)));
  const write = (box: Box) => `(${box.map(([from, to]) => (from === to ? from : `${from}–${to}`)).join(", ")})`;
  return boxes.slice(0, MOST_BOXES).map(write).join(", ") + (boxes.length > MOST_BOXES ? ", …" : "");
}
