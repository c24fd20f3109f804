import type { Recording, Work } from "../api/types";
import { formatIndex, rank } from "../lib/dim3";
import { classes, formatCount, plural } from "../lib/format";
import { range, WARP_SIZE, warpCount, warpOf } from "../lib/lanes";
import { type LaneState, runs, type Team, workOf } from "../replay/blockState";
import { goToEdge, showEnd, stepThrough } from "../replay/navigation";
import { blames, catchingUp, chosenCall, currentStep, laneStates, step, team, thread } from "../replay/state";
import { messages } from "../state/preferences";
import { ranText } from "../state/view";
import { Stepper } from "../step/Stepper";
import { doerName } from "../step/wording";
import { Busy, Button, PlaceLink, placeName, Segments, Select } from "../ui/controls";
import { arrowKeys } from "../ui/keys";
import { formatThreads, idleThreads } from "./idle";
import { Lane, Legend, names, selectThread } from "./lanes";

const text = messages({
  size: [(warps: number) => `${plural(warps, "warp")} of 32 lanes`, (warps) => `${warps} 个线程束，每束 32 个通道`],
  core: [(core: number) => `, ran on core ${core}`, (core) => `，在核 ${core} 上运行`],
  moment: ["Moment", "时刻"],
  end: ["At the end", "结束时"],
  during: ["Step by step", "逐步查看"],
  idle: [
    (count: number, list: string) => `${plural(count, "idle thread")} ${list} turned away at`,
    (count, list) => `${formatCount(count)} 个空闲线程 ${list} 止步于`,
  ],
  hybrid: ["Scalar code and pipes", "标量代码与流水线"],
  function: ["SIMT function", "SIMT 函数"],
  noFunction: [
    "This block starts no SIMT function, so it has no threads.",
    "此线程块没有启动 SIMT 函数，因此没有线程。",
  ],
  stepThrough: ["Step through it", "单步执行"],
  noThreads: ["No thread runs in this step.", "这一步没有线程在运行。"],
  firstCalls: [
    (count: number) => `The first ${count} calls are listed. Stepping reaches any others.`,
    (count) => `只列出前 ${count} 次调用，其余调用可单步到达。`,
  ],
  catchingUp: ["Following this long block to its end…", "此线程块较长，正在回放至结束…"],
  cutShort: [
    (steps: string) => `The replay has followed only the first ${steps} steps of this block.`,
    (steps) => `回放只跟踪了此线程块的前 ${steps} 步。`,
  ],
});

/** As many as the server lists. */
const MOST_FUNCTIONS = 64;

export function Block({ recording, core }: { recording: Recording; core?: number }) {
  const [shown, states, ended] = [team.value, laneStates.value, step.value === undefined];
  const title = names.block(formatIndex(recording.block, recording.grid));
  const setMoment = (moment: string) => {
    if (moment === "end") showEnd(chosenCall.value, thread.value);
    else if (ended) void goToEdge(false, shown?.work?.call);
  };
  return (
    <section id="block">
      <header>
        <h3>{title}</h3>
        <span class="muted grow">
          {recording.hybrid ? text.hybrid : text.size(warpCount(states?.length ?? 0))}
          {core !== undefined && text.core(core)}
        </span>
        <Segments
          id="moment"
          label={text.moment}
          options={[
            ["end", text.end],
            ["during", text.during],
          ]}
          value={ended ? "end" : "during"}
          onChange={setMoment}
        />
      </header>
      {!ended && <Stepper recording={recording} />}
      {recording.hybrid &&
        (ended ? <FunctionChoice functions={recording.functions ?? []} /> : <Doer recording={recording} />)}
      {shown && states && <Warps title={title} team={shown} states={states} />}
      {ended && recording.more && (
        <p class="muted" id="cut-short">
          {catchingUp.value ? <Busy label={text.catchingUp} /> : text.cutShort(formatCount(recording.total))}
        </p>
      )}
      {ended &&
        shown &&
        idleThreads(recording, shown).map((group) => (
          <p class="idle-reason" key={`${group.file}:${group.line}`}>
            {text.idle(group.threads.length, formatThreads(group.threads, shown.shape))} <PlaceLink place={group} />{" "}
            <code>{ranText(group)}</code>
          </p>
        ))}
    </section>
  );
}

/** A hybrid kernel has threads only in its SIMT functions, one call at a time. */
function FunctionChoice({ functions }: { functions: Work[] }) {
  if (functions.length === 0) {
    return (
      <p class="row">
        <span class="muted grow">{text.noFunction}</span>
        <Button id="step-through" icon="next" label={text.stepThrough} onClick={stepThrough} />
      </p>
    );
  }
  const options = functions.map((work, n): [number, string] => [
    work.call,
    `#${n} ${work.name}, dim3(${work.threads?.slice(0, rank(work.threads)).join(", ")}) · ${placeName(work)}`,
  ]);
  return (
    <p class="function-choice">
      <span class="muted">{text.function}</span>
      <Select
        id="function-choice"
        label={text.function}
        options={options}
        value={team.value?.work?.call ?? 0}
        onChange={(call) => showEnd(call)}
      />
      {functions.length === MOST_FUNCTIONS && <span class="muted">{text.firstCalls(MOST_FUNCTIONS)}</span>}
    </p>
  );
}

function Doer({ recording }: { recording: Recording }) {
  const now = currentStep.value;
  const work = workOf(recording, now);
  return (
    <p id="doer">
      <b>{doerName(now?.pipe, work?.kind, work?.name)}</b> {!team.value && <span class="muted">{text.noThreads}</span>}
    </p>
  );
}

function Warps({ title, team: { work }, states }: { title: string; team: Team; states: LaneState[] }) {
  const now = currentStep.value;
  const running = now && runs(now, work?.call) ? now.warp : undefined;
  return (
    <>
      <fieldset class="warps" aria-label={title} onKeyDown={arrowKeys(WARP_SIZE, selectThread)}>
        {range(warpCount(states.length)).map((warp) => (
          <div
            key={warp}
            class={classes("warp", warp === warpOf(thread.value) && "selected", warp === running && "running")}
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
                    blamed={blames.value.has(number)}
                  />
                );
              })}
            </div>
          </div>
        ))}
      </fieldset>
      <Legend states={states} />
    </>
  );
}
