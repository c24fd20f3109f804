import type { Access, Recording } from "../api/types";
import { classes } from "../lib/format";
import { WARP_SIZE } from "../lib/lanes";
import { laneAccesses, nameAt } from "../replay/memory";
import { names } from "../threads/lanes";
import { arrowKeys } from "../ui/keys";
import { askWriter, writerHint } from "./LastWriter";
import { placeElements } from "./layout";
import { opNames, spaceName, strayNames } from "./wording";

const HEIGHT = 26;

interface Props {
  access: Access;
  recording: Recording;
  selectedLane?: number;
}

/** One access of a warp, with a wire from each lane to its element. */
export function Wires({ access, recording, selectedLane }: Props) {
  const object = recording.objects[access.object];
  const parts = laneAccesses(access, object);
  const columns = placeElements(parts);
  const offsetOf = (element: number) => parts.find((part) => part.element === element)?.offset ?? 0;
  const name = (element: number) => (object ? nameAt(object, offsetOf(element)) : `0x${element.toString(16)}`);
  const isOutside = (element: number) => !object || element < 0 || element >= object.length;
  const told = parts.find(({ lane }) => lane === selectedLane) ?? parts[0];
  const elements = [...columns.keys()];
  if (!told) return null;
  return (
    <figure class={`access ${access.op}`}>
      <figcaption>
        <span class="op">{opNames[access.op]}</span> <b>{object?.name}</b>{" "}
        <span class="muted grow">{object ? spaceName(recording, object) : strayNames.nowhere}</span>
        <span class="told">
          {names.lane(told.lane)}:{" "}
          <code>
            {name(told.element)}
            {told.value && ` ${access.op === "read" ? "→" : "←"} ${told.value}`}
            {told.old && ` (${told.old})`}
          </code>
          {object && isOutside(told.element) && <b class="bad"> {strayNames.outside}</b>}
        </span>
      </figcaption>
      <svg viewBox={`0 0 ${WARP_SIZE} ${HEIGHT}`} preserveAspectRatio="none" aria-hidden="true">
        {parts.map(({ lane, element }) => {
          const [from, to] = [lane + 0.5, (columns.get(element) ?? 0) + 0.5];
          return (
            <path
              key={lane}
              class={classes(lane === selectedLane && "selected", isOutside(element) && "outside")}
              d={`M${from - 0.25} 1h0.5M${from} 1C${from} ${HEIGHT / 2} ${to} ${HEIGHT / 2} ${to} ${HEIGHT}`}
            />
          );
        })}
      </svg>
      <fieldset class="lanes" aria-label={object?.name} onKeyDown={arrowKeys(1)}>
        {[...columns].map(([element, column]) => (
          <button
            type="button"
            key={element}
            class={classes(
              "element",
              element === told.element && "selected",
              isOutside(element) && "outside",
              columns.get(element + 1) === column + 1 && "joined",
            )}
            style={{ gridColumn: `${column + 1}` }}
            data-cell={element}
            tabIndex={element === told.element ? 0 : -1}
            title={`${name(element)} · ${isOutside(element) ? strayNames.outside : writerHint()}`}
            aria-label={name(element)}
            disabled={isOutside(element)}
            onClick={() => askWriter(access.object, offsetOf(element))}
          />
        ))}
      </fieldset>
      <div class="extent muted">
        <code>
          {name(elements[0] ?? 0)}
          {elements.length > 1 && ` … ${name(elements.at(-1) ?? 0)}`}
        </code>
      </div>
    </figure>
  );
}
