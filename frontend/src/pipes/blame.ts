// Finds the sides of a block's findings among its calls.
import type { BlockAddress, Finding, Footprint, Mark, Pipe, Place, Recording } from "../api/types";
import { sameDim3 } from "../lib/dim3";
import { sameBlock } from "../replay/state";
import { type Call, isSameCall } from "./calls";

export interface Side extends Place {
  pipe?: Pipe;
  /** Scalar code has no call, but only a time. A side that is not on this timeline has neither. */
  call?: Call;
  time?: number;
  /** Set if it is in another block. */
  elsewhere?: BlockAddress;
}

export interface Blame {
  finding: Finding;
  sides: Side[];
}

/** A block's recording, with the marks of the races that other blocks found with it. */
export type Blamed = Recording & { rivals: Mark[] };

/** The blocks that may have found a race with this one. Only their replays know its step. */
export function rivalsOf(at: BlockAddress, findings: Finding[]): BlockAddress[] {
  const rivals = findings.flatMap(({ launch, block, notes }) =>
    launch !== undefined && block && notes?.some((note) => note.block && sameDim3(note.block, at.block))
      ? [{ launch, block }]
      : [],
  );
  return rivals.filter((rival, n) => !sameBlock(rival, at) && rivals.findIndex((one) => sameBlock(one, rival)) === n);
}

export function blamesOf(recording: Blamed, findings: Finding[], calls: Call[]): Blame[] {
  const footprints = recording.ub?.footprints ?? [];
  const callOf = (footprint?: Footprint) => footprint && calls.find((call) => isSameCall(footprint, call));

  function sideAt(step: number, pipe: Pipe | undefined, { file, line }: Place): Side {
    const ofPipe = footprints.filter((footprint) => footprint.pipe === pipe);
    const done = ofPipe.find(({ steps: [first = -1, last = -1] = [] }) => first <= step && step <= last);
    // Work that never started has only the step of its issue, which several calls may share.
    const issued = ofPipe.filter((footprint) => footprint.issued === step);
    const own = done ?? issued.find(({ steps }) => !steps) ?? issued[0];
    if (own) return { file, line, pipe, call: callOf(own) };
    const previous = footprints.findLast((footprint) => footprint.issued <= step);
    const call = callOf(previous);
    if (call?.kind === "sync-all" && call.file === file && call.line === line) return { file, line, pipe, call };
    return { file, line, pipe, time: previous ? (call?.pipe === "S" ? call.end : call?.issued) : 0 };
  }

  const isIn = ({ launch, block }: Partial<BlockAddress>) =>
    launch === recording.launch && block !== undefined && sameDim3(block, recording.block);

  /** A plain run may have come to the fault in another block than its replay does. A deadlock is a pipe's last call there. */
  function unreplayedSide({ kind, file, line, pipe }: Finding): Side {
    const last = calls.findLast((call) => call.pipe === pipe);
    return {
      file,
      line,
      pipe,
      call: kind === "deadlock" && last?.file === file && last?.line === line ? last : undefined,
    };
  }

  return findings.flatMap((finding) => {
    const { launch = 0, block, file, line, pipe } = finding;
    const isOfFinding = (mark: Mark) => mark.kind === finding.kind && mark.file === file && mark.line === line;
    const ours = recording.rivals.find((mark) => mark.message === finding.message && isOfFinding(mark))?.other;
    if (ours && block && !isIn(finding) && isIn(ours)) {
      return [
        { finding, sides: [sideAt(ours.step, ours.pipe, ours), { file, line, pipe, elsewhere: { launch, block } }] },
      ];
    }
    // A line may have several findings. The replay may word one otherwise, but must not give it another's mark.
    const marks = recording.marks.filter(isOfFinding);
    const mark =
      marks.find(({ message }) => message === finding.message) ??
      marks.find(({ message }) => !findings.some((found) => found.message === message));
    if (!mark) return isIn(finding) ? [{ finding, sides: [unreplayedSide(finding)] }] : [];
    const sides = [sideAt(mark.step, mark.own?.pipe ?? finding.pipe, mark)];
    const { other } = mark;
    if (other && !other.host) {
      const { launch, block, pipe, file, line } = other;
      sides.push(isIn(other) ? sideAt(other.step, pipe, other) : { file, line, pipe, elsewhere: { launch, block } });
    }
    return [{ finding, sides }];
  });
}
