import { messages } from "../state/preferences";
import { currentLine, ranText } from "../state/view";
import { Button, PlaceLink } from "../ui/controls";
import { type Call, comesOf, type Handover, holdsBack, isWork } from "./calls";
import { callName } from "./wording";

const text = messages({
  step: ["Go to its step", "跳转到该步骤"],
  waitsFor: ["It waits for", "它要等待的工作"],
  awaitedBy: ["What waits for it", "要等待它的工作"],
  ownPipe: ["No flag comes between it and its pipe's previous work.", "它与本流水线上一项工作之间没有任何标志。"],
  implicit: ["A queue or the library sets this flag and waits for it.", "此标志由队列或库设置并等待。"],
  stuck: ["It was still waiting when the launch ended.", "启动结束时它仍在等待。"],
  untaken: ["No wait on this timeline takes this setting.", "此时间线上没有与这次设置对应的等待。"],
  allPipes: ["Scalar code waits here until all pipes are empty.", "标量代码在此等待，直到所有流水线清空。"],
  onePipe: ["The pipe ends its earlier work before it goes on.", "此流水线先完成之前的工作，再继续。"],
  allBlocks: [
    "Scalar code waits here for its pipes, and for all other blocks.",
    "标量代码在此等待本核的流水线以及所有其他线程块。",
  ],
  access: [
    "Scalar code waits here for the work that may touch the same element.",
    "标量代码在此等待可能访问同一元素的工作。",
  ],
});

type Select = (call: Call) => void;

export function CallChip({ call, select, current }: { call: Call; select: Select; current?: boolean }) {
  return (
    <button type="button" class="call-chip" data-pipe={call.pipe} aria-pressed={current} onClick={() => select(call)}>
      <b>{call.pipe}</b> {callName(call)} {call.line && <span class="muted">:{currentLine(call) ?? call.line}</span>}
    </button>
  );
}

function remarkOn(call: Call, isHeld: boolean, isAwaited: boolean): string | undefined {
  if (call.stuck) return text.stuck;
  if (call.kind === "barrier") return call.pipe === "S" ? text.allPipes : text.onePipe;
  if (call.kind === "sync-all") return text.allBlocks;
  if (call.kind === "access") return text.access;
  if (call.kind === "set-flag" && !isAwaited) return text.untaken;
  if (call.flag && call.id === undefined) return text.implicit;
  return isWork(call) && !isHeld ? text.ownPipe : undefined;
}

interface Props {
  call: Call;
  handovers: Handover[];
  select: Select;
  goToStep?: () => unknown;
}

/** A call, with what it waits for and what waits for it. */
export function CallCard({ call, handovers, select, goToStep }: Props) {
  const holding = handovers.filter((handover) => holdsBack(handover, call));
  const waiting = handovers.filter((handover) => comesOf(handover, call));
  const remark = remarkOn(call, holding.length > 0, waiting.length > 0);
  return (
    <section id="call">
      <header>
        <h3 class="grow">
          {call.pipe} · {callName(call)}
        </h3>
        {goToStep && <Button id="call-step" label={text.step} onClick={goToStep} />}
      </header>
      {call.line && (
        <p class="source-line">
          <PlaceLink place={call} /> <code>{ranText(call)}</code>
        </p>
      )}
      {remark && <p class={call.stuck ? "bad" : "muted"}>{remark}</p>}
      <Chains id="waits-for" heading={text.waitsFor} handovers={holding} call={call} select={select} />
      <Chains id="awaited-by" heading={text.awaitedBy} handovers={waiting} call={call} select={select} />
    </section>
  );
}

const MOST_CHAINS = 6;

function Chains({ id, heading, handovers, call, select }: Props & { id: string; heading: string }) {
  if (handovers.length === 0) return null;
  return (
    <div id={id} class="chains">
      <p class="muted">{heading}</p>
      {handovers.slice(0, MOST_CHAINS).map(({ before, release, wait, after }) => (
        <ol key={wait.call} class="row">
          {[before, release, wait, after].map(
            (link) =>
              link && (
                <li key={link.call}>
                  <CallChip call={link} select={select} current={link === call} />
                </li>
              ),
          )}
        </ol>
      ))}
      {handovers.length > MOST_CHAINS && "…"}
    </div>
  );
}
