import { useEffect } from "preact/hooks";
import type { Recording, Step } from "../api/types";
import { formatIndex, volume } from "../lib/dim3";
import { plural } from "../lib/format";
import { laneOf, WARP_SIZE, warpOf } from "../lib/lanes";
import { BufferMapAt } from "../pipes/BufferMap";
import { workOf } from "../replay/blockState";
import { Doubt } from "../replay/Doubt";
import { goToEdge } from "../replay/navigation";
import { Pending } from "../replay/Pending";
import { currentStep, failure, laneStates, loading, recording, step, team, thread } from "../replay/state";
import { start } from "../state/actions";
import { messages } from "../state/preferences";
import { run } from "../state/run";
import { ranText } from "../state/view";
import { Lane, Legend, names, selectThread, threadName } from "../threads/lanes";
import { Busy, Button, Empty, Failure, PlaceLink } from "../ui/controls";
import { arrowKeys } from "../ui/keys";
import { LastWriter } from "./LastWriter";
import { Memory } from "./Memory";
import { Sides } from "./Sides";
import { Stepper } from "./Stepper";
import { Variables } from "./Variables";
import { Wires } from "./Wires";
import { Calls, Spans } from "./Work";
import { doerName } from "./wording";

const text = messages({
  invitation: [
    "Run the program, and then step through any of its threads, forwards and backwards.",
    "运行程序后，可以向前或向后单步查看任意线程。",
  ],
  run: ["Run", "运行"],
  seeking: ["Finding the step…", "正在查找步骤…"],
  starts: [
    (threads: number) => `The function starts, with ${plural(threads, "thread")}.`,
    (threads) => `函数开始执行，共 ${threads} 个线程。`,
  ],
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
      <Doer recording={recorded} step={at} now={now} />
      <Variables recording={recorded} step={at} thread={thread.value} />
      {recorded.objects.length > 0 && <Memory recording={recorded} step={at} thread={thread.value} />}
      <BufferMapAt recording={recorded} at={at} step={now} />
    </div>
  );
}

/** Who takes the step, on which line, and what that touches. */
function Doer({ recording: recorded, step: at, now }: { recording: Recording; step: number; now: Step }) {
  const [work, threads] = [workOf(recorded, now), now.work ? undefined : team.value];
  const first = now.warp * WARP_SIZE;
  const states = threads ? (laneStates.value?.slice(first, first + WARP_SIZE) ?? []) : [];
  const selectedLane = warpOf(thread.value) === now.warp ? laneOf(thread.value) : undefined;
  const title = [recorded.hybrid && doerName(now.pipe, work?.kind, work?.name), threads && names.warp(now.warp)];
  return (
    <section id="warp">
      <header>
        <h3>{title.filter(Boolean).join(" · ")}</h3>
        <span class="muted grow">
          {names.block(formatIndex(recorded.block, recorded.grid))}
          {threads && ` · ${threadName(thread.value, threads.shape)}`}
        </span>
        {threads && <Legend states={states} />}
      </header>
      <p class="source-line" id="step-line">
        <PlaceLink place={now} /> <code>{ranText(now)}</code>
      </p>
      {now.callers?.length ? (
        <p class="muted">
          <code>{[now.function, ...now.callers].join(" ← ")}</code>
        </p>
      ) : null}
      {now.work?.threads && <p>{text.starts(volume(now.work.threads))}</p>}
      <Calls recording={recorded} now={now} />
      {threads ? (
        <>
          <fieldset class="lanes large" aria-label={names.warp(now.warp)} onKeyDown={arrowKeys(1, selectThread)}>
            {states.map((state, lane) => (
              <Lane key={lane} number={first + lane} state={state} selected={lane === selectedLane} />
            ))}
          </fieldset>
          {now.accesses?.map((access, n) => (
            <Wires key={n} access={access} recording={recorded} selectedLane={selectedLane} />
          ))}
        </>
      ) : (
        <Spans recording={recorded} step={at} now={now} />
      )}
    </section>
  );
}
