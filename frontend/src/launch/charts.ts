// Draws a buffer as a plot or a heat map, in time that is linear in its length.
import { formatCount } from "../lib/format";
import type { Surface } from "../ui/canvas";
import { labelOf, levelsOf, type Range, shareOf } from "./axis";
import type { Elements } from "./elements";

/** The least and the greatest finite element from one index up to another. */
export function rangeOf(elements: Elements, from = 0, to = elements.length): Range | undefined {
  let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (let index = from; index < to; index++) {
    const value = elements.number(index);
    if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  return low <= high ? [low, high] : undefined;
}

export function countNotFinite(elements: Elements): number {
  let count = 0;
  for (let index = 0; index < elements.length; index++) if (!Number.isFinite(elements.number(index))) count++;
  return count;
}

const PLOT_MARGIN = { top: 14, bottom: 28, right: 6 };
/** No digit of the canvas's font is wider. */
const DIGIT_WIDTH = 7;

/** The room that the labels of the levels take. */
const leftOf = (range?: Range) =>
  12 + DIGIT_WIDTH * Math.max(0, ...(range ? levelsOf(range).map((level) => labelOf(level, range).length) : []));

/** The index that is plotted at a distance from the canvas's left. */
export const plottedAt = (x: number, width: number, length: number, range?: Range) =>
  Math.round(((x - leftOf(range)) / (width - leftOf(range) - PLOT_MARGIN.right)) * (length - 1));

/** The line breaks at what is not finite: NaN is a red stripe, and an infinity a red mark above or below the plot. */
export function drawPlot({ context, width, height, colour }: Surface, elements: Elements, range?: Range): void {
  const [left, { top, bottom, right }] = [leftOf(range), PLOT_MARGIN];
  const [across, up] = [width - left - right, height - top - bottom];
  const yOf = (value: number) => top + up * (1 - shareOf(value, range ?? [0, 0]));
  context.textAlign = "right";
  for (const value of range ? levelsOf(range) : []) {
    context.fillStyle = colour("line");
    context.fillRect(left, yOf(value), across, 1);
    context.fillStyle = colour("muted");
    context.fillText(labelOf(value, range ?? [0, 0]), left - 6, yOf(value), left - 6);
  }
  context.fillStyle = colour("muted");
  if (elements.length > 1) context.fillText(formatCount(elements.length - 1), left + across, height - 7);
  context.textAlign = "left";
  context.fillText("0", left, height - 7);

  // Where a pixel holds many elements, it shows their extremes, so that no outlier is lost.
  const columns = Math.min(elements.length, Math.floor(across));
  const edge = (column: number) => Math.floor((column * elements.length) / columns);
  const [line, dots, marks, stripes] = [new Path2D(), new Path2D(), new Path2D(), new Path2D()];
  let joined = false;
  for (let column = 0; column < columns; column++) {
    const x = left + (across * column) / Math.max(columns - 1, 1);
    const breaks = new Set<number>();
    for (let index = edge(column); index < edge(column + 1); index++) {
      if (!Number.isFinite(elements.number(index))) breaks.add(elements.number(index));
    }
    for (const value of breaks) {
      if (Number.isNaN(value)) stripes.rect(x - 1, top, 2, up);
      else marks.rect(x - 2, value > 0 ? top - 12 : top + up + 4, 4, 8);
    }
    // A point that no line reaches would not be seen.
    const dot = columns < across / 8 ? 4 : !joined || breaks.size > 0 ? 2 : 0;
    joined &&= breaks.size === 0;
    for (const value of rangeOf(elements, edge(column), edge(column + 1)) ?? []) {
      line[joined ? "lineTo" : "moveTo"](x, yOf(value));
      if (dot) dots.rect(x - dot / 2, yOf(value) - dot / 2, dot, dot);
      joined = true;
    }
    joined &&= breaks.size === 0;
  }
  context.fillStyle = colour("bad");
  context.fill(marks);
  context.globalAlpha = 0.45;
  context.fill(stripes);
  context.globalAlpha = 1;
  context.fillStyle = context.strokeStyle = colour("accent");
  context.lineWidth = 1.5;
  context.lineJoin = "round";
  context.stroke(line);
  context.fill(dots);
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
