// The pipes come from the run's trace. What their work touches, and the steps of findings, come from a replay.
import { signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { api } from "../api/client";
import type { BlockAddress, Launch, Mark, Report } from "../api/types";
import { indexAt, linear, volume } from "../lib/dim3";
import { formatCount } from "../lib/format";
import { Doubt } from "../replay/Doubt";
import { isQuick } from "../replay/Pending";
import { END, focus, setFocus } from "../replay/state";
import { perRun } from "../state/perRun";
import { messages } from "../state/preferences";
import { findings } from "../state/run";
import { LaunchChoice } from "../threads/LaunchChoice";
import { Busy, Button, Empty, Failure } from "../ui/controls";
import { useResource } from "../ui/resource";
import { BlockPipes } from "./BlockPipes";
import { BufferMap } from "./BufferMap";
import { type Blamed, rivalsOf } from "./blame";
import { callsOf, type TraceEvent } from "./calls";

const text = messages({
  block: ["Block", "线程块"],
  last: [(last: string) => `of 0–${last}`, (last) => `范围 0–${last}`],
  loading: ["Reading the trace…", "正在读取跟踪数据…"],
  pure: ["This launch is of a pure SIMT kernel, which has no pipes.", "这次启动的是纯 SIMT 核函数，没有流水线。"],
  missing: [
    "The trace lacks this block: it has room only for the first ones, and none for a block that never began.",
    "跟踪数据中没有此线程块：它只能容纳靠前的线程块，也不包含未开始运行的线程块。",
  ],
  replaying: ["Replaying the block for its Unified Buffer…", "正在回放线程块以获取其统一缓冲区…"],
  slow: [
    "To map the Unified Buffer and mark findings, the program runs again up to this block.",
    "要显示统一缓冲区并标出问题，需要重新运行程序直到该线程块。",
  ],
  replay: ["Replay this block", "回放此线程块"],
});

const kept = perRun(() => ({ trace: undefined as TraceEvent[] | undefined, replayWanted: signal(false) }));

export function Pipes({ run, report }: { run: string; report: Report }) {
  const { launches } = report;
  const first: BlockAddress = { launch: launches.findIndex(({ hybrid }) => hybrid), block: [0, 0, 0] };
  // The page may have put a pure launch in focus, but this view is chosen for a hybrid one.
  const isChosen = useMemo(() => signal(false), []);
  const at = focus.value && (isChosen.value || launches[focus.value.launch]?.hybrid) ? focus.value : first;
  const launch = launches[at.launch];
  if (!launch) return null;
  const [number, blocks] = [linear(at.block, launch.grid), volume(launch.grid)];
  const chooseLaunch = (next: number) => {
    isChosen.value = true;
    setFocus({ launch: next, block: [0, 0, 0] });
  };
  const chooseBlock = (field: HTMLInputElement) => {
    if (field.reportValidity()) setFocus({ launch: at.launch, block: indexAt(field.valueAsNumber, launch.grid) });
    else field.valueAsNumber = number;
  };
  return (
    <>
      <div class="row spread">
        <LaunchChoice launches={launches} value={at.launch} onChange={chooseLaunch} />
        {blocks > 1 && (
          <label class="row">
            {text.block}
            <input
              id="pipes-block"
              type="number"
              required
              min={0}
              max={blocks - 1}
              key={number}
              defaultValue={`${number}`}
              onChange={(event) => chooseBlock(event.currentTarget)}
            />
            <span class="muted">{text.last(formatCount(blocks - 1))}</span>
          </label>
        )}
      </div>
      {launch.hybrid ? (
        <Block key={`${at.launch} ${number}`} run={run} at={at} launch={launch} quick={isQuick(report)} />
      ) : (
        <Empty>{text.pure}</Empty>
      )}
    </>
  );
}

async function replayBlock(run: string, at: BlockAddress, aborted: AbortSignal): Promise<Blamed> {
  const recording = await api.replay(run, { ...at, limit: 1, footprints: true }, aborted);
  const rivals: Mark[] = [];
  for (const rival of rivalsOf(at, findings.value)) {
    rivals.push(...(await api.replay(run, { ...rival, from: END, limit: 1 }, aborted)).marks);
  }
  return { ...recording, rivals };
}

function Block({ run, at, launch, quick }: { run: string; at: BlockAddress; launch: Launch; quick: boolean }) {
  const memory = kept();
  const trace = useResource(run, async () => {
    memory.trace ??= JSON.parse(await (await api.trace(run)).text()).traceEvents;
    return memory.trace;
  });
  const wanted = quick || memory.replayWanted.value;
  const replay = useResource(`${wanted}`, async (aborted) => (wanted ? replayBlock(run, at, aborted) : undefined));
  const events = trace.value ?? memory.trace;
  const block = useMemo(() => events && callsOf(events, at.launch, linear(at.block, launch.grid)), [events]);
  const recording = replay.value;
  const want = () => {
    memory.replayWanted.value = true;
  };

  if (trace.error) return <Failure error={trace.error} retry={trace.retry} />;
  if (!events) return <Busy label={text.loading} />;
  const awaited = replay.error ? (
    <Failure error={replay.error} retry={replay.retry} />
  ) : wanted ? (
    <Busy label={text.replaying} />
  ) : (
    <p class="callout">
      {text.slow} <Button id="replay" label={text.replay} onClick={want} />
    </p>
  );
  const ofReplay = recording ? <Doubt of={recording} /> : awaited;
  if (block) return <BlockPipes at={at} block={block} recording={recording} ofReplay={ofReplay} />;
  return (
    <>
      <p class="callout">{text.missing}</p>
      {ofReplay}
      {recording?.ub && <BufferMap ub={recording.ub} touches={[]} />}
    </>
  );
}
