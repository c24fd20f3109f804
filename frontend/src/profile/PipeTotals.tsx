import type { Counters } from "../api/types";
import { formatBytes, formatCount, formatPercent } from "../lib/format";
import { messages } from "../state/preferences";
import { Total } from "./Total";

const text = messages({
  copies: ["Copies", "搬运"],
  copiesMean: [
    "The calls that copy to or from global memory, or fill it.",
    "向全局内存搬入、搬出或填充全局内存的调用次数。",
  ],
  moved: [(into: string, out: string) => `${into} in, ${out} out`, (into, out) => `搬入 ${into}，搬出 ${out}`],
  each: [(size: string) => `${size} each`, (size) => `每次 ${size}`],
  small: [(count: string) => `${count} small`, (count) => `${count} 次过小`],
  serial: [(count: string) => `${count} not overlapped`, (count) => `${count} 次未与计算重叠`],
  lanes: ["Idle vector lanes", "空闲向量通道"],
  lanesMean: [
    "The lanes of vector and register operations that a count or a mask leaves out.",
    "向量运算和寄存器运算中被长度或掩码排除的通道数。",
  ],
  ofLanes: [
    (all: string, used: string) => `${used} of ${all} are in use`,
    (all, used) => `共 ${all} 个，利用率 ${used}`,
  ],
  peak: ["Unified Buffer", "统一缓冲区"],
  peakMeans: ["The most of it that one core has.", "单个核占用的最大量。"],
  atMost: ["at most", "峰值"],
  functions: ["Vector functions", "向量函数"],
  functionsMean: ["Calls of your own SIMT and SIMD functions.", "自定义 SIMT 与 SIMD 函数的调用次数。"],
  barriers: ["PIPE_ALL barriers", "PIPE_ALL 屏障"],
  barriersMean: ["Your own barriers of all pipes.", "自己写的、针对所有流水线的屏障。"],
});

/** A share that is not whole never rounds to 100%. */
export const lanesInUse = ({ vector_lanes: all = 0, vector_lanes_idle: idle = 0 }: Counters) =>
  formatPercent(Math.floor((100 * (all - idle)) / all) / 100);

function copyNotes(counters: Counters): string[] {
  const { copy_in_bytes = 0, copy_out_bytes = 0, smallest_copy_bytes = 0, largest_copy_bytes = 0 } = counters;
  const { small_copies, serial_copies } = counters;
  return [
    text.moved(formatBytes(copy_in_bytes), formatBytes(copy_out_bytes)),
    text.each([...new Set([smallest_copy_bytes, largest_copy_bytes])].map(formatBytes).join("–")),
    ...(small_copies ? [text.small(formatCount(small_copies))] : []),
    ...(serial_copies ? [text.serial(formatCount(serial_copies))] : []),
  ];
}

/** What a hybrid launch, or one of its lines, asks of the pipes. What neither profile has is left out. */
export function PipeTotals({ counters, earlier }: { counters: Counters; earlier?: Counters }) {
  const has = (name: string) => (counters[name] ?? 0) + (earlier?.[name] ?? 0) > 0;
  const counted = (name: string) => ({ name, value: counters[name] ?? 0, before: earlier && (earlier[name] ?? 0) });
  const { copies, vector_lanes: lanes } = counters;
  return (
    <>
      {has("copies") && (
        <Total {...counted("copies")} label={text.copies} meaning={text.copiesMean} neutral>
          {copies ? copyNotes(counters) : []}
        </Total>
      )}
      {has("vector_lanes") && (
        <Total {...counted("vector_lanes_idle")} label={text.lanes} meaning={text.lanesMean}>
          {lanes ? [text.ofLanes(formatCount(lanes), lanesInUse(counters))] : []}
        </Total>
      )}
      {has("ub_peak_bytes") && (
        <Total
          {...counted("ub_peak_bytes")}
          label={text.peak}
          meaning={text.peakMeans}
          note={text.atMost}
          format={formatBytes}
          neutral
        />
      )}
      {has("vf_calls") && (
        <Total {...counted("vf_calls")} label={text.functions} meaning={text.functionsMean} neutral />
      )}
      {has("pipe_all_barriers") && (
        <Total {...counted("pipe_all_barriers")} label={text.barriers} meaning={text.barriersMean} />
      )}
    </>
  );
}
