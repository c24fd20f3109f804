// The ways to move through a replay.
import { batch, signal } from "@preact/signals";
import { Refusal } from "../api/client";
import type { BlockAddress, Finding, Mark, Recording, Seek, Work } from "../api/types";
import { formatIndex, linear, sameDim3, volume } from "../lib/dim3";
import { clamp, formatCount } from "../lib/format";
import { hasLane, laneOf, lanesOf, WARP_SIZE, warpOf } from "../lib/lanes";
import { notify } from "../state/notice";
import { messages } from "../state/preferences";
import { findings, run } from "../state/run";
import { pane, ranLine, reveal } from "../state/view";
import { findStep, stepAt, teamOf } from "./blockState";
import { touchOf } from "./memory";
import {
  cancelRecording,
  chosenCall,
  END,
  failure,
  findWriter,
  focus,
  followToEnd,
  laneStates,
  record,
  recording,
  sameBlock,
  setFocus,
  step,
  studied,
  team,
  thread,
  WINDOW,
} from "./state";

const text = messages({
  notReached: [(line: number) => `That line (${line}) is never run here.`, (line) => `这里不会执行第 ${line} 行。`],
  tooFar: [
    (steps: string) => `There is no such step up to step ${steps}, and the replay looks no further.`,
    (steps) => `到第 ${steps} 步为止没有这样的步骤，回放不再继续查找。`,
  ],
  otherBlock: [
    (block: string) => `The replay has another order than the run, in which block ${block} has this fault first.`,
    (block) => `回放的执行顺序与原运行不同，其中线程块 ${block} 最先出现此错误。`,
  ],
  notDone: ["Its pipe never gets to this work.", "流水线始终没有执行到这项任务。"],
  noScalar: ["Scalar code has no further step.", "标量代码没有后续步骤。"],
  noStep: ["The replay has no step for this finding.", "回放中没有与此问题对应的步骤。"],
});

/** Whose steps the buttons stop at. In a hybrid kernel all but the last also stop at scalar code and at the work of pipes. */
export const following = signal<"thread" | "warp" | "block" | "scalar">("warp");

export const follows = () => (following.value === "scalar" && !recording.value?.hybrid ? "warp" : following.value);

function followed(): Seek {
  const whose = { thread: { thread: thread.value }, warp: { warp: warpOf(thread.value) }, block: {}, scalar: SCALAR };
  return { line: 0, ...whose[follows()] };
}

const SCALAR = { pipe: "S" } as const;

/** Shows a step of a window. Unless a thread is named, the selection moves into the step's warp, if it has one. */
function land(window: Recording, at: number, named?: number): void {
  const landed = stepAt(window, at);
  if (!landed) return;
  const [lane, threads] = [laneOf(thread.value), teamOf(window, landed)];
  const keeps = landed.warp === warpOf(thread.value) || hasLane(landed.mask, lane);
  const near = landed.work ? thread.value : landed.warp * WARP_SIZE + (keeps ? lane : (lanesOf(landed.mask)[0] ?? 0));
  batch(() => {
    if (!sameBlock(focus.value, window)) focus.value = { launch: window.launch, block: window.block };
    recording.value = window;
    step.value = at;
    if (threads) thread.value = clamp(named ?? near, 0, volume(threads.shape) - 1);
    chosenCall.value = threads?.work?.call ?? chosenCall.value;
    reveal(landed, false);
  });
  void followToEnd();
}

/** The blocks of a plain run go side by side. In its replay another may have the same fault first, and end the launch. */
async function recordOrFindFault({ launch, block }: BlockAddress): Promise<Recording | undefined> {
  const window = await record({ launch, block });
  const refused = failure.value instanceof Refusal && failure.value.status === 400;
  const overtaken = window
    ? window.marks.length === 0 && window.endings.some(({ reason }) => reason === "stopped")
    : refused;
  const finding = findings.value.find(
    (found) => found.launch === launch && found.block && sameDim3(found.block, block),
  );
  if (!finding || !overtaken || window?.more || run.value?.mode !== "run") return window;
  const other = await record({ launch, block, finding });
  if (other && !sameDim3(other.block, block)) notify(() => text.otherBlock(formatIndex(other.block, other.grid)));
  return other ?? (failure.value ? window : undefined);
}

/** Shows how a block ended, with the named thread selected, or else the most telling one. */
export async function showBlock(block: BlockAddress, named = -1): Promise<void> {
  setFocus(block);
  const window = await recordOrFindFault(block);
  if (!window) return;
  batch(() => {
    if (!sameBlock(block, window)) focus.value = { launch: window.launch, block: window.block };
    recording.value = window;
    void followToEnd();
    showEnd(window.marks.find(({ call }) => call)?.call, named);
  });
}

/** Shows how the threads ended. In a hybrid kernel they are those of one call. */
export function showEnd(call: number | undefined, named = -1): void {
  batch(() => {
    step.value = undefined;
    chosenCall.value = call;
    const ends = laneStates.value ?? [];
    const blamed = recording.value?.marks.find((mark) => mark.call === team.value?.work?.call)?.thread ?? -1;
    const telling = [named, blamed, ...(["fault", "blamed", "idle"] as const).map((state) => ends.indexOf(state))];
    thread.value = telling.find((candidate) => candidate >= 0 && candidate < ends.length) ?? 0;
  });
}

async function windowWith({ launch, block }: BlockAddress, at: number): Promise<Recording | undefined> {
  const present = recording.value;
  if (present && sameBlock(present, { launch, block }) && stepAt(present, at)) {
    cancelRecording();
    return present;
  }
  const around = await record({ launch, block, from: Math.max(0, at - WINDOW / 2) });
  // A window of large steps ends early.
  return around && at < around.total && !stepAt(around, at) ? record({ launch, block, from: at }) : around;
}

export async function goTo(block: BlockAddress, at: number, named?: number): Promise<void> {
  const window = await windowWith(block, at);
  if (window) land(window, Math.min(at, window.first + window.steps.length - 1), named);
}

/** Moves to the nearest match after or before a step, and gives whether there is one. */
async function seek(block: BlockAddress, from: number, wanted: Seek): Promise<boolean | undefined> {
  const window = await windowWith(block, wanted.backward ? Math.max(from - 1, 0) : Math.max(from, 0));
  if (!window) return undefined;
  const near = findStep(window, from, wanted);
  if (near !== undefined) {
    land(window, near, wanted.thread);
    return true;
  }
  const last = window.first + window.steps.length - 1;
  if (wanted.backward ? window.first === 0 : last === window.total - 1 && !window.more) return false;
  const { launch } = block;
  const far = await record({ launch, block: block.block, from: wanted.backward ? window.first : last, seek: wanted });
  if (far?.focus !== undefined) land(far, far.focus, wanted.thread);
  else if (far?.more && !wanted.backward) return void notify(() => text.tooFar(formatCount(far.total)));
  return far && far.focus !== undefined;
}

export async function moveStep(backward: boolean): Promise<boolean | undefined> {
  if (step.value === undefined) return goToEdge(backward);
  return focus.value && seek(focus.value, step.value, { ...followed(), backward });
}

/** Goes to the first or the last step of whoever is followed, or of one call. */
export async function goToEdge(last: boolean, call?: number): Promise<boolean | undefined> {
  const before = step.value;
  if (last) await followToEnd();
  // The user has gone elsewhere meanwhile.
  if (step.value !== before) return undefined;
  const from = last ? (recording.value?.total ?? 0) : -1;
  return focus.value && seek(focus.value, from, { ...(call ? { line: 0, call } : followed()), backward: last });
}

/** Goes to the next step on a line of the editor, or else to the one before. */
export async function runToLine(file: string, shownLine: number): Promise<void> {
  const [block, from, line] = [focus.value, step.value, ranLine(file, shownLine)];
  if (pane.value !== "step" || !block || from === undefined || !line) return;
  const wanted = { ...followed(), file, line };
  if ((await seek(block, from, wanted)) !== false) return;
  if ((await seek(block, from + 1, { ...wanted, backward: true })) === false) notify(() => text.notReached(shownLine));
}

/** Goes to a finding's step, and keeps the finding in view. */
export async function study(window: Recording, mark: Mark): Promise<void> {
  await goTo(window, mark.step, mark.thread < 0 ? undefined : mark.thread);
  const landed = recording.value;
  if (!landed || step.value !== mark.step) return;
  // Each window numbers its objects anew, so the mark is taken from the one that has its step.
  const same = landed.marks.find((other) => other.step === mark.step && other.message === mark.message) ?? mark;
  batch(() => {
    studied.value = { mark: same, own: touchOf(landed, same), object: landed.objects[same.object ?? -1] };
    pane.value = "step";
  });
}

/** On a phone the panes stand below the source and the findings. */
export function turnToStep(): void {
  pane.value = "step";
  document.querySelector(".views")?.scrollIntoView({ block: "start" });
}

/** Shows a finding's line and, if a thread caused it, its step. */
export async function openFinding(finding: Finding): Promise<void> {
  reveal(finding.called_from ?? finding);
  const { launch = 0, block, mismatch } = finding;
  if (!block) return;
  if (mismatch?.address) return openStep({ launch, block, address: mismatch.address, dtype: mismatch.first.dtype });
  const answer = record({ launch, block, finding });
  turnToStep();
  const window = await answer;
  if (!window) return;
  if (window.focus === undefined) {
    notify(() => text.noStep);
    return land(window, window.first);
  }
  studied.value = undefined;
  const threads = teamOf(window, stepAt(window, window.focus));
  land(window, window.focus, threads && finding.thread && linear(finding.thread, threads.shape));
  const here = window.marks.filter((mark) => mark.step === window.focus);
  const mark = here.find(({ message }) => message === finding.message) ?? here[0];
  if (mark) await study(window, mark);
}

/** A write to global memory by a thread of a block. The element type says how many bytes count. */
export type Write = BlockAddress & { address: number; dtype?: string };

/** Opens the step of a finding, or that at which a block last wrote an address. */
export async function openStep(target: Finding | Write): Promise<void> {
  if ("kind" in target) return openFinding(target);
  const { launch, block, address, dtype } = target;
  studied.value = undefined;
  turnToStep();
  const writer = await findWriter({ launch, block, step: END, space: "global", address, dtype });
  if (writer === null || writer?.host) notify(() => text.noStep);
  else if (writer) await goTo(writer, writer.step, writer.thread);
}

/** Opens the selected thread's first step. */
export async function stepThrough(): Promise<void> {
  if (focus.value) await seek(focus.value, -1, { line: 0, thread: thread.value, call: team.value?.work?.call });
  turnToStep();
}

/** Goes from a call of scalar code to where its pipe starts the work. */
export async function stepInto({ call, issued }: Work): Promise<void> {
  if (focus.value && (await seek(focus.value, issued, { line: 0, call })) === false) notify(() => text.notDone);
}

/** Goes from the work of a pipe on to scalar code. */
export async function stepOut(): Promise<void> {
  if (!focus.value || step.value === undefined) return;
  if ((await seek(focus.value, step.value, { line: 0, ...SCALAR })) === false) notify(() => text.noScalar);
}
