// What the page reads from a profile's counters.
import type { Counters, Launch, LineProfile, Report } from "../api/types";
import { sum } from "../lib/format";
import { lineMapper } from "../lib/source";

export const COST = "estimated_cost";

export const METRICS = ["global", "shared", "divergence"] as const;
export type Metric = (typeof METRICS)[number];

export interface Reading {
  actual: number;
  ideal: number;
  /** The warp instructions that it was counted over. */
  events: number;
}

export function read(metric: Metric, counters: Counters | null): Reading {
  const count = (name: string) => counters?.[name] ?? 0;
  switch (metric) {
    case "global":
      return { actual: count("global_lines"), ideal: count("global_lines_ideal"), events: count("global_accesses") };
    case "shared":
      return { actual: count("ubuf_passes"), ideal: count("ubuf_accesses"), events: count("ubuf_accesses") };
    case "divergence":
      return { actual: count("divergent_branches"), ideal: 0, events: count("branches") };
  }
}

/** A hybrid kernel often has no threads, and so none of these. */
export const metricsOf = ({ hybrid, counters }: Launch) =>
  METRICS.filter(
    (metric) => !hybrid || (read(metric, counters).events > 0 && (metric !== "divergence" || counters?.vf_calls)),
  );

export const costOf = ({ counters }: { counters: Counters | null }) => counters?.[COST] ?? 0;

/** The lines of a launch in source order, each with its share of their cost. */
export function linesOf({ lines }: Launch): (LineProfile & { share: number })[] {
  const total = sum((lines ?? []).map(costOf)) || 1;
  return (lines ?? [])
    .map((line) => ({ ...line, share: costOf(line) / total }))
    .sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
}

/** The launch of an earlier report to compare with: the same kernel's, counted in order. */
export function counterpart(now: Report, index: number, earlier: Report): Launch | undefined {
  const ofKernel = ({ kernel }: Launch) => kernel === now.launches[index]?.kernel;
  const nth = now.launches.slice(0, index).filter(ofKernel).length;
  return earlier.launches.filter(ofKernel)[nth];
}

type Files = Record<string, string>;

/** Gives a line's counters in an earlier launch, if the line is unchanged since. */
export function earlierLines(earlier: Launch | undefined, then: Files = {}, now: Files = {}) {
  const mappers = new Map(Object.entries(then).map(([name, source]) => [name, lineMapper(source, now[name] ?? "")]));
  const found = new Map(
    earlier?.lines?.map(({ file, line, counters }) => [`${file}:${mappers.get(file)?.(line)}`, counters]),
  );
  return ({ file, line }: LineProfile) => found.get(`${file}:${line}`);
}
