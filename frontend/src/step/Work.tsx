// What a step of a hybrid kernel has in place of lanes: the work of pipes, and runs of bytes.
import type { Recording, Span, Step } from "../api/types";
import { plural } from "../lib/format";
import { range } from "../lib/lanes";
import { workOf } from "../replay/blockState";
import { memoryAt, nameAt } from "../replay/memory";
import { goTo, stepInto, stepOut } from "../replay/navigation";
import { messages } from "../state/preferences";
import { Button, placeName } from "../ui/controls";
import { askWriter, writerHint } from "./LastWriter";
import { opNames, spaceName, strayNames, workName } from "./wording";

const text = messages({
  queues: [(pipe: string) => `Queues on pipe ${pipe}:`, (pipe) => `加入流水线 ${pipe} 的队列：`],
  into: ["Step into", "步入"],
  out: ["Step out", "步出"],
  back: [(place: string) => `Back to its call, ${place}`, (place) => `回到调用处 ${place}`],
  bytes: [(count: number) => plural(count, "byte"), (count) => `${count} 字节`],
  sparse: [", with gaps", "，其间有间隔"],
});

/** The ways from scalar code into the work that it queues, and from that work back. */
export function Calls({ recording, now }: { recording: Recording; now: Step }) {
  const work = workOf(recording, now);
  return (
    <>
      {now.issues?.map((issued) => (
        <p key={issued.call} class="call">
          <span class="grow">
            {text.queues(issued.pipe)} <b>{workName(issued)}</b>
          </span>
          <Button icon="next" label={text.into} onClick={() => stepInto(issued)} />
        </p>
      ))}
      {work && (
        <p class="call">
          <Button
            id="step-to-call"
            icon="previous"
            label={text.back(placeName(work))}
            onClick={() => goTo(recording, work.issued)}
          />
          <Button id="step-out" icon="next" label={text.out} onClick={stepOut} />
        </p>
      )}
    </>
  );
}

const SHOWN_VALUES = 8;

/** What a step without threads reads and writes. An access of scalar code is a run of one element. */
export function Spans({ recording, step, now }: { recording: Recording; step: number; now: Step }) {
  const { spans = [], accesses = [] } = now;
  // Memory has the values of what is read only until something is written over them.
  const values = ({ op, object: index, offset, size, sparse, bytes }: Span) => {
    const object = recording.objects[index];
    if (!object || sparse) return "";
    const contentOf = memoryAt(recording, op === "read" && !bytes ? step - 1 : step, index, 0);
    const count = Math.floor(size / object.element_size);
    const shown =
      offset % object.element_size ? [] : range(Math.min(count, SHOWN_VALUES), offset / object.element_size);
    return shown.map((element) => contentOf(element) ?? "?").join(", ") + (count > shown.length ? ", …" : "");
  };
  return (
    <>
      {spans.map((span, n) => (
        <Run key={n} recording={recording} span={span} values={values(span)} />
      ))}
      {accesses.map((access, n) => (
        <Run
          key={n}
          recording={recording}
          span={{ ...access, offset: access.offsets[0] ?? 0 }}
          values={access.values[0] ?? ""}
        />
      ))}
    </>
  );
}

function Run({ recording, span, values }: { recording: Recording; span: Span; values: string }) {
  const { op, offset, size, sparse } = span;
  const object = recording.objects[span.object];
  const last = object ? offset + Math.max(size - object.element_size, 0) : offset;
  const isOutside = (at: number) => !object || at < 0 || at >= object.length * object.element_size;
  const link = (at: number) => (
    <button
      type="button"
      class="link"
      title={writerHint()}
      disabled={isOutside(at)}
      onClick={() => askWriter(span.object, at)}
    >
      <code>{object ? nameAt(object, at) : `0x${at.toString(16)}`}</code>
    </button>
  );
  return (
    <p class={`access span ${op}`}>
      <span class="op">{opNames[op]}</span> {link(offset)}
      {last > offset && <> … {link(last)}</>}{" "}
      <span class="muted">
        {object ? spaceName(recording, object) : strayNames.nowhere} · {text.bytes(size)}
        {sparse && text.sparse}
      </span>
      {object && (isOutside(offset) || isOutside(last)) && <b class="bad"> {strayNames.outside}</b>}
      {values && (
        <code class="span-values">
          {op === "read" ? "→" : "←"} {values}
        </code>
      )}
    </p>
  );
}
