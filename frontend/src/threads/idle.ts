import type { Recording } from "../api/types";
import { lanesOf, WARP_SIZE } from "../lib/lanes";
import { outcomeOf } from "../replay/blockState";

/** The threads that a condition turned away, by the condition's line. */
export function idleThreads({ endings }: Recording) {
  const groups = new Map<string, { file?: string; line?: number; threads: number[] }>();
  for (const { warp, mask, file, line } of endings.filter((ending) => outcomeOf(ending) === "idle")) {
    const group = groups.get(`${file}:${line}`) ?? { file, line, threads: [] };
    groups.set(`${file}:${line}`, group);
    group.threads.push(...lanesOf(mask).map((lane) => warp * WARP_SIZE + lane));
  }
  for (const { threads } of groups.values()) threads.sort((a, b) => a - b);
  return [...groups.values()];
}
