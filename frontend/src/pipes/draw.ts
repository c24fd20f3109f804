// Each row has its work as bars, and below them a rail with its flags, waits and barriers.
import type { Interval } from "../timeline/tracks";
import type { Surface } from "../ui/canvas";
import type { Blame } from "./blame";
import { type BlockCalls, type Call, comesOf, holdsBack, isWork, PIPES } from "./calls";

export const ROW_HEIGHT = 44;
const BAR_TOP = 5;
const BAR_HEIGHT = 22;
const RAIL = 35;
/** The share of a row that belongs to its bars. */
export const BARS_SHARE = (BAR_TOP + BAR_HEIGHT + 1) / ROW_HEIGHT;
/** If a piece of work is narrower than this, only the arrows and flags of the chosen call can be told apart. */
const LEAST_DETAILED_PIXELS = 10;

export interface Scene {
  block: BlockCalls;
  view: Interval;
  blames: Blame[];
  labelsOf(call: Call): string[];
  selected?: Call;
  hovered?: Call;
}

const topOf = ({ pipe }: Pick<Call, "pipe">) => PIPES.indexOf(pipe) * ROW_HEIGHT;

export function drawPipes({ context, width, colour }: Surface, scene: Scene): void {
  const { block, view, blames, selected, hovered } = scene;
  const xOf = (time: number) => ((time - view[0]) / (view[1] - view[0])) * width;
  const middleOf = (call: Call) => xOf(call.stuck ? call.end : (call.start + call.end) / 2);
  const [ink, faint, accent, bad] = [colour("text"), colour("muted"), colour("accent"), colour("bad")];
  const detailed = xOf(1) - xOf(0) >= LEAST_DETAILED_PIXELS;
  const inSight = block.calls.filter(({ ready, end }) => end >= view[0] && ready <= view[1]);
  const related = block.handovers.filter((one) => holdsBack(one, selected) || comesOf(one, selected));
  const stressed = new Set([selected, hovered, ...related.flatMap(({ release, wait }) => [release, wait])]);

  function stroke(style: string, lineWidth: number, trace: () => void, dashes: number[] = []): void {
    Object.assign(context, { strokeStyle: style, lineWidth }).setLineDash(dashes);
    context.beginPath();
    trace();
    context.stroke();
  }
  const line = (x: number, y: number, toX: number, toY: number) => {
    context.moveTo(x, y);
    context.lineTo(toX, toY);
  };
  function barOf(call: Call): [x: number, y: number, width: number, height: number] {
    const left = Math.max(xOf(call.start), -2);
    return [left, topOf(call) + BAR_TOP, Math.max(Math.min(xOf(call.end), width + 3) - left - 1, 1), BAR_HEIGHT];
  }

  function drawWork(call: Call, fill: string): void {
    const [x, y, across] = barOf(call);
    context.fillStyle = fill;
    context.fillRect(x, y, across, BAR_HEIGHT);
    context.fillStyle = ink;
    const label = across > 12 && scene.labelsOf(call).find((each) => context.measureText(each).width < across - 5);
    if (label) context.fillText(label, x + 3, y + BAR_HEIGHT / 2);
  }

  function drawSync(call: Call): void {
    const [x, y] = [middleOf(call), topOf(call) + RAIL];
    const style = call.stuck ? bad : stressed.has(call) ? accent : faint;
    if (call.ready < call.start || call.stuck) {
      stroke(style, 1.5, () => line(Math.max(xOf(call.ready), 0), y, Math.min(x, width), y), [2, 2]);
    }
    if (call.kind === "set-flag" || call.kind === "unlock") {
      stroke(style, 4, () => context.arc(x, y, 1.5, 0, 2 * Math.PI));
    } else if (call.kind === "wait-flag" || call.kind === "lock") {
      stroke(style, 1.5, () => context.arc(x, y, 3, 0, 2 * Math.PI));
    } else {
      stroke(style, 2.5, () => line(x, y - 5, x, y + 5));
    }
  }

  function drawArrow(from: Call, to: Call, style: string, lineWidth: number): void {
    const [x, y, toX, toY] = [middleOf(from), topOf(from) + RAIL, middleOf(to), topOf(to) + RAIL];
    if (toX < 0 || x > width) return;
    const angle = Math.atan2(toY - y, toX - x);
    const back = (distance: number, turn: number) =>
      [toX - distance * Math.cos(angle + turn), toY - distance * Math.sin(angle + turn)] as const;
    stroke(style, lineWidth, () => {
      line(x, y, ...back(4, 0));
      for (const turn of [-0.3, 0.3]) line(...back(10, turn), ...back(4, 0));
    });
  }

  function ring(call: Call, style: string, gap: number): void {
    const [x, y, across, down] = barOf(call);
    stroke(style, 2, () =>
      isWork(call)
        ? context.rect(x - gap, y - gap, across + 2 * gap, down + 2 * gap)
        : context.arc(middleOf(call), topOf(call) + RAIL, 5.5 + gap, 0, 2 * Math.PI),
    );
  }

  for (const [row, pipe] of PIPES.entries()) {
    context.fillStyle = colour("line");
    if (row > 0) context.fillRect(0, row * ROW_HEIGHT, width, 1);
    const fill = colour(`pipe-${pipe}`);
    for (const call of inSight) if (call.pipe === pipe && isWork(call)) drawWork(call, fill);
  }
  const plain = colour("line-strong");
  for (const { release, wait } of detailed ? block.handovers : []) drawArrow(release, wait, plain, 1);
  for (const call of inSight) if (!isWork(call) && (detailed || call.stuck || stressed.has(call))) drawSync(call);
  for (const { release, wait } of related) drawArrow(release, wait, accent, 1.5);
  for (const { finding, sides } of blames) {
    const style = finding.severity === "error" ? bad : colour("warn");
    for (const { call, time } of sides) {
      if (call) ring(call, style, 2);
      else if (time !== undefined) stroke(style, 2, () => context.rect(xOf(time) - 3, BAR_TOP, 6, BAR_HEIGHT));
    }
  }
  for (const call of [selected, hovered]) if (call) ring(call, ink, 0);
}
