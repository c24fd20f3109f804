// The block, step and thread in focus, and the recording that shows them.
import { batch, computed, signal } from "@preact/signals";
import { api } from "../api/client";
import type {
  BlockAddress,
  Finding,
  Mark,
  MemoryObject,
  Recording,
  ReplayRequest,
  Touch,
  WriterRequest,
} from "../api/types";
import { linear, sameDim3 } from "../lib/dim3";
import { findings, report, run } from "../state/run";
import { outcomes, statesAt, stepAt, type Team, teamOf } from "./blockState";

/** Steps to fetch at a time. */
export const WINDOW = 1024;
/** A step beyond the last of any block. */
export const END = Number.MAX_SAFE_INTEGER;

export const focus = signal<BlockAddress | undefined>(undefined);
export const recording = signal<Recording | undefined>(undefined);
/** Without a step, the block is shown as it ended. */
export const step = signal<number | undefined>(undefined);
export const thread = signal(0);
export const loading = signal(false);
export const failure = signal<unknown>(undefined);
/** The call of the SIMT function whose end is shown, in a hybrid kernel. */
export const chosenCall = signal<number | undefined>(undefined);

/** The finding under study, which stays in view while the user looks at its other side. */
export const studied = signal<{ mark: Mark; own: Touch; object?: MemoryObject } | undefined>(undefined);

export const currentStep = computed(() =>
  recording.value && step.value !== undefined ? stepAt(recording.value, step.value) : undefined,
);

/** The threads on show. */
export const team = computed((): Team | undefined => {
  const window = recording.value;
  if (!window) return undefined;
  if (!window.hybrid || step.value !== undefined) return teamOf(window, currentStep.value);
  const work = window.functions?.find(({ call }) => call === chosenCall.value) ?? window.functions?.[0];
  return work?.threads && { shape: work.threads, work };
});

/** The findings that name each of the threads on show, as the one at fault or as the other side of a race. */
export const blames = computed(() => {
  const [window, shown] = [recording.value, team.value];
  const byThread = new Map<number, Finding[]>();
  if (!window || !shown) return byThread;
  const isOfCall = ({ message }: Finding) =>
    !shown.work || window.marks.some((mark) => mark.message === message && mark.call === shown.work?.call);
  for (const finding of findings.value.filter((found) => found.launch === window.launch && isOfCall(found))) {
    const sides = [finding, ...(finding.notes ?? [])].filter(({ block }) => block && sameDim3(block, window.block));
    for (const number of new Set(sides.flatMap((side) => (side.thread ? linear(side.thread, shown.shape) : [])))) {
      byThread.set(number, [...(byThread.get(number) ?? []), finding]);
    }
  }
  return byThread;
});

export const laneStates = computed(() => {
  const [window, shown] = [recording.value, team.value];
  if (!window || !shown) return undefined;
  if (step.value !== undefined) return statesAt(window, step.value, shown);
  // Where no replay gets to the end in time, the run itself has shown that all threads do.
  const allEnded = !catchingUp.value && ["ok", "failed"].includes(report.value?.status ?? "");
  return outcomes(window, shown, allEnded ? "finished" : "unfollowed").map((state, number) =>
    blames.value.has(number) && state !== "fault" ? "blamed" : state,
  );
});

export const sameBlock = (a: BlockAddress | undefined, b: BlockAddress) =>
  a?.launch === b.launch && sameDim3(a.block, b.block);

let pending = new AbortController();

/** Drops the answer that is awaited, so that it cannot undo a later choice. */
export function cancelRecording(): void {
  pending.abort();
  pending = new AbortController();
  loading.value = false;
}

/** Gives nothing if the question failed, or another was asked meanwhile. */
async function ask<T>(question: (id: string, aborted: AbortSignal) => Promise<T>): Promise<T | undefined> {
  const id = run.value?.id;
  if (!id) return undefined;
  cancelRecording();
  const { signal: aborted } = pending;
  batch(() => {
    loading.value = true;
    failure.value = undefined;
  });
  try {
    const answer = await question(id, aborted);
    return aborted.aborted ? undefined : answer;
  } catch (error) {
    if (!aborted.aborted) failure.value = error;
    return undefined;
  } finally {
    if (!aborted.aborted) loading.value = false;
  }
}

export async function record(request: ReplayRequest): Promise<Recording | undefined> {
  const answer = await ask((id, aborted) => api.replay(id, { limit: WINDOW, ...request }, aborted));
  return answer && withEnd(answer);
}

/** The replay that follows a long block to its end, which that of a window stops short of. */
let long: { block: BlockAddress; request: AbortController; done: Promise<void>; end?: Recording } | undefined;
export const catchingUp = signal(false);

function withEnd(window: Recording): Recording {
  const end = sameBlock(long?.block, window) ? long?.end : undefined;
  const { total, more, endings, functions, marks } = end && window.more && end.total >= window.total ? end : window;
  // Each window numbers its objects anew, so it keeps its own marks. A replay is slower than the run, and may run out of time alone.
  const timedOut = findings.value.some(({ kind }) => kind === "timeout");
  const all = [...window.marks, ...marks.slice(window.marks.length)].filter(
    ({ kind }) => timedOut || kind !== "timeout",
  );
  return { ...window, total, more, endings, functions, marks: all };
}

function forgetEnd(): void {
  long?.request.abort();
  long = undefined;
  catchingUp.value = false;
}

/** Ends when the block on show is known as far as a replay can follow it. One that the run did not end may be endless. */
export function followToEnd(): Promise<void> | undefined {
  const [id, window, status] = [run.value?.id, recording.value, report.value?.status];
  if (!id || !window?.more || status === "limit" || status === "cancelled") return undefined;
  if (sameBlock(long?.block, window)) return long?.done;
  forgetEnd();
  const [block, request] = [{ launch: window.launch, block: window.block }, new AbortController()];
  const follow = async () => {
    try {
      const end = await api.replay(id, { ...block, from: END, limit: 1 }, request.signal);
      if (long?.request !== request) return;
      long.end = end;
      if (recording.value) recording.value = withEnd(recording.value);
    } catch (error) {
      if (!request.signal.aborted) failure.value = error;
    } finally {
      if (!request.signal.aborted) catchingUp.value = false;
    }
  };
  catchingUp.value = true;
  long = { block, request, done: follow() };
  return long.done;
}

/** Gives null if nothing has written the element. */
export const findWriter = (request: WriterRequest) =>
  ask(async (id, aborted) => (await api.lastWriter(id, request, aborted)).writer);

/** Puts a block in focus, without recording it yet. */
export function setFocus(block: BlockAddress | undefined): void {
  cancelRecording();
  batch(() => {
    focus.value = block;
    recording.value = step.value = failure.value = studied.value = undefined;
    thread.value = 0;
    chosenCall.value = undefined;
    forgetEnd();
  });
}
