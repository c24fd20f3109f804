// Gathers what the latest run has to say about the open file.

import { computed } from "@preact/signals";
import type { Finding, Place } from "../api/types";
import { formatCount, formatPercent, plural } from "../lib/format";
import { lanesOf } from "../lib/lanes";
import { profiled } from "../profile/state";
import { openFinding } from "../replay/navigation";
import { currentStep, recording, step, studied, team } from "../replay/state";
import { messages } from "../state/preferences";
import { findings } from "../state/run";
import { currentLine, pane, reveal } from "../state/view";
import { said } from "../state/wording";
import { openFile } from "../state/workspace";
import { opNames } from "../step/wording";
import { idleThreads } from "../threads/idle";
import { placeName } from "../ui/controls";
import { findingName } from "../ui/kinds";
import type { Annotations, Remark } from "./annotations";

const text = messages({
  step: [
    (warp: number, lanes: number) => `warp ${warp}, ${plural(lanes, "lane")}`,
    (warp, lanes) => `线程束 ${warp}，${lanes} 个通道`,
  ],
  pipe: [(pipe: string) => `pipe ${pipe}`, (pipe) => `流水线 ${pipe}`],
  idle: [(count: number) => `${formatCount(count)} idle`, (count) => `${formatCount(count)} 个空闲`],
  race: [(op: string) => `race: ${op.toLowerCase()}`, (op) => `竞争：${op}`],
  heat: [(share: string) => `${share} of the launch's estimated cost`, (share) => `占此次启动估计开销的 ${share}`],
});

/** More would bury the source. The list of findings has them all. */
const MOST_REMARKS = 20;

/** Gives the entries whose lines are in the open file, at their present lines. */
function placed<T extends Place>(entries: T[]): (T & { line: number })[] {
  return entries.flatMap((entry) => {
    const line = entry.file === openFile.value ? currentLine(entry) : undefined;
    return line ? { ...entry, line } : [];
  });
}

function tints(): (Place & { className: string; tag?: string })[] {
  const [now, race] = [currentStep.value, studied.value];
  if (pane.value === "threads" && step.value === undefined && recording.value) {
    return idleThreads(recording.value, team.value).map((group) => ({
      ...group,
      className: "idle-line",
      tag: text.idle(group.threads.length),
    }));
  }
  if (!now || (pane.value !== "threads" && pane.value !== "step")) return [];
  const tag = team.value && !now.work ? text.step(now.warp, lanesOf(now.mask).length) : text.pipe(now.pipe ?? "");
  const sides = race?.mark.other ? [race.mark.other, race.own] : [];
  return [
    ...sides.map(({ file, line, op }) => ({ file, line, className: "race-line", tag: text.race(opNames[op]) })),
    { file: now.file, line: now.line, className: "step-line", tag },
  ];
}

function remark(finding: Finding): Omit<Remark, "line"> & Place {
  const { file, line, column, severity, notes } = finding;
  const links = (notes ?? [])
    .filter((note) => note.file && note.line)
    .map((note) => ({ ...note, ...(note.called_from && { ...note.called_from, column: undefined }) }))
    .map((note) => ({ label: `${placeName(note)} ${said(note).text}`, open: () => reveal(note) }));
  return {
    file,
    line,
    column,
    severity,
    message: said(finding).text,
    links,
    title: findingName(finding),
    open: () => void openFinding(finding),
  };
}

/** A finding in a header is also shown at the user's line that called it. */
const atEachPlace = (finding: Finding): Finding[] =>
  finding.called_from ? [finding, { ...finding, ...finding.called_from, column: undefined }] : [finding];

export const sourceAnnotations = computed<Annotations>(() => ({
  tints: placed(tints()),
  heat: placed(profiled.value?.lines ?? []).map(({ line, share }) => ({
    line,
    share,
    title: text.heat(formatPercent(share)),
  })),
  remarks: placed(findings.value.flatMap(atEachPlace).map(remark)).slice(0, MOST_REMARKS),
}));
