// The ways to move through a replay.
import { batch, signal } from "@preact/signals";
import type { BlockAddress, Finding, Mark, Recording, Seek } from "../api/types";
import { volume } from "../lib/dim3";
import { clamp } from "../lib/format";
import { hasLane, laneOf, lanesOf, WARP_SIZE, warpOf } from "../lib/lanes";
import { notify } from "../state/notice";
import { messages } from "../state/preferences";
import { pane, ranLine, reveal } from "../state/view";
import { findStep, outcomes, stepAt } from "./blockState";
import { touchOf } from "./memory";
import {
  cancelRecording,
  END,
  findWriter,
  focus,
  record,
  recording,
  sameBlock,
  setFocus,
  step,
  studied,
  thread,
  WINDOW,
} from "./state";

const text = messages({
  notReached: [(line: number) => `That line (${line}) is never run here.`, (line) => `这里不会执行第 ${line} 行。`],
  noStep: ["The replay has no step for this finding.", "回放中没有与此问题对应的步骤。"],
});

/** Whose steps the buttons stop at. */
export const following = signal<"thread" | "warp" | "block">("warp");

function followed(): Seek {
  if (following.value === "block") return { line: 0 };
  return following.value === "warp" ? { line: 0, warp: warpOf(thread.value) } : { line: 0, thread: thread.value };
}

/** Shows a step of a window. Unless a thread is named, the selection moves into the step's warp. */
function land(window: Recording, at: number, named?: number): void {
  const landed = stepAt(window, at);
  if (!landed) return;
  const lane = laneOf(thread.value);
  const keeps = landed.warp === warpOf(thread.value) || hasLane(landed.mask, lane);
  batch(() => {
    focus.value = { launch: window.launch, block: window.block };
    recording.value = window;
    step.value = at;
    const chosen = named ?? landed.warp * WARP_SIZE + (keeps ? lane : (lanesOf(landed.mask)[0] ?? 0));
    thread.value = clamp(chosen, 0, volume(window.block_dim) - 1);
    reveal(landed, false);
  });
}

/** Shows how a block ended, with the named thread selected, or else the most telling one. */
export async function showBlock(block: BlockAddress, named = -1): Promise<void> {
  setFocus(block);
  const window = await record(block);
  if (!window) return;
  const ends = outcomes(window);
  const telling = [named, window.marks[0]?.thread ?? -1, ends.indexOf("fault"), ends.indexOf("idle")];
  batch(() => {
    recording.value = window;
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
  return far && far.focus !== undefined;
}

export async function moveStep(backward: boolean): Promise<boolean | undefined> {
  if (step.value === undefined) return goToEdge(backward);
  return focus.value && seek(focus.value, step.value, { ...followed(), backward });
}

/** Goes to the first or the last step of whoever is followed. */
export async function goToEdge(last: boolean): Promise<boolean | undefined> {
  const from = last ? (recording.value?.total ?? 0) : -1;
  return focus.value && seek(focus.value, from, { ...followed(), backward: last });
}

/** Goes to the next step on a line of the editor, or else to the one before. */
export async function runToLine(file: string, shownLine: number): Promise<void> {
  const [block, from, line] = [focus.value, step.value, ranLine(file, shownLine)];
  if (pane.value !== "step" || !block || from === undefined || !line) return;
  const wanted = { ...followed(), file, line };
  if ((await seek(block, from, wanted)) !== false) return;
  if ((await seek(block, from + 1, { ...wanted, backward: true })) === false) notify(text.notReached(shownLine));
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

/** Shows a finding's line and, if a thread caused it, its step. */
export async function openFinding(finding: Finding): Promise<void> {
  reveal(finding);
  if (!finding.block) return;
  const answer = record({ launch: 0, block: finding.block, finding });
  pane.value = "step";
  const window = await answer;
  if (!window) return;
  if (window.focus === undefined) {
    notify(text.noStep);
    return land(window, window.first);
  }
  land(window, window.focus);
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
  pane.value = "step";
  const writer = await findWriter({ launch, block, step: END, space: "global", address, dtype });
  if (writer === null || writer?.host) notify(text.noStep);
  else if (writer) await goTo(writer, writer.step, writer.thread);
}

/** Opens the selected thread's first step. */
export async function stepThrough(): Promise<void> {
  if (focus.value) await seek(focus.value, -1, { line: 0, thread: thread.value });
  pane.value = "step";
}
