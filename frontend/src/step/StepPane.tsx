import { useEffect } from "preact/hooks";
import type { Recording, Step } from "../api/types";
import { formatIndex, indexAt } from "../lib/dim3";
import { laneOf, WARP_SIZE, warpOf } from "../lib/lanes";
import { Doubt } from "../replay/Doubt";
import { goToEdge } from "../replay/navigation";
import { Pending } from "../replay/Pending";
import { currentStep, failure, laneStates, loading, recording, step, thread } from "../replay/state";
import { start } from "../state/actions";
import { messages } from "../state/preferences";
import { run } from "../state/run";
import { ranText } from "../state/view";
import { Lane, Legend, names, selectThread } from "../threads/lanes";
import { Busy, Button, Empty, Failure, PlaceLink } from "../ui/controls";
import { arrowKeys } from "../ui/keys";
import { LastWriter } from "./LastWriter";
import { Memory } from "./Memory";
import { Sides } from "./Sides";
import { Stepper } from "./Stepper";
import { Variables } from "./Variables";
import { Wires } from "./Wires";

const text = messages({
  invitation: [
    "Run the program, and then step through any of its threads, forwards and backwards.",
    "运行程序后，可以向前或向后单步查看任意线程。",
  ],
  run: ["Run", "运行"],
  seeking: ["Finding the step…", "正在查找步骤…"],
  noSteps: ["This warp ran no line of the source.", "这个线程束没有执行任何源码行。"],
});

export function StepPane() {
  const [recorded, at, now] = [recording.value, step.value, currentStep.value];
  useEffect(() => {
    if (recorded && at === undefined && !loading.value) void goToEdge(false);
  }, [recorded, at]);

  if (!run.value) {
    return (
      <Empty>
        <p>{text.invitation}</p>
        <Button icon="run" label={text.run} onClick={() => start("run")} />
      </Empty>
    );
  }
  if (!recorded) return <Pending />;
  if (at === undefined || !now) {
    if (failure.value) return <Failure error={failure.value} retry={() => goToEdge(false)} />;
    return <Empty>{loading.value ? <Busy label={text.seeking} /> : text.noSteps}</Empty>;
  }
  return (
    <div class="pane">
      <Stepper recording={recorded} />
      {failure.value !== undefined && <Failure error={failure.value} />}
      <Doubt of={recorded} />
      <Sides />
      <LastWriter />
      <Warp recording={recorded} now={now} />
      <Variables recording={recorded} step={at} thread={thread.value} />
      <Memory recording={recorded} step={at} thread={thread.value} />
    </div>
  );
}

/** The step's warp: its line, its lanes and their accesses. */
function Warp({ recording: recorded, now }: { recording: Recording; now: Step }) {
  const first = now.warp * WARP_SIZE;
  const states = laneStates.value?.slice(first, first + WARP_SIZE) ?? [];
  const selectedLane = warpOf(thread.value) === now.warp ? laneOf(thread.value) : undefined;
  return (
    <section id="warp">
      <header>
        <h3>{names.warp(now.warp)}</h3>
        <span class="muted grow">
          {names.block(formatIndex(recorded.block, recorded.grid))} ·{" "}
          {names.thread(formatIndex(indexAt(thread.value, recorded.block_dim), recorded.block_dim))}
        </span>
        <Legend states={states} />
      </header>
      <p class="source-line" id="step-line">
        <PlaceLink place={now} /> <code>{ranText(now)}</code>
      </p>
      {now.callers?.length ? (
        <p class="muted">
          <code>{[now.function, ...now.callers].join(" ← ")}</code>
        </p>
      ) : null}
      <fieldset class="lanes large" aria-label={names.warp(now.warp)} onKeyDown={arrowKeys(1, selectThread)}>
        {states.map((state, lane) => (
          <Lane key={lane} number={first + lane} state={state} selected={lane === selectedLane} />
        ))}
      </fieldset>
      {now.accesses?.map((access, n) => (
        <Wires key={n} access={access} object={recorded.objects[access.object]} selectedLane={selectedLane} />
      ))}
    </section>
  );
}
