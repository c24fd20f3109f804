// Works out a block's lanes and variables at any step of a recorded window.
import type { Dim3, Ending, Reason, Recording, Seek, Step, Work } from "../api/types";
import { volume } from "../lib/dim3";
import { hasLane, laneOf, lanesOf, range, WARP_SIZE, warpOf } from "../lib/lanes";

/** A ready lane could run, but it is another warp's turn. An unfollowed one goes on beyond the replay. */
export type LaneState =
  "active" | "masked" | "waiting" | "ready" | "idle" | "blamed" | "unfollowed" | Exclude<Reason, "left">;

/** Threads that run together: a block's, or in a hybrid kernel those of one call of a SIMT function. */
export interface Team {
  shape: Dim3;
  work?: Work;
}

export const stepAt = (recording: Recording, step: number): Step | undefined => recording.steps[step - recording.first];

export const stepsUpTo = (recording: Recording, step: number) => recording.steps.slice(0, step - recording.first + 1);

/** The value of the nth lane of a mask. One value stands for all. */
export const nth = (values: string[], n: number) => values[values.length === 1 ? 0 : n] ?? "";

/** The work of a pipe that a step does, or is part of. */
export function workOf({ queued = [], steps }: Recording, step: Step | undefined): Work | undefined {
  if (!step?.call || step.work) return step?.work;
  return [...queued, ...steps.flatMap(({ issues = [] }) => issues)].find(({ call }) => call === step.call);
}

/** The threads that take a step. Scalar code, register code and the other work of pipes have none. */
export function teamOf(recording: Recording, step: Step | undefined): Team | undefined {
  if (!recording.hybrid) return { shape: recording.block_dim };
  const work = workOf(recording, step);
  return work?.threads && { shape: work.threads, work };
}

/** Whether a step runs a line of a call's function, or without a call one of the kernel's. */
export const runs = (step: Step, call: number | undefined) => step.call === call && !step.work;

/** The lanes of each warp that have ended, and that wait at a barrier, after a step. */
function warpsAt(recording: Recording, step: number, call: number | undefined) {
  const start = recording.start.filter((state) => state.call === call);
  const warps = new Map(start.map(({ warp, exited, waiting }) => [warp, { exited, waiting }]));
  // A wait from before the window may be for an older barrier, so its end says nothing about other warps.
  const seenToArrive = new Set<number>();
  for (const { warp, mask, barrier, exited = 0 } of stepsUpTo(recording, step).filter((taken) => runs(taken, call))) {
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
export function statesAt(recording: Recording, step: number, { shape, work }: Team): LaneState[] {
  const warps = warpsAt(recording, step, work?.call);
  const now = stepAt(recording, step);
  const running = now && runs(now, work?.call) ? now : undefined;
  return range(volume(shape)).map((thread) => {
    const [warp, lane] = [warpOf(thread), laneOf(thread)];
    const { exited = 0, waiting = 0 } = warps.get(warp) ?? {};
    if (hasLane(waiting, lane)) return "waiting";
    if (running?.warp === warp && hasLane(running.mask, lane)) return "active";
    if (hasLane(exited, lane)) return "finished";
    return running?.warp === warp ? "masked" : "ready";
  });
}

/** A lane that a condition turned away is idle only if it had done no work before. */
export const outcomeOf = ({ reason, idle }: Ending): LaneState =>
  reason !== "left" ? reason : idle ? "idle" : "finished";

/** What is known of the ends of some threads. The end of a replay that was cut short is not theirs. */
export const endingsOf = ({ endings, more }: Recording, { work }: Team) =>
  endings.filter(({ call, reason }) => call === work?.call && !(more && reason === "stopped"));

/** How each thread ended. Those that the replay has not followed so far get the state that is given. */
export function outcomes(recording: Recording, team: Team, beyond: LaneState): LaneState[] {
  const states = Array<LaneState>(volume(team.shape)).fill(recording.more ? beyond : "stopped");
  for (const ending of endingsOf(recording, team)) {
    for (const lane of lanesOf(ending.mask)) states[ending.warp * WARP_SIZE + lane] = outcomeOf(ending);
  }
  return states;
}

/** In a hybrid kernel, a warp and a thread only choose among the steps of SIMT functions. */
function matches(recording: Recording, step: Step, { file, line, warp, thread, pipe, call }: Seek): boolean {
  if ((line && step.line !== line) || (file && step.file !== file)) return false;
  if ((pipe && step.pipe !== pipe) || (call && step.call !== call)) return false;
  const isWanted =
    (warp === undefined || step.warp === warp) &&
    (thread === undefined || (step.warp === warpOf(thread) && hasLane(step.mask, laneOf(thread))));
  return isWanted || step.work !== undefined || !teamOf(recording, step);
}

/** The nearest matching step of the window, after or before a step. */
export function findStep(recording: Recording, from: number, seek: Seek): number | undefined {
  const direction = seek.backward ? -1 : 1;
  for (let n = from + direction; ; n += direction) {
    const step = stepAt(recording, n);
    if (!step) return undefined;
    if (matches(recording, step, seek)) return n;
  }
}
