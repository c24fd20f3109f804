// The calls of a hybrid kernel's block, as the run's trace has them.
import type { Footprint, Pipe, Place } from "../api/types";

/** From the top, which is the way that data takes. */
export const PIPES: Pipe[] = ["S", "MTE2", "V", "MTE3"];

const WORK = ["copy", "fill", "operation", "function"] as const;
export type Kind =
  (typeof WORK)[number] | "set-flag" | "wait-flag" | "lock" | "unlock" | "access" | "sync-all" | "barrier";

/** What a slice of the trace says of its call. A flag without an id is a queue's or the library's. */
interface Details {
  call: number;
  kind: Kind;
  bytes?: number;
  function?: string;
  flag?: string;
  id?: number;
  /** The call that has let this one pass. */
  after_call?: number;
  /** It was still waiting when the launch ended. */
  stuck?: boolean;
}

/** Times are logical: each piece of work takes 1. A call waits from `ready` to `start`. */
export interface Call extends Details, Place {
  pipe: Pipe;
  issued: number;
  ready: number;
  start: number;
  end: number;
}

export interface TraceEvent {
  name: string;
  cat?: string;
  ts: number;
  dur?: number;
  pid: number;
  tid: number;
  args?: Partial<Details> & {
    name?: string;
    source?: string;
    issued?: number;
    waited_steps?: number;
    launch?: number;
    block?: number;
    cut?: boolean;
  };
}

/** A setting with its wait, or an unlock with the next lock, and the work that the two put in order. */
export interface Handover {
  before?: Call;
  release: Call;
  wait: Call;
  after?: Call;
}

export interface BlockCalls {
  /** In the order of their issue. */
  calls: Call[];
  handovers: Handover[];
  start: number;
  end: number;
  /** The trace lacks the block's later calls. */
  cut: boolean;
}

const MICROSECONDS_PER_WORK = 1000;

export const isWork = ({ kind }: Call) => WORK.some((work) => work === kind);

/** A replay numbers the calls as the trace does, unless a race has sent it another way. */
export const isSameCall = (a: Footprint, b: Call) => a.call === b.call && a.pipe === b.pipe;

/** Gives nothing for a block that the trace has no room for, or that never began. */
export function callsOf(trace: TraceEvent[], launch: number, block: number): BlockCalls | undefined {
  const whole = trace.find(({ cat, args }) => cat === "block" && args?.launch === launch && args.block === block);
  if (!whole) return undefined;
  const ofCore = trace.filter(({ pid }) => pid === whole.pid);
  const rows = new Map(ofCore.flatMap(({ name, tid, args }) => (name === "thread_name" ? [[tid, args?.name]] : [])));
  const time = (microseconds: number) => (microseconds - whole.ts) / MICROSECONDS_PER_WORK;
  const end = time(whole.ts + (whole.dur ?? 0));
  const calls = ofCore.flatMap(({ ts, dur = 0, tid, args }): Call[] => {
    const { call, kind, source = "", issued = ts, waited_steps = 0 } = args ?? {};
    const [pipe, start] = [PIPES.find((name) => name === rows.get(tid)), time(ts)];
    if (!pipe || !call || !kind || start < 0 || start > end) return [];
    const [, file, line] = /^(.*):(\d+)$/.exec(source) ?? [];
    const times = { issued: time(issued), ready: start - waited_steps, start, end: time(ts + dur) };
    return [{ ...args, call, kind, pipe, file, line: line ? Number(line) : undefined, ...times }];
  });
  calls.sort((a, b) => a.call - b.call);
  return { calls, handovers: handoversOf(calls), start: 0, end, cut: whole.args?.cut ?? false };
}

/** For each call, the work of its pipe that came last before it in the list. */
function latestWork(calls: Call[]): Map<Call, Call | undefined> {
  const latest = new Map<Pipe, Call>();
  return new Map(
    calls.map((call) => {
      const before = latest.get(call.pipe);
      if (isWork(call)) latest.set(call.pipe, call);
      return [call, before];
    }),
  );
}

function handoversOf(calls: Call[]): Handover[] {
  const numbered = new Map(calls.map((call) => [call.call, call]));
  const [before, after] = [latestWork(calls), latestWork(calls.toReversed())];
  return calls.flatMap((wait) => {
    const release = numbered.get(wait.after_call ?? -1);
    return release ? [{ before: before.get(release), release, wait, after: after.get(wait) }] : [];
  });
}

export const holdsBack = ({ wait, after }: Handover, call?: Call) => call && (call === wait || call === after);
export const comesOf = ({ before, release }: Handover, call?: Call) => call && (call === before || call === release);
