import { useState } from "preact/hooks";
import type { MemoryObject, Op, Recording } from "../api/types";
import { clamp, classes } from "../lib/format";
import { laneOf, range, warpOf } from "../lib/lanes";
import { stepAt, stepsUpTo } from "../replay/blockState";
import { elementName, elementsTouched, laneAccesses, memoryAt } from "../replay/memory";
import { messages } from "../state/preferences";
import { Pager, Select } from "../ui/controls";
import { arrowKeys } from "../ui/keys";
import { askWriter, writerHint } from "./LastWriter";
import { opNames, spaceNames } from "./wording";

const text = messages({
  memory: ["Memory", "内存"],
  object: ["Object", "对象"],
  legend: [
    "R: read, W: written in this step. Click an element to go to its last writer.",
    "R：本步读取，W：本步写入。点击元素可跳转到最后写入它的位置。",
  ],
});

const COLUMNS = 8;
const PAGE = 4 * COLUMNS;

const identity = ({ space, address }: MemoryObject) => `${space} ${address}`;

/** A page of one object. Until the user picks or turns it, it follows the selected thread's accesses. */
export function Memory({ recording, step, thread }: { recording: Recording; step: number; thread: number }) {
  const [picked, setPicked] = useState<string | undefined>(undefined);
  const [turned, setTurned] = useState({ at: "", first: 0 });
  const now = stepAt(recording, step);
  const pickedIndex = recording.objects.findIndex((object) => identity(object) === picked);
  // The latest access of this warp, or else its next one.
  const own = (steps: Recording["steps"]) =>
    steps
      .filter(({ warp }) => warp === warpOf(thread))
      .flatMap(({ accesses = [] }) => accesses)
      .filter(({ object }) => (pickedIndex < 0 ? object >= 0 : object === pickedIndex));
  const followed = own(stepsUpTo(recording, step)).at(-1) ?? own(recording.steps)[0];
  const index = pickedIndex < 0 ? (followed?.object ?? 0) : pickedIndex;
  const object = recording.objects[index];
  if (!object) return null;

  const parts = followed ? laneAccesses(followed, object) : [];
  const centre = clamp(
    (parts.find(({ lane }) => lane === laneOf(thread)) ?? parts[0])?.element ?? 0,
    0,
    Math.max(object.length - 1, 0),
  );
  const here = `${identity(object)} ${step} ${thread}`;
  const first = turned.at === here ? turned.first : centre - (centre % PAGE);
  const shown = range(Math.min(PAGE, object.length - first), first);
  const tabStop = shown.includes(centre) ? centre : first;

  const touched = new Map<number, Op>();
  for (const access of now?.accesses?.filter((access) => access.object === index) ?? []) {
    for (const part of laneAccesses(access, object)) {
      if (object.space === "local" && part.lane !== laneOf(thread)) continue;
      for (const element of elementsTouched(part, access.size, object)) touched.set(element, access.op);
    }
  }
  const contentOf = memoryAt(recording, step, index, thread);
  const options = recording.objects.map((option): [string, string] => [
    identity(option),
    `${option.name}: ${option.dtype}[${(option.shape ?? [option.length]).join("][")}], ${spaceNames[option.space]}`,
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
      <fieldset class="cells" aria-label={object.name} onKeyDown={arrowKeys(COLUMNS)}>
        {shown.map((element) => {
          const op = touched.get(element);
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
              <small>{elementName(object, element).slice(object.name.length) || object.name}</small>
              {contentOf(element) ?? "…"}
            </button>
          );
        })}
      </fieldset>
      <p class="muted">{text.legend}</p>
    </section>
  );
}
