import type { Touch } from "../api/types";
import { formatIndex } from "../lib/dim3";
import { nameAt } from "../replay/memory";
import { goTo } from "../replay/navigation";
import { focus, sameBlock, step, studied, thread } from "../replay/state";
import { messages } from "../state/preferences";
import { report } from "../state/run";
import { ranText, reveal } from "../state/view";
import { names, threadName } from "../threads/lanes";
import { Button, placeName } from "../ui/controls";
import { kindName } from "../ui/kinds";
import { Said } from "../ui/Said";
import { doerName, opNames } from "./wording";

const text = messages({
  host: [(call: string) => `the host's ${call}`, (call) => `主机的 ${call}`],
  close: ["Close", "关闭"],
});

/** Names who made an access. The kernel is named only if the run has several launches. */
export function toucherName(touch: Touch): string {
  const { host, launch, block, pipe, work, thread: number, thread_index: index } = touch;
  if (host) return text.host(host);
  const launches = report.value?.launches ?? [];
  const { kernel = "", grid = block, block: extent = [number + 1, 1, 1] as const } = launches[launch] ?? {};
  const who = [
    names.block(formatIndex(block, grid)),
    pipe ? doerName(pipe, work, touch.function) : threadName(number, extent),
  ];
  // The shape of a SIMT function is not at hand, so the index shows the axes in use.
  if (work === "simt" && index) who.push(names.thread(formatIndex(index, [1, index[1] + 1, index[2] + 1])));
  return (launches.length > 1 ? [`#${launch} ${kernel}`, ...who] : who).join(" · ");
}

/** The finding under study and, for a race, its two accesses. */
export function Sides() {
  if (!studied.value) return null;
  const { mark, own, object } = studied.value;
  const element = object && nameAt(object, mark.offset);
  return (
    <section class="callout error" id="studied">
      <header>
        <h3>{kindName(mark.kind)}</h3>
        <span class="grow">
          <Said of={mark} />
        </span>
        <Button
          look="icon"
          icon="close"
          label={text.close}
          onClick={() => {
            studied.value = undefined;
          }}
        />
      </header>
      {mark.other && (
        <div class="sides">
          <Side touch={mark.other} element={element} />
          <Side touch={own} element={element} />
        </div>
      )}
    </section>
  );
}

function Side({ touch, element }: { touch: Touch; element?: string }) {
  const isThread = !touch.pipe || touch.work === "simt";
  const here =
    !touch.host &&
    sameBlock(focus.value, touch) &&
    step.value === touch.step &&
    (!isThread || thread.value === touch.thread);
  return (
    <button
      type="button"
      class={`side ${touch.op}`}
      aria-pressed={here}
      onClick={() => (touch.host ? reveal(touch.called_from ?? touch) : goTo(touch, touch.step, touch.thread))}
    >
      <span>
        <span class="op">{opNames[touch.op]}</span>{" "}
        <code>
          {element}
          {touch.value && ` ${touch.op === "read" ? "→" : "←"} ${touch.value}`}
        </code>
      </span>
      <span>{toucherName(touch)}</span>
      {touch.line && (
        <code class="muted">
          {placeName(touch)} {ranText(touch)}
        </code>
      )}
    </button>
  );
}
