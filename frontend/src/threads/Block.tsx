import type { Recording } from "../api/types";
import { formatIndex, volume } from "../lib/dim3";
import { classes, formatCount, plural } from "../lib/format";
import { formatRanges, range, WARP_SIZE, warpCount, warpOf } from "../lib/lanes";
import type { LaneState } from "../replay/blockState";
import { goToEdge } from "../replay/navigation";
import { currentStep, step, thread } from "../replay/state";
import { messages } from "../state/preferences";
import { ranText } from "../state/view";
import { Stepper } from "../step/Stepper";
import { PlaceLink, Segments } from "../ui/controls";
import { arrowKeys } from "../ui/keys";
import { idleThreads } from "./idle";
import { Lane, Legend, names, selectThread } from "./lanes";

const text = messages({
  size: [(warps: number) => `${plural(warps, "warp")} of 32 lanes`, (warps) => `${warps} 个线程束，每束 32 个通道`],
  core: [(core: number) => `, ran on core ${core}`, (core) => `，在核 ${core} 上运行`],
  moment: ["Moment", "时刻"],
  end: ["At the end", "结束时"],
  during: ["Step by step", "逐步查看"],
  idle: [
    (count: number, list: string) => `${plural(count, "idle thread")} (${list}) stopped at`,
    (count, list) => `${formatCount(count)} 个空闲线程（${list}）止步于`,
  ],
});

export function Block({ recording, states, core }: { recording: Recording; states: LaneState[]; core?: number }) {
  const threads = volume(recording.block_dim);
  const title = names.block(formatIndex(recording.block, recording.grid));
  const blamed = new Set(recording.marks.map((mark) => mark.thread));
  const setMoment = (moment: string) => {
    if (moment === "end") step.value = undefined;
    else if (step.value === undefined) void goToEdge(false);
  };
  return (
    <section id="block">
      <header>
        <h3>{title}</h3>
        <span class="muted grow">
          {text.size(warpCount(threads))}
          {core !== undefined && text.core(core)}
        </span>
        <Segments
          id="moment"
          label={text.moment}
          options={[
            ["end", text.end],
            ["during", text.during],
          ]}
          value={step.value === undefined ? "end" : "during"}
          onChange={setMoment}
        />
      </header>
      {step.value !== undefined && <Stepper recording={recording} />}
      <fieldset class="warps" aria-label={title} onKeyDown={arrowKeys(WARP_SIZE, selectThread)}>
        {range(warpCount(threads)).map((warp) => (
          <div
            key={warp}
            class={classes(
              "warp",
              warp === warpOf(thread.value) && "selected",
              warp === currentStep.value?.warp && "running",
            )}
          >
            <span class="warp-name">{names.warp(warp)}</span>
            <div class="lanes">
              {states.slice(warp * WARP_SIZE, (warp + 1) * WARP_SIZE).map((state, lane) => {
                const number = warp * WARP_SIZE + lane;
                return (
                  <Lane
                    key={number}
                    number={number}
                    state={state}
                    selected={number === thread.value}
                    blamed={blamed.has(number)}
                  />
                );
              })}
            </div>
          </div>
        ))}
      </fieldset>
      <Legend states={states} />
      {step.value === undefined &&
        idleThreads(recording).map((group) => (
          <p class="idle-reason" key={`${group.file}:${group.line}`}>
            {text.idle(group.threads.length, formatRanges(group.threads))} <PlaceLink place={group} />{" "}
            <code>{ranText(group)}</code>
          </p>
        ))}
    </section>
  );
}
