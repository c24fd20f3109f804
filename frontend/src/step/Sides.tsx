import type { Touch } from "../api/types";
import { formatIndex, indexAt } from "../lib/dim3";
import { nameAt } from "../replay/memory";
import { goTo } from "../replay/navigation";
import { focus, sameBlock, step, studied, thread } from "../replay/state";
import { messages } from "../state/preferences";
import { report } from "../state/run";
import { ranText, reveal } from "../state/view";
import { names } from "../threads/lanes";
import { Button, placeName } from "../ui/controls";
import { kindName } from "../ui/kinds";
import { opNames } from "./wording";

const text = messages({
  host: [(call: string) => `the host's ${call}`, (call) => `主机的 ${call}`],
  pipe: [(pipe: string) => `pipe ${pipe}`, (pipe) => `流水线 ${pipe}`],
  close: ["Close", "关闭"],
});

/** Names who made an access. The kernel is named only if the run has several launches. */
export function toucherName({ host, launch, block, pipe, thread: number }: Touch): string {
  if (host) return text.host(host);
  const launches = report.value?.launches ?? [];
  const { kernel = "", grid = block, block: extent = [number + 1, 1, 1] as const } = launches[launch] ?? {};
  const within = pipe ? text.pipe(pipe) : names.thread(formatIndex(indexAt(number, extent), extent));
  const who = [names.block(formatIndex(block, grid)), within];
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
        <span class="grow">{mark.message}</span>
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
  const here =
    !touch.host && sameBlock(focus.value, touch) && step.value === touch.step && thread.value === touch.thread;
  return (
    <button
      type="button"
      class={`side ${touch.op}`}
      aria-pressed={here}
      onClick={() => (touch.host || touch.pipe ? reveal(touch) : goTo(touch, touch.step, touch.thread))}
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
