// Draws a buffer as a plot or a heat map, in time that is linear in its length.
import { formatCount, formatNumber } from "../lib/format";
import type { Surface } from "../ui/canvas";
import type { Elements } from "./elements";

export type Range = [low: number, high: number];

/** The least and the greatest finite element from one index up to another. */
export function rangeOf(elements: Elements, from = 0, to = elements.length): Range | undefined {
  let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (let index = from; index < to; index++) {
    const value = elements.number(index);
    if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  return low <= high ? [low, high] : undefined;
}

const shareOf = (value: number, [low, high]: Range) => (high > low ? (value - low) / (high - low) : 0.5);

const PLOT_MARGIN = { left: 56, top: 8, bottom: 22, right: 6 };

/** The index that is plotted at a distance from the canvas's left. */
export const plottedAt = (x: number, width: number, length: number) =>
  Math.round(((x - PLOT_MARGIN.left) / (width - PLOT_MARGIN.left - PLOT_MARGIN.right)) * (length - 1));

export function drawPlot({ context, width, height, colour }: Surface, elements: Elements, range: Range): void {
  const { left, top, bottom, right } = PLOT_MARGIN;
  const [across, up] = [width - left - right, height - top - bottom];
  const yOf = (value: number) => top + up * (1 - shareOf(value, range));
  context.textAlign = "right";
  for (const value of new Set([range[0], (range[0] + range[1]) / 2, range[1]])) {
    context.fillStyle = colour("line");
    context.fillRect(left, yOf(value), across, 1);
    context.fillStyle = colour("muted");
    context.fillText(formatNumber(value, 4), left - 6, yOf(value));
  }
  context.fillText(formatCount(elements.length - 1), left + across, height - 8);
  context.textAlign = "left";
  context.fillText("0", left, height - 8);

  // Where a pixel holds many elements, it shows their extremes, so that no outlier is lost.
  const columns = Math.min(elements.length, Math.floor(across));
  const edge = (column: number) => Math.floor((column * elements.length) / columns);
  context.fillStyle = context.strokeStyle = colour("accent");
  context.lineWidth = 1.5;
  context.lineJoin = "round";
  context.beginPath();
  for (let column = 0; column < columns; column++) {
    const x = left + (across * column) / Math.max(columns - 1, 1);
    for (const value of rangeOf(elements, edge(column), edge(column + 1)) ?? []) {
      context.lineTo(x, yOf(value));
      if (columns < across / 8) context.fillRect(x - 2, yOf(value) - 2, 4, 4);
    }
  }
  context.stroke();
}

/** From dark to light, so that it reads without colour too. */
export const HEAT_COLOURS = [
  [38, 24, 84],
  [45, 98, 150],
  [48, 168, 140],
  [250, 232, 90],
];
const NOT_FINITE = [230, 60, 90];

function heatColour(share: number): number[] {
  const place = share * (HEAT_COLOURS.length - 1);
  const [below = [], above = []] = [HEAT_COLOURS[Math.floor(place)], HEAT_COLOURS[Math.ceil(place)]];
  return below.map((channel, n) => channel + (place % 1) * ((above[n] ?? 0) - channel));
}

/** The rectangle of a heat map within its canvas: square cells where they fit, and never a sliver. */
export function heatMapSize(width: number, height: number, columns: number, rows: number): [number, number] {
  const cell = Math.min(width / columns, height / rows);
  return [Math.max(cell * columns, 24), Math.max(cell * rows, 24)];
}

export function drawHeatMap(
  { context, width, height }: Surface,
  elements: Elements,
  range: Range,
  columns: number,
): void {
  const rows = Math.ceil(elements.length / columns);
  const [across = 1, down = 1] = heatMapSize(width, height, columns, rows).map((side) =>
    Math.floor(side * devicePixelRatio),
  );
  const image = context.createImageData(across, down);
  for (let pixel = 0; pixel < across * down; pixel++) {
    const index =
      Math.floor((Math.floor(pixel / across) * rows) / down) * columns +
      Math.floor(((pixel % across) * columns) / across);
    if (index >= elements.length) continue;
    const value = elements.number(index);
    image.data.set(Number.isFinite(value) ? heatColour(shareOf(value, range)) : NOT_FINITE, 4 * pixel);
    image.data[4 * pixel + 3] = 255;
  }
  context.putImageData(image, 0, 0);
}
