// The block, step and thread in focus, and the recording that shows them.
import { batch, computed, signal } from "@preact/signals";
import { api } from "../api/client";
import type { BlockAddress, Mark, MemoryObject, Recording, ReplayRequest, Touch, WriterRequest } from "../api/types";
import { sameDim3 } from "../lib/dim3";
import { run } from "../state/run";
import { outcomes, statesAt, stepAt } from "./blockState";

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
/** The block in focus has turned out to be a hybrid kernel's, whose steps the page has no views for. */
export const foundHybrid = signal(false);

/** The finding under study, which stays in view while the user looks at its other side. */
export const studied = signal<{ mark: Mark; own: Touch; object?: MemoryObject } | undefined>(undefined);

export const currentStep = computed(() =>
  recording.value && step.value !== undefined ? stepAt(recording.value, step.value) : undefined,
);

export const laneStates = computed(() => {
  if (!recording.value) return undefined;
  return step.value === undefined ? outcomes(recording.value) : statesAt(recording.value, step.value);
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
  if (!answer?.hybrid) return answer;
  batch(() => {
    setFocus({ launch: answer.launch, block: answer.block });
    foundHybrid.value = true;
  });
  return undefined;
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
    foundHybrid.value = false;
  });
}
