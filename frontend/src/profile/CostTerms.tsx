import type { Launch } from "../api/types";
import { formatCount, formatPercent } from "../lib/format";
import { messages } from "../state/preferences";
import { costOf } from "./metrics";
import { wasCount } from "./Total";

const labels = messages<Record<string, string>>({
  launch: ["starting the launch", "启动核函数"],
  blocks: ["starting its blocks", "启动各线程块"],
  l2_waits: ["waiting for loads from L2", "等待来自 L2 的读取"],
  l2_lines: ["moving lines through L2", "经 L2 搬运缓存行"],
  global_lines: ["touching lines of global memory", "访问全局内存的缓存行"],
  ubuf_passes: ["passes over shared memory", "共享内存的访问轮次"],
  local_accesses: ["accesses to the stack", "访问栈"],
  instructions: ["issuing instructions", "发射指令"],
  divisions: ["integer divisions", "整数除法"],
  barriers: ["waiting at barriers", "在屏障处等待"],
  ubuf_atomic_passes: ["atomics in shared memory", "共享内存中的原子操作"],
  atomic_queue: ["the queue of global atomics", "全局原子操作排队"],
});

const text = messages({
  largest: [(parts: string[]) => `Of the cost: ${parts.join(", ")}`, (parts) => `开销构成：${parts.join("，")}`],
  term: ["Term", "项目"],
  points: ["Points", "点数"],
  share: ["Share", "占比"],
  work: [
    "The work is that of the busiest of the chip's 64 cores. The lines' shares below leave out the start.",
    "各项工作量取自芯片 64 个核中最忙的一个。下方各行的占比不含启动开销。",
  ],
  copies: ["The estimate leaves out copies.", "估计开销不包含搬运。"],
});

const NAMED_AT_ONCE = 2;

/** The parts of a launch's estimated cost, largest first, against the previous profile's. */
export function CostTerms({ launch, earlier }: { launch: Launch; earlier?: Launch }) {
  const [now, before] = [launch.cost_terms, earlier?.cost_terms];
  if (!now) return null;
  const terms = Object.keys({ ...before, ...now })
    .map((name) => {
      const points = now[name] ?? 0;
      const was = before ? (before[name] ?? 0) : points;
      return { name, label: labels[name] ?? name, points, was, share: points / costOf(launch) };
    })
    .sort((a, b) => b.points - a.points);
  const largest = terms.slice(0, NAMED_AT_ONCE).map(({ share, label }) => `${formatPercent(share)} ${label}`);
  return (
    <details id="cost-terms">
      <summary>{text.largest(largest)}</summary>
      <table class="line-table">
        <thead>
          <tr>
            <th>{text.term}</th>
            <th>{text.points}</th>
            <th>{text.share}</th>
          </tr>
        </thead>
        <tbody>
          {terms.map(({ name, label, points, was, share }) => (
            <tr key={name}>
              <th scope="row">{label}</th>
              <td>
                {formatCount(points)}
                {was !== points && <small class={points < was ? "good" : "bad"}>{wasCount(was)}</small>}
              </td>
              <td class="share" style={{ "--share": share }}>
                {formatPercent(share)}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <p class="muted">
        {text.work} {launch.hybrid && text.copies}
      </p>
    </details>
  );
}
