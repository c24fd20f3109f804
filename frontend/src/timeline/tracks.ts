// Sorts a run's events into the rows of the timeline.
import type { Place } from "../api/types";
import type { RunLog } from "../state/log";

/** Milliseconds from the start of the run. */
export type Interval = [start: number, end: number];

export interface Bar extends Place {
  start: number;
  end: number;
  name: string;
  launch?: number;
  bytes?: number;
  running?: boolean;
  blocks?: { first: number; last: number; count: number };
}

export interface Track {
  kind: "host" | "stream" | "core";
  number: number;
  bars: Bar[];
}

export function tracksOf(log: RunLog): Track[] {
  const [streams, cores] = [new Map<number, Bar[]>(), new Map<number, Bar[]>()];
  const add = (rows: Map<number, Bar[]>, row: number, bar: Bar) => rows.get(row)?.push(bar) ?? rows.set(row, [bar]);
  for (const task of log.tasks) add(streams, task.stream, task);
  // A launch becomes a task only once it has ended.
  const ended = new Set(log.tasks.flatMap(({ stream, launch }) => (stream > 0 ? (launch ?? []) : [])));
  for (const { launch, stream, kernel, start, end } of log.launches.values()) {
    if (!ended.has(launch)) add(streams, stream, { launch, name: kernel, start, end, running: !log.report });
  }
  for (const { core, launch, start, end, ...blocks } of log.spans) {
    add(cores, core, { launch, start, end, blocks, name: log.launches.get(launch)?.kernel ?? "" });
  }
  // A core may have run only blocks that came too fast to be listed.
  for (const [core, count] of log.cores?.blocks.entries() ?? []) if (count > 0 && !cores.has(core)) cores.set(core, []);
  const rows = (map: Map<number, Bar[]>) => [...map].sort(([a], [b]) => a - b);
  return [
    ...rows(streams).map(([number, bars]): Track => ({ kind: number === 0 ? "host" : "stream", number, bars })),
    ...rows(cores).map(([number, bars]): Track => ({ kind: "core", number, bars })),
  ];
}

/** The time that the bars take, with a margin. */
export function extentOf(bars: Pick<Bar, "start" | "end">[]): Interval {
  const start = bars.reduce((earliest, bar) => Math.min(earliest, bar.start), bars[0]?.start ?? 0);
  const end = bars.reduce((latest, bar) => Math.max(latest, bar.end), start + SHORTEST_VIEW_MS);
  const margin = (end - start) / 50;
  return [start - margin, end + margin];
}

const SHORTEST_VIEW_MS = 0.001;

/** Scales a view around a point, given from 0 to 1, and shifts it by a share of its width. It stays within the whole. */
export function moved([start, end]: Interval, whole: Interval, scale: number, around: number, shift = 0): Interval {
  const length = Math.min(Math.max((end - start) * scale, SHORTEST_VIEW_MS), whole[1] - whole[0]);
  const from = start + around * (end - start - length) + shift * length;
  const kept = Math.max(whole[0], Math.min(from, whole[1] - length));
  return [kept, kept + length];
}

/** Round times for an axis, about as many as asked for. */
export function ticksOf([start, end]: Interval, count: number): number[] {
  const rough = (end - start) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10) * power;
  const first = Math.ceil(start / step);
  return Array.from({ length: Math.floor(end / step) - first + 1 }, (_, n) => (first + n) * step);
}
