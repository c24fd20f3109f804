import type { Launch } from "../api/types";
import { formatCount, formatPercent } from "../lib/format";
import { messages } from "../state/preferences";
import { costOf, METRICS, type Metric, read } from "./metrics";

export const metricNames = messages<Record<Metric | "cost", string>>({
  cost: ["Estimated cost", "估计开销"],
  global: ["Cache lines", "缓存行"],
  shared: ["Bank passes", "存储体访问轮数"],
  divergence: ["Divergence", "分歧分支"],
});

const meanings = messages<Record<Metric | "cost", string>>({
  cost: ["It ranks variants of a kernel, and is not a time.", "用于比较同一核函数的不同写法，不代表时间。"],
  global: [
    "The 128-byte lines of global memory that each access of a warp touched, summed.",
    "线程束每次访问全局内存所涉及的 128 字节缓存行数之和。",
  ],
  shared: [
    "The turns that accesses to shared memory took. Without conflicts, each takes one.",
    "访问共享内存所用的轮数。没有冲突时每次访问只需一轮。",
  ],
  divergence: ["The branches at which a warp's lanes parted.", "线程束的通道走向不同路径的分支数。"],
});

const text = messages({
  ideal: [(count: string) => `ideal ${count}`, (count) => `理想 ${count}`],
  branches: [(count: string) => `of ${count}`, (count) => `共 ${count} 个`],
  unit: ["points", "点"],
  same: ["as before", "与上次相同"],
  was: [(count: string) => `was ${count}`, (count) => `上次 ${count}`],
});

export const wasCount = (count: number) => text.was(formatCount(count));

/** A launch's counts against the ideal, and against the previous profile's. */
export function Totals({ launch, earlier }: { launch: Launch; earlier?: Launch }) {
  return (
    <dl class="totals">
      <Total name="cost" value={costOf(launch)} before={earlier && costOf(earlier)} note={text.unit} />
      {METRICS.map((metric) => {
        const { actual, ideal, events } = read(metric, launch.counters);
        const note = metric === "divergence" ? text.branches(formatCount(events)) : text.ideal(formatCount(ideal));
        return (
          <Total
            key={metric}
            name={metric}
            value={actual}
            before={earlier && read(metric, earlier.counters).actual}
            note={note}
          />
        );
      })}
    </dl>
  );
}

function Total({ name, value, before, note }: { name: Metric | "cost"; value: number; before?: number; note: string }) {
  return (
    <div id={`total-${name}`} title={meanings[name]}>
      <dt>{metricNames[name]}</dt>
      <dd>
        <b>{formatCount(value)}</b> <span class="muted">{note}</span>
      </dd>
      {before === value && <dd class="muted">{text.same}</dd>}
      {before !== undefined && before !== value && (
        <dd class={value < before ? "change good" : "change bad"}>
          {value < before ? "▼" : "▲"} {before > 0 && `${formatPercent(Math.abs(value / before - 1))}, `}
          {wasCount(before)}
        </dd>
      )}
    </div>
  );
}
