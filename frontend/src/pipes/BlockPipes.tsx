import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { BlockAddress, Footprint } from "../api/types";
import { goTo, turnToStep } from "../replay/navigation";
import { perRun } from "../state/perRun";
import { messages } from "../state/preferences";
import { findings } from "../state/run";
import { currentLine, ranText, reveal } from "../state/view";
import { extentOf, type Interval, moved } from "../timeline/tracks";
import { Zoomable } from "../timeline/Zoomable";
import { Button, placeName } from "../ui/controls";
import { Blames } from "./Blames";
import { BufferMap } from "./BufferMap";
import { type Blamed, blamesOf } from "./blame";
import { CallCard } from "./CallCard";
import { CallList } from "./CallList";
import { type BlockCalls, type Call, isSameCall, isWork, PIPES } from "./calls";
import { BARS_SHARE, drawPipes, ROW_HEIGHT } from "./draw";
import { callName, pipeJobs } from "./wording";

const text = messages({
  label: ["The pipes of the block's core.", "此线程块所在核的流水线。"],
  whole: ["Whole block", "整个线程块"],
  key: ["● set ○ wait ┄ waiting ❙ barrier", "● 设置 ○ 等待 ┄ 等待中 ❙ 屏障"],
  hint: [
    "All work is drawn equally long and as early as the flags allow, so this shows what may overlap. Click a bar or a flag.",
    "每项工作都画成同样长度，并在标志允许的最早时刻开始，因此图中显示的是哪些工作可以重叠。点击色块或标志查看详情。",
  ],
  cut: ["The trace has no room for the block's later calls.", "跟踪数据容纳不下此线程块之后的调用。"],
  choose: ["Click some work to see what it touches.", "点击一项工作，查看它访问的范围。"],
  touched: [(name: string) => `Marked: what this touches (${name})`, (name) => `已标出其访问范围：${name}`],
  partly: ["The replay has not followed this work to its end.", "回放没有跟踪到这项工作结束。"],
});

/** A longer block opens on its start, where flags can be told apart. */
const FIRST_VIEW = 24;

const choicesFor = () => ({ zoomed: signal<Interval | undefined>(undefined), chosen: signal<number>() });
const choices = perRun(() => new Map<string, ReturnType<typeof choicesFor>>());

function labelsOf(call: Call): string[] {
  const line = call.line ? `${currentLine(call) ?? call.line}` : "";
  const called = call.function ?? /^(?:\w+::)*(\w+)\s*[<(]/.exec(ranText(call))?.[1] ?? callName(call);
  return [`${line} ${called}`, line];
}

interface Props {
  at: BlockAddress;
  block: BlockCalls;
  recording?: Blamed;
  /** What there is to say of the replay. */
  ofReplay: ComponentChildren;
}

export function BlockPipes({ at, block, recording, ofReplay }: Props) {
  const key = `${at.launch} ${at.block}`;
  const { zoomed, chosen } = choices().get(key) ?? choicesFor();
  choices().set(key, { zoomed, chosen });
  const { calls } = block;
  const blames = useMemo(() => (recording ? blamesOf(recording, findings.value, calls) : []), [recording, calls]);
  const selected =
    calls.find(({ call }) => call === chosen.value) ?? blames[0]?.sides[0]?.call ?? calls.find(({ stuck }) => stuck);
  const footprint = recording?.ub?.footprints?.find((each) => selected && isSameCall(each, selected));

  const whole = extentOf([block]);
  const showing = ([start, end]: Interval, call?: Call): Interval =>
    !call || (call.end > start && call.start < end)
      ? [start, end]
      : moved([start, end], whole, 1, 0, (call.start - start) / (end - start) - 0.5);
  const view = zoomed.value ?? showing(extentOf([{ start: 0, end: Math.min(block.end, FIRST_VIEW) }]), selected);
  const select = (call: Call) => {
    chosen.value = call.call;
    zoomed.value = showing(view, call);
    reveal(call);
  };
  const goToStep = async ({ steps, issued }: Footprint) => {
    await goTo(at, steps?.[0] ?? issued);
    turnToStep();
  };
  const showWhole = () => {
    zoomed.value = whole;
  };

  return (
    <>
      <Zoomable<Call>
        label={text.label}
        rows={PIPES.map((pipe) => (
          <li key={pipe}>
            {pipe} <small class="muted">{pipeJobs[pipe]}</small>
          </li>
        ))}
        axisHeight={0}
        rowHeight={ROW_HEIGHT}
        whole={whole}
        view={view}
        zoomed={zoomed}
        itemsAt={(depth) =>
          calls.filter((call) => call.pipe === PIPES[Math.floor(depth)] && isWork(call) === depth % 1 < BARS_SHARE)
        }
        draw={(surface, hovered) => drawPipes(surface, { block, view, blames, labelsOf, selected, hovered })}
        describe={(call) => [call.pipe, callName(call), call.line && placeName(call)].filter(Boolean).join(" · ")}
        hint={text.hint}
        onClick={select}
      >
        <Button label={text.whole} onClick={showWhole} />
        <small class="muted pipes-key">{text.key}</small>
      </Zoomable>
      {block.cut && <p class="callout">{text.cut}</p>}
      <Blames blames={blames} selected={selected} select={select} />
      {selected && (
        <CallCard
          call={selected}
          handovers={block.handovers}
          select={select}
          goToStep={footprint && (() => goToStep(footprint))}
        />
      )}
      {ofReplay}
      {recording?.ub && (
        <BufferMap ub={recording.ub} touches={footprint?.touches ?? []}>
          {!selected || !isWork(selected)
            ? text.choose
            : footprint?.ended
              ? text.touched(callName(selected))
              : text.partly}
        </BufferMap>
      )}
      <CallList calls={calls} selected={selected} select={select} />
    </>
  );
}
