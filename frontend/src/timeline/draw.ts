import { formatDuration } from "../lib/format";
import type { Surface } from "../ui/canvas";
import { type Bar, type Interval, type Track, ticksOf } from "./tracks";

export const AXIS_HEIGHT = 22;
export const TRACK_HEIGHT = 34;
const BAR_INSET = 5;
const SERIES = 4;

function labelOf({ name, blocks }: Bar): string {
  if (!blocks) return name;
  return blocks.count === 1 ? `${blocks.first}` : `${blocks.first}–${blocks.last}`;
}

export function drawTimeline(surface: Surface, tracks: Track[], view: Interval, highlighted?: Bar): void {
  const { context, width, height, colour } = surface;
  const xOf = (time: number) => ((time - view[0]) / (view[1] - view[0])) * width;
  for (const tick of ticksOf(view, Math.max(width / 100, 2))) {
    context.fillStyle = colour("line");
    context.fillRect(xOf(tick), 4, 1, height);
    context.fillStyle = colour("muted");
    const label = formatDuration(tick, 12);
    if (tick >= 0 && xOf(tick) + 4 + context.measureText(label).width < width)
      context.fillText(label, xOf(tick) + 4, AXIS_HEIGHT / 2);
  }
  const fills = Array.from({ length: SERIES }, (_, n) => colour(`series-${n}`));
  const [plain, ink] = [colour("line-strong"), colour("text")];
  for (const [row, { bars }] of tracks.entries()) {
    const [top, barHeight] = [AXIS_HEIGHT + row * TRACK_HEIGHT + BAR_INSET, TRACK_HEIGHT - 2 * BAR_INSET];
    let lastPixel = -1;
    for (const bar of bars) {
      if (bar.end < view[0] || bar.start > view[1]) continue;
      const left = Math.max(xOf(bar.start), 0);
      const length = Math.min(xOf(bar.end), width) - left;
      // Of the bars within one pixel, one is enough.
      if (length < 1 && Math.floor(left) === lastPixel && bar !== highlighted) continue;
      lastPixel = Math.floor(left);
      context.fillStyle = bar.launch === undefined ? plain : (fills[bar.launch % SERIES] ?? plain);
      context.fillRect(left, top, Math.max(length - 1, 1.5), barHeight);
      context.fillStyle = context.strokeStyle = ink;
      if (bar === highlighted) context.strokeRect(left, top, Math.max(length - 1, 1.5), barHeight);
      if (length > 12 && context.measureText(labelOf(bar)).width < length - 6)
        context.fillText(labelOf(bar), left + 3, top + barHeight / 2);
    }
  }
}
