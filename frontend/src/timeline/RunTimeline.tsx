import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { indexAt } from "../lib/dim3";
import { formatBytes, formatCount, formatDuration, plural } from "../lib/format";
import { showBlock } from "../replay/navigation";
import type { RunLog } from "../state/log";
import { perRun } from "../state/perRun";
import { messages } from "../state/preferences";
import { report } from "../state/run";
import { pane, reveal } from "../state/view";
import { Button } from "../ui/controls";
import { AXIS_HEIGHT, drawTimeline, TRACK_HEIGHT } from "./draw";
import { TaskList, trackNames } from "./TaskList";
import { type Bar, extentOf, type Interval, type Track } from "./tracks";
import { Zoomable } from "./Zoomable";

const text = messages({
  blocks: [(count: number) => plural(count, "block"), (count) => `${formatCount(count)} 个线程块`],
  whole: ["Whole run", "整个运行"],
  kernels: ["Blocks", "线程块"],
  label: ["Timeline.", "时间线。"],
  hint: [
    "Scroll to zoom and drag to move. Click a block to see its threads.",
    "滚动缩放，拖动平移。点击线程块可查看其线程。",
  ],
  omittedCalls: [
    (count: string) => `${count} calls came too fast to list. The trace has them.`,
    (count) => `有 ${count} 次调用过于密集而未列出，可在跟踪文件中查看。`,
  ],
  omittedLaunches: [
    (count: string) => `The blocks of ${count} launches came too fast to draw, but each core's total counts them.`,
    (count) => `有 ${count} 次启动过于密集，其线程块未绘出，但已计入各核的总数。`,
  ],
  cut: ["The timeline lacks the end of the run.", "时间线缺少这次运行的结尾部分。"],
});

const zoom = perRun(() => signal<Interval | undefined>(undefined));

function describe({ name, blocks, bytes, start, end }: Bar): string {
  const which = blocks && `${text.blocks(blocks.count)} (${blocks.first}${blocks.count > 1 ? `–${blocks.last}` : ""})`;
  return [name, which, bytes && formatBytes(bytes), formatDuration(end - start)].filter(Boolean).join(" · ");
}

function openBar(bar: Bar): void {
  const launch = report.value?.launches[bar.launch ?? -1];
  if (bar.blocks && launch) {
    void showBlock({ launch: bar.launch ?? 0, block: indexAt(bar.blocks.first, launch.grid) });
    pane.value = "threads";
  } else {
    reveal(bar);
  }
}

/** The host, the streams and the cores, in the time of the simulation. */
export function RunTimeline({ tracks, log, extra }: { tracks: Track[]; log: RunLog; extra: ComponentChildren }) {
  const zoomed = zoom();
  const zoomTo = (bars?: Bar[]) => {
    zoomed.value = bars && extentOf(bars);
  };
  const whole = extentOf(tracks.flatMap(({ bars }) => bars));
  const blockBars = tracks.flatMap(({ kind, bars }) => (kind === "core" ? bars : []));
  const view = zoomed.value ?? whole;
  const { blocks = [], omitted_launches: omittedLaunches, final } = log.cores ?? {};
  const isCut = log.report && log.cores && !final;
  return (
    <>
      <Zoomable<Bar>
        label={text.label}
        rows={tracks.map(({ kind, number }) => (
          <li key={kind + number} class={kind}>
            {trackNames[kind](number)}{" "}
            {kind === "core" && <small class="muted">{(isCut ? "≥ " : "") + text.blocks(blocks[number] ?? 0)}</small>}
          </li>
        ))}
        axisHeight={AXIS_HEIGHT}
        rowHeight={TRACK_HEIGHT}
        whole={whole}
        view={view}
        zoomed={zoomed}
        itemsAt={(depth) => tracks[Math.floor(depth)]?.bars ?? []}
        draw={(surface, hovered) => drawTimeline(surface, tracks, view, hovered)}
        describe={describe}
        hint={text.hint}
        onClick={openBar}
      >
        <Button label={text.whole} onClick={() => zoomTo()} />
        <Button label={text.kernels} disabled={blockBars.length === 0} onClick={() => zoomTo(blockBars)} />
        <output id="timeline-length" class="muted">
          {formatDuration(view[1] - view[0])}
        </output>
        {extra}
      </Zoomable>
      <TaskList tracks={tracks} zoomTo={(bar) => zoomTo([bar])} />
      {log.omittedTasks > 0 && <p class="muted">{text.omittedCalls(formatCount(log.omittedTasks))}</p>}
      {omittedLaunches && <p class="muted">{text.omittedLaunches(formatCount(omittedLaunches))}</p>}
      {isCut && <p class="muted">{text.cut}</p>}
    </>
  );
}
