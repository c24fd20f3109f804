import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { maxBy } from "../lib/format";
import { messages } from "../state/preferences";
import { type Surface, useCanvas } from "../ui/canvas";
import { Button } from "../ui/controls";
import { type Interval, moved } from "./tracks";

const text = messages({
  zoomIn: ["Zoom in", "放大"],
  zoomOut: ["Zoom out", "缩小"],
  keys: ["Plus and minus zoom, and the arrow keys move.", "按加号、减号缩放，按方向键平移。"],
});

const ZOOM = 0.6;
/** A pointer that moves no further than this has clicked, and one this near an item is on it. */
const SLACK_PIXELS = 4;

interface Props<Item> {
  label: string;
  /** The headings of the rows, which begin below an axis. */
  rows: ComponentChildren[];
  axisHeight: number;
  rowHeight: number;
  whole: Interval;
  view: Interval;
  zoomed: Signal<Interval | undefined>;
  /** The items at a depth, counted in rows. */
  itemsAt(depth: number): Item[];
  draw(surface: Surface, hovered?: Item): void;
  describe(hovered: Item): string;
  hint: string;
  onClick(item: Item): unknown;
  /** Stands beside the buttons that zoom. */
  children: ComponentChildren;
}

/** Rows of items in time, which the wheel, a drag and the keys zoom and move. */
export function Zoomable<Item extends { start: number; end: number }>(props: Props<Item>) {
  const { rows, axisHeight, rowHeight, whole, view, zoomed } = props;
  const [hovered, setHovered] = useState<Item | undefined>(undefined);
  const [grip, setGrip] = useState<{ x: number; view: Interval } | undefined>(undefined);
  const canvas = useCanvas((surface) => props.draw(surface, hovered));
  const width = () => canvas.current?.clientWidth ?? 1;
  const move = (scale: number, shift = 0, around = 0.5, from = view) => {
    zoomed.value = moved(from, whole, scale, around, shift);
  };

  const itemAt = ({ offsetX, offsetY }: PointerEvent) => {
    const perPixel = (view[1] - view[0]) / width();
    const time = view[0] + offsetX * perPixel;
    const distance = ({ start, end }: Item) => Math.max(start - time, time - end, 0);
    return maxBy(
      props.itemsAt((offsetY - axisHeight) / rowHeight).filter((item) => distance(item) <= SLACK_PIXELS * perPixel),
      (item) => -distance(item),
    );
  };
  const press = (event: PointerEvent) => {
    canvas.current?.setPointerCapture(event.pointerId);
    setGrip({ x: event.offsetX, view });
  };
  const point = (event: PointerEvent) => {
    if (grip) move(1, (grip.x - event.offsetX) / width(), 0, grip.view);
    else setHovered(itemAt(event));
  };
  const release = (event: PointerEvent) => {
    const item = grip && Math.abs(grip.x - event.offsetX) <= SLACK_PIXELS ? itemAt(event) : undefined;
    setGrip(undefined);
    if (item) props.onClick(item);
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
    <section>
      <div class="row">
        <Button id="zoom-in" look="icon" icon="add" label={text.zoomIn} onClick={() => move(ZOOM)} />
        <Button id="zoom-out" look="icon" icon="minus" label={text.zoomOut} onClick={() => move(1 / ZOOM)} />
        {props.children}
      </div>
      <div class="timeline" style={{ "--axis": `${axisHeight}px`, "--track": `${rowHeight}px` }}>
        <ul>{rows}</ul>
        <canvas
          ref={canvas}
          tabIndex={0}
          aria-label={`${props.label} ${text.keys}`}
          style={{ height: `${axisHeight + rows.length * rowHeight}px` }}
          onPointerDown={press}
          onPointerMove={point}
          onPointerUp={release}
          onPointerCancel={() => setGrip(undefined)}
          onPointerLeave={() => setHovered(undefined)}
          onWheel={wheel}
          onKeyDown={key}
        />
      </div>
      {/* The hint keeps its room, so that nothing below jumps as the pointer moves. */}
      <div class="timeline-note">
        <p class={hovered ? "muted covered" : "muted"}>{props.hint}</p>
        {hovered && <p class="hovered">{props.describe(hovered)}</p>}
      </div>
    </section>
  );
}
