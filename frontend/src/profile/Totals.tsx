import type { Launch } from "../api/types";
import { Outdated } from "../console/Verdict";
import { formatCount } from "../lib/format";
import { messages } from "../state/preferences";
import { report } from "../state/run";
import { costOf, type Metric, metricsOf, read } from "./metrics";
import { PipeTotals } from "./PipeTotals";
import { Total } from "./Total";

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
  unfinished: [
    "This run did not end well, so its counts say nothing of its cost. It is compared with no other profile.",
    "这次运行没有正常结束，其计数不能说明开销，也不会与其他分析结果对比。",
  ],
  unit: ["points", "点"],
});

/** A launch's counts against the ideal, and against the previous profile's. */
export const Totals = (props: { launch: Launch; earlier?: Launch }) => (
  <>
    <Outdated />
    {report.value?.status !== "ok" && (
      <p class="callout error" id="unfinished-profile">
        {text.unfinished}
      </p>
    )}
    {costOf(props.launch) > 0 && <Counts {...props} />}
  </>
);

function Counts({ launch, earlier }: { launch: Launch; earlier?: Launch }) {
  const named = (name: Metric | "cost") => ({ name, label: metricNames[name], meaning: meanings[name] });
  return (
    <dl class="totals">
      <Total {...named("cost")} value={costOf(launch)} before={earlier && costOf(earlier)} note={text.unit} />
      {launch.hybrid && <PipeTotals counters={launch.counters ?? {}} earlier={earlier?.counters ?? undefined} />}
      {metricsOf(launch).map((metric) => {
        const { actual, ideal, events } = read(metric, launch.counters);
        const note = metric === "divergence" ? text.branches(formatCount(events)) : text.ideal(formatCount(ideal));
        const before = earlier && read(metric, earlier.counters).actual;
        return <Total key={metric} {...named(metric)} value={actual} before={before} note={note} />;
      })}
    </dl>
  );
}
