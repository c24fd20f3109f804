import { useSignal } from "@preact/signals";
import type { ComponentChild } from "preact";
import { clamp } from "../lib/format";
import { messages } from "../state/preferences";
import { load, save } from "../state/storage";

const text = messages({ resize: ["Resize", "调整大小"] });

const [LEAST, MOST, KEY_STEP] = [20, 85, 3];

interface Props {
  direction: "columns" | "rows";
  /** The first part's share at the start. */
  percent: number;
  children: [ComponentChild, ComponentChild];
}

/** Two parts with a divider that the mouse or the arrow keys move. The browser remembers where it was left. */
export function Split({ direction, percent, children: [first, second] }: Props) {
  const key = `split.${direction}`;
  const share = useSignal(clamp(Number(load(key)) || percent, LEAST, MOST));
  const moveTo = (value: number) => {
    share.value = clamp(value, LEAST, MOST);
    save(key, share.value);
  };
  const drag = ({ currentTarget, pointerId, clientX, clientY }: PointerEvent) => {
    const divider = currentTarget as HTMLElement;
    const box = divider.parentElement?.getBoundingClientRect();
    if (!box || !divider.hasPointerCapture(pointerId)) return;
    moveTo(100 * (direction === "columns" ? (clientX - box.left) / box.width : (clientY - box.top) / box.height));
  };
  const press = ({ key: pressed }: KeyboardEvent) => {
    if (/^Arrow/.test(pressed)) moveTo(share.value + (/Left|Up/.test(pressed) ? -KEY_STEP : KEY_STEP));
  };
  return (
    <div class={`split ${direction}`} style={{ "--first": `${share.value}%` }}>
      {first}
      <hr
        class="divider"
        tabIndex={0}
        aria-label={text.resize}
        aria-orientation={direction === "columns" ? "vertical" : "horizontal"}
        aria-valuenow={Math.round(share.value)}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={drag}
        onKeyDown={press}
      />
      {second}
    </div>
  );
}
