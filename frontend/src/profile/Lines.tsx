import type { ComponentChildren } from "preact";
import type { Counters, Launch, LineProfile } from "../api/types";
import { classes, formatBytes, formatCount, formatPercent } from "../lib/format";
import { messages } from "../state/preferences";
import { currentLine, ranText, reveal } from "../state/view";
import { type Metric, metricsOf, read } from "./metrics";
import { lanesInUse } from "./PipeTotals";
import { wasCount } from "./Total";
import { metricNames } from "./Totals";

const text = messages({
  line: ["Line", "行"],
  cost: ["Cost", "开销"],
  copies: ["Copies", "搬运"],
  lanes: ["Lanes in use", "通道利用率"],
  key: [
    "Cost is a share of what all lines cost. Cache lines and passes are actual / ideal; divergence is parted / all branches.",
    "开销为占所有行总开销的比例。缓存行与访问轮数为“实际 / 理想”，分歧为“分歧分支 / 全部分支”。",
  ],
});

interface Column {
  name: string;
  label: string;
  /** Gives nothing for a line that has no such work. */
  show(counters: Counters, before?: Counters): { content: ComponentChildren; poor: boolean } | undefined;
}

const ratioColumn = (metric: Metric): Column => ({
  name: metric,
  label: metricNames[metric],
  show(counters, before) {
    const { actual, ideal, events } = read(metric, counters);
    const was = before ? read(metric, before).actual : actual;
    if (events === 0 && was === actual) return undefined;
    const content = (
      <>
        {events > 0 && `${formatCount(actual)} / ${formatCount(metric === "divergence" ? events : ideal)}`}
        {was !== actual && <small class={actual < was ? "good" : "bad"}>{wasCount(was)}</small>}
      </>
    );
    return { content, poor: actual > ideal };
  },
});

function copiesOf({ copies, smallest_copy_bytes = 0, largest_copy_bytes = 0 }: Counters) {
  const size = (smallest_copy_bytes < largest_copy_bytes ? "≤ " : "") + formatBytes(largest_copy_bytes);
  return copies ? { content: `${formatCount(copies)} × ${size}`, poor: false } : undefined;
}

const lanesOf = (counters: Counters) =>
  counters.vector_lanes ? { content: lanesInUse(counters), poor: false } : undefined;

function columnsOf(launch: Launch): Column[] {
  const ofPipes: Column[] = [
    { name: "copies", label: text.copies, show: copiesOf },
    { name: "vector-lanes", label: text.lanes, show: lanesOf },
  ];
  return [...ofPipes.filter(({ show }) => show(launch.counters ?? {})), ...metricsOf(launch).map(ratioColumn)];
}

interface Props {
  launch: Launch;
  lines: (LineProfile & { share: number })[];
  selected?: LineProfile;
  before(line: LineProfile): Counters | undefined;
}

/** Each line's share of the cost, and its counts. In a narrow pane the counts go below the line, each with its label. */
export function Lines({ launch, lines, selected, before }: Props) {
  const columns = columnsOf(launch);
  return (
    <section class="profile-lines">
      <table class="line-table" id="profile-lines">
        <thead>
          <tr>
            <th>{text.line}</th>
            <th>{text.cost}</th>
            {columns.map(({ name, label }) => (
              <th key={name}>{label}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {lines.map((line) => (
            <tr
              key={`${line.file}:${line.line}`}
              data-line={line.line}
              class={line === selected ? "selected" : undefined}
              onClick={() => reveal(line)}
            >
              <th scope="row">
                <button type="button" title={`${line.file}:${line.line}`} aria-pressed={line === selected}>
                  <span class="muted">{currentLine(line) ?? line.line}</span> {ranText(line)}
                </button>
              </th>
              <td class="share" style={{ "--share": line.share }}>
                {formatPercent(line.share)}
              </td>
              {columns.map(({ name, label, show }) => {
                const cell = show(line.counters, before(line));
                return (
                  <td key={name} class={classes(name, cell?.poor && "poor")}>
                    {cell && <span class="cell-label">{label} </span>}
                    {cell?.content}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
      {metricsOf(launch).length > 0 && <p class="muted">{text.key}</p>}
    </section>
  );
}
