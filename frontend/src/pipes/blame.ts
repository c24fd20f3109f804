// Finds the sides of a block's findings among its calls.
import type { BlockAddress, Finding, Footprint, Pipe, Place, Recording } from "../api/types";
import { sameDim3 } from "../lib/dim3";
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

export function blamesOf(recording: Recording, findings: Finding[], calls: Call[]): Blame[] {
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
    const mark = recording.marks.find(
      ({ kind, file, line }) => kind === finding.kind && file === finding.file && line === finding.line,
    );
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
