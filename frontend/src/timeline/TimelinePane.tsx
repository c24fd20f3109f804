import { useState } from "preact/hooks";
import { api } from "../api/client";
import { indexAt } from "../lib/dim3";
import { download } from "../lib/files";
import { formatBytes, formatCount, formatDuration, maxBy, plural } from "../lib/format";
import { showBlock } from "../replay/navigation";
import { notifyError } from "../state/notice";
import { messages } from "../state/preferences";
import { report, run, running } from "../state/run";
import { pane, reveal } from "../state/view";
import { useCanvas } from "../ui/canvas";
import { Button, Empty } from "../ui/controls";
import { AXIS_HEIGHT, drawTimeline, TRACK_HEIGHT } from "./draw";
import { TaskList, trackNames } from "./TaskList";
import { type Bar, extentOf, type Interval, moved, type Track, tracksOf } from "./tracks";

const text = messages({
  invitation: [
    "As a program runs, its host calls, its streams and the blocks on each core appear here.",
    "程序运行时，主机调用、各条流以及每个核上的线程块都会显示在这里。",
  ],
  blocks: [(count: number) => plural(count, "block"), (count) => `${formatCount(count)} 个线程块`],
  zoomIn: ["Zoom in", "放大"],
  zoomOut: ["Zoom out", "缩小"],
  whole: ["Whole run", "整个运行"],
  kernels: ["Blocks", "线程块"],
  trace: ["Download trace", "下载跟踪文件"],
  label: ["Timeline. Plus and minus zoom, and the arrow keys move.", "时间线。按加号、减号缩放，按方向键平移。"],
  hint: [
    "Scroll to zoom and drag to move. Click a block to see its threads.",
    "滚动缩放，拖动平移。点击线程块可查看其线程。",
  ],
  omitted: [
    (count: string) => `${count} calls came too fast to list. The trace has them.`,
    (count) => `有 ${count} 次调用过于密集而未列出，可在跟踪文件中查看。`,
  ],
});

const ZOOM = 0.6;
/** A pointer that moves no further than this has clicked, and one this near a bar is on it. */
const SLACK_PIXELS = 3;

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

export function TimelinePane() {
  const latest = run.value;
  const tracks = latest ? tracksOf(latest.log) : [];
  if (!latest || tracks.length === 0) return <Empty>{text.invitation}</Empty>;
  const saveTrace = () => api.trace(latest.id ?? "").then((trace) => download("trace.json", trace), notifyError);
  return (
    <Timeline
      key={latest.id}
      tracks={tracks}
      blocksByCore={latest.log.blocksByCore}
      omitted={latest.log.omittedTasks}
      saveTrace={saveTrace}
    />
  );
}

interface Props {
  tracks: Track[];
  blocksByCore: number[];
  omitted: number;
  saveTrace(): unknown;
}

function Timeline({ tracks, blocksByCore, omitted, saveTrace }: Props) {
  const [zoomed, setZoomed] = useState<Interval | undefined>(undefined);
  const [hovered, setHovered] = useState<Bar | undefined>(undefined);
  const [grip, setGrip] = useState<{ x: number; view: Interval } | undefined>(undefined);
  const whole = extentOf(tracks.flatMap(({ bars }) => bars));
  const blockBars = tracks.flatMap(({ kind, bars }) => (kind === "core" ? bars : []));
  const view = zoomed ?? whole;
  const canvas = useCanvas((surface) => drawTimeline(surface, tracks, view, hovered));
  const width = () => canvas.current?.clientWidth ?? 1;
  const move = (scale: number, shift = 0, around = 0.5) => setZoomed(moved(view, whole, scale, around, shift));

  const barAt = ({ offsetX, offsetY }: PointerEvent) => {
    const perPixel = (view[1] - view[0]) / width();
    const time = view[0] + offsetX * perPixel;
    const distance = ({ start, end }: Bar) => Math.max(start - time, time - end, 0);
    const bars = tracks[Math.floor((offsetY - AXIS_HEIGHT) / TRACK_HEIGHT)]?.bars ?? [];
    return maxBy(
      bars.filter((bar) => distance(bar) <= SLACK_PIXELS * perPixel),
      (bar) => -distance(bar),
    );
  };
  const press = (event: PointerEvent) => {
    canvas.current?.setPointerCapture(event.pointerId);
    setGrip({ x: event.offsetX, view });
  };
  const point = (event: PointerEvent) => {
    if (grip) setZoomed(moved(grip.view, whole, 1, 0, (grip.x - event.offsetX) / width()));
    else setHovered(barAt(event));
  };
  const release = (event: PointerEvent) => {
    const bar = grip && Math.abs(grip.x - event.offsetX) <= SLACK_PIXELS ? barAt(event) : undefined;
    setGrip(undefined);
    if (bar) openBar(bar);
  };
  const wheel = (event: WheelEvent) => {
    event.preventDefault();
    move(Math.exp(event.deltaY / 400), event.deltaX / width(), event.offsetX / width());
  };
  const key = (event: KeyboardEvent) => {
    const moves: Record<string, [number, number]> = {
      "+": [ZOOM, 0],
      "=": [ZOOM, 0],
      "-": [1 / ZOOM, 0],
      ArrowLeft: [1, -0.2],
      ArrowRight: [1, 0.2],
    };
    const found = moves[event.key];
    if (found && !event.ctrlKey && !event.metaKey) move(...found);
  };

  return (
    <div class="pane">
      <div class="row">
        <Button id="zoom-in" look="icon" icon="add" label={text.zoomIn} onClick={() => move(ZOOM)} />
        <Button id="zoom-out" look="icon" icon="minus" label={text.zoomOut} onClick={() => move(1 / ZOOM)} />
        <Button label={text.whole} onClick={() => setZoomed(undefined)} />
        <Button label={text.kernels} disabled={blockBars.length === 0} onClick={() => setZoomed(extentOf(blockBars))} />
        <output id="timeline-length" class="muted grow">
          {formatDuration(view[1] - view[0])}
        </output>
        <Button id="trace" icon="download" label={text.trace} disabled={running.value} onClick={saveTrace} />
      </div>
      <div class="timeline" style={{ "--axis": `${AXIS_HEIGHT}px`, "--track": `${TRACK_HEIGHT}px` }}>
        <ul>
          {tracks.map(({ kind, number }) => (
            <li key={kind + number} class={kind}>
              {trackNames[kind](number)}{" "}
              {kind === "core" && <small class="muted">{text.blocks(blocksByCore[number] ?? 0)}</small>}
            </li>
          ))}
        </ul>
        <canvas
          ref={canvas}
          tabIndex={0}
          aria-label={text.label}
          style={{ height: `${AXIS_HEIGHT + tracks.length * TRACK_HEIGHT}px` }}
          onPointerDown={press}
          onPointerMove={point}
          onPointerUp={release}
          onPointerCancel={() => setGrip(undefined)}
          onPointerLeave={() => setHovered(undefined)}
          onWheel={wheel}
          onKeyDown={key}
        />
      </div>
      <p class={hovered ? "timeline-note" : "timeline-note muted"}>{hovered ? describe(hovered) : text.hint}</p>
      <TaskList tracks={tracks} zoomTo={(bar) => setZoomed(extentOf([bar]))} />
      {omitted > 0 && <p class="muted">{text.omitted(formatCount(omitted))}</p>}
    </div>
  );
}
