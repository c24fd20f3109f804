import { useState } from "preact/hooks";
import type { MemoryObject, Recording } from "../api/types";
import { clamp, classes } from "../lib/format";
import { laneOf, lanesOf, range, warpOf } from "../lib/lanes";
import { stepAt, stepsUpTo } from "../replay/blockState";
import { elementName, memoryAt, opsOn } from "../replay/memory";
import { messages } from "../state/preferences";
import { Pager, Select } from "../ui/controls";
import { arrowKeys } from "../ui/keys";
import { useWidth } from "../ui/width";
import { askWriter, writerHint } from "./LastWriter";
import { opNames, spaceName } from "./wording";

const text = messages({
  memory: ["Memory", "内存"],
  object: ["Object", "对象"],
  legend: [
    "R: read, W: written in this step. Click an element to go to its last writer.",
    "R：本步读取，W：本步写入。点击元素可跳转到最后写入它的位置。",
  ],
});

const PAGE = 32;
/** The room that a cell takes, in pixels. */
const [CHARACTER, PADDING] = [7.3, 14];

/** The tensors of a hybrid kernel may be views of the same memory. */
const identity = ({ space, address, name, length, dtype }: MemoryObject) =>
  [space, address, name, length, dtype].join(" ");

/** A page of one object. Until the user picks or turns it, it follows the selected thread's accesses. */
export function Memory({ recording, step, thread }: { recording: Recording; step: number; thread: number }) {
  const [picked, setPicked] = useState<string | undefined>(undefined);
  const [turned, setTurned] = useState({ at: "", first: 0 });
  const [grid, width] = useWidth<HTMLFieldSetElement>();
  const pickedIndex = recording.objects.findIndex((object) => identity(object) === picked);
  // The latest access of this warp or of a step without threads, or else the next one.
  const own = (steps: Recording["steps"]) =>
    steps
      .flatMap(({ warp, call, accesses = [], spans = [] }) => [
        ...spans,
        ...(warp === warpOf(thread) || (recording.hybrid && !call) ? accesses : []).map((access) => {
          const offset = access.offsets[Math.max(lanesOf(access.mask).indexOf(laneOf(thread)), 0)] ?? 0;
          return { object: access.object, offset };
        }),
      ])
      .filter(({ object }) => (pickedIndex < 0 ? object >= 0 : object === pickedIndex));
  const followed = own(stepsUpTo(recording, step)).at(-1) ?? own(recording.steps)[0];
  const index = pickedIndex < 0 ? (followed?.object ?? 0) : pickedIndex;
  const object = recording.objects[index];
  if (!object) return null;

  const centre = clamp(Math.floor((followed?.offset ?? 0) / object.element_size), 0, Math.max(object.length - 1, 0));
  const here = `${identity(object)} ${step} ${thread}`;
  const first = turned.at === here ? turned.first : centre - (centre % PAGE);
  const shown = range(Math.min(PAGE, object.length - first), first);
  const tabStop = shown.includes(centre) ? centre : first;

  const opsAt = opsOn(recording, stepAt(recording, step), object, thread);
  const contentOf = memoryAt(recording, step, index, thread);
  // A number that is cut off reads as another, so long ones get fewer columns.
  const indexOf = (element: number) => elementName(object, element).slice(object.name.length) || object.name;
  const longest = Math.max(
    ...shown.map((element) => Math.max(contentOf(element)?.length ?? 1, indexOf(element).length)),
  );
  const columns = [8, 4, 2].find((count) => count * (longest * CHARACTER + PADDING) <= width) ?? 1;
  const options = recording.objects.map((option): [string, string] => [
    identity(option),
    `${option.name}: ${option.dtype}[${(option.shape ?? [option.length]).join("][")}], ${spaceName(recording, option)}${option.function ? ` · ${option.function}` : ""}`,
  ]);
  return (
    <section id="memory">
      <header>
        <h3>{text.memory}</h3>
        <span class="grow">
          <Select
            id="memory-object"
            label={text.object}
            options={options}
            value={identity(object)}
            onChange={(next) => setPicked(next)}
          />
        </span>
        <Pager
          first={first}
          size={PAGE}
          total={object.length}
          onChange={(next) => setTurned({ at: here, first: next })}
        />
      </header>
      <fieldset
        class="cells"
        ref={grid}
        style={{ "--columns": columns }}
        aria-label={object.name}
        onKeyDown={arrowKeys(columns)}
      >
        {shown.map((element) => {
          const op = opsAt(element * object.element_size).at(-1);
          const label = `${elementName(object, element)} = ${contentOf(element) ?? "…"}${op ? `, ${opNames[op]}` : ""}`;
          return (
            <button
              type="button"
              key={element}
              class={classes("cell", op)}
              data-cell={element}
              tabIndex={element === tabStop ? 0 : -1}
              aria-label={label}
              title={`${label} · ${writerHint()}`}
              onClick={() => askWriter(index, element * object.element_size)}
            >
              <small>{indexOf(element)}</small>
              {contentOf(element) ?? "…"}
            </button>
          );
        })}
      </fieldset>
      <p class="muted">{text.legend}</p>
    </section>
  );
}
