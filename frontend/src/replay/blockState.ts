// Works out a block's lanes and variables at any step of a recorded window.
import type { Ending, Reason, Recording, Seek, Step } from "../api/types";
import { volume } from "../lib/dim3";
import { hasLane, laneOf, lanesOf, range, WARP_SIZE, warpOf } from "../lib/lanes";

/** A ready lane could run, but it is another warp's turn. */
export type LaneState = "active" | "masked" | "waiting" | "ready" | "idle" | Exclude<Reason, "left">;

export const stepAt = (recording: Recording, step: number): Step | undefined => recording.steps[step - recording.first];

export const stepsUpTo = (recording: Recording, step: number) => recording.steps.slice(0, step - recording.first + 1);

/** The value of the nth lane of a mask. One value stands for all. */
export const nth = (values: string[], n: number) => values[values.length === 1 ? 0 : n] ?? "";

/** The lanes of each warp that have ended, and that wait at a barrier, after a step. */
function warpsAt(recording: Recording, step: number) {
  const warps = new Map(recording.start.map(({ warp, exited, waiting }) => [warp, { exited, waiting }]));
  // A wait from before the window may be for an older barrier, so its end says nothing about other warps.
  const seenToArrive = new Set<number>();
  for (const { warp, mask, barrier, exited = 0 } of stepsUpTo(recording, step)) {
    const own = warps.get(warp) ?? { exited: 0, waiting: 0 };
    warps.set(warp, own);
    // When one lane goes on from a barrier, all may.
    if (own.waiting & mask) for (const freed of seenToArrive.has(warp) ? warps.values() : [own]) freed.waiting = 0;
    own.exited |= exited;
    if (barrier) {
      own.waiting |= mask;
      seenToArrive.add(warp);
    }
  }
  return warps;
}

/** Each thread's state while a step runs. */
export function statesAt(recording: Recording, step: number): LaneState[] {
  const warps = warpsAt(recording, step);
  const now = stepAt(recording, step);
  return range(volume(recording.block_dim)).map((thread) => {
    const [warp, lane] = [warpOf(thread), laneOf(thread)];
    const { exited = 0, waiting = 0 } = warps.get(warp) ?? {};
    if (hasLane(waiting, lane)) return "waiting";
    if (now?.warp === warp && hasLane(now.mask, lane)) return "active";
    if (hasLane(exited, lane)) return "finished";
    return now?.warp === warp ? "masked" : "ready";
  });
}

/** A lane that a condition turned away is idle only if it had done no work before. */
export const outcomeOf = ({ reason, idle }: Ending): LaneState =>
  reason !== "left" ? reason : idle ? "idle" : "finished";

/** How each thread ended. */
export function outcomes(recording: Recording): LaneState[] {
  const states = Array<LaneState>(volume(recording.block_dim)).fill("stopped");
  for (const ending of recording.endings) {
    for (const lane of lanesOf(ending.mask)) states[ending.warp * WARP_SIZE + lane] = outcomeOf(ending);
  }
  return states;
}

export interface VariableRow {
  id: number;
  name: string;
  function: string;
  type: string;
  /** By lane. A lane that has not reached the variable has none. */
  values: (string | undefined)[];
  /** The lanes in which this very step set it. */
  changed: number;
}

/** A warp's variables after a step, in the functions that it is in. */
export function variablesAt(recording: Recording, step: number, warp: number): VariableRow[] {
  const own = stepsUpTo(recording, step).filter((candidate) => candidate.warp === warp);
  const initial = recording.start.find((state) => state.warp === warp)?.sets ?? [];
  const now = stepAt(recording, step);
  const rows = new Map<number, VariableRow>();
  for (const assignment of [...initial, ...own.flatMap(({ sets }) => sets ?? [])]) {
    const variable = recording.variables[assignment.variable];
    if (!variable) continue;
    const row = rows.get(assignment.variable) ?? { ...variable, id: assignment.variable, values: [], changed: 0 };
    rows.set(assignment.variable, row);
    for (const [n, lane] of lanesOf(assignment.mask).entries()) row.values[lane] = nth(assignment.values, n);
    if (now?.sets?.includes(assignment)) row.changed |= assignment.mask;
  }
  const latest = own.at(-1);
  const scopes = [latest?.function, ...(latest?.callers ?? [])];
  return [...rows.values()].filter((row) => !latest?.function || scopes.includes(row.function));
}

export function matches(step: Step, { file, line, warp, thread }: Seek): boolean {
  if (thread !== undefined && !(step.warp === warpOf(thread) && hasLane(step.mask, laneOf(thread)))) return false;
  return (!line || step.line === line) && (!file || step.file === file) && (warp === undefined || step.warp === warp);
}

/** The nearest matching step of the window, after or before a step. */
export function findStep(recording: Recording, from: number, seek: Seek): number | undefined {
  const direction = seek.backward ? -1 : 1;
  for (let n = from + direction; ; n += direction) {
    const step = stepAt(recording, n);
    if (!step) return undefined;
    if (matches(step, seek)) return n;
  }
}
