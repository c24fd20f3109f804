// Works out what a recorded block's accesses touch, and what memory holds at any step.
import type { Access, Mark, MemoryObject, Op, Recording, Step, Touch } from "../api/types";
import { sizeOf, toDType } from "../launch/dtypes";
import { indexAt } from "../lib/dim3";
import { laneOf, lanesOf, range, WARP_SIZE } from "../lib/lanes";
import { nth, stepAt, stepsUpTo, workOf } from "./blockState";
import { numbersAt } from "./bytes";

/** One lane's part in an access. */
export interface LaneAccess {
  lane: number;
  offset: number;
  element: number;
  value: string;
  old?: string;
}

export function laneAccesses(access: Access, object: MemoryObject | undefined): LaneAccess[] {
  return lanesOf(access.mask).map((lane, n) => {
    const offset = access.offsets[n] ?? 0;
    const element = Math.floor(offset / (object?.element_size ?? 1));
    return { lane, offset, element, value: nth(access.values, n), old: access.old && nth(access.old, n) };
  });
}

/** The access that a finding blames. */
export function touchOf(recording: Recording, mark: Mark): Touch {
  if (mark.own) return mark.own;
  const { step, thread, file, line, object, offset, op: named } = mark;
  const taken = stepAt(recording, step);
  const work = workOf(recording, taken);
  const within = work?.threads && { thread_index: indexAt(thread, work.threads) };
  const doer = { pipe: taken?.pipe, work: work?.kind, function: work?.name, ...within };
  const candidates = (taken?.accesses ?? []).flatMap((access) =>
    laneAccesses(access, undefined)
      .filter((part) => access.object === object && part.lane === laneOf(thread) && part.offset === offset)
      .map(({ value }) => ({ op: access.op, value })),
  );
  // A line such as x += 1 both reads and writes, and the finding is of one of the two.
  const { op = "read", value = "" } =
    candidates.findLast((own) => !named || own.op === named || own.op === "atomic") ?? {};
  return { launch: recording.launch, block: recording.block, step, thread, file, line, op, value, ...doer };
}

/** The elements that one lane's access overlaps. */
function elementsTouched({ offset, element }: LaneAccess, size: number, object: MemoryObject): number[] {
  return range(Math.ceil((offset + size) / object.element_size) - element, element);
}

/** The numbers that make up an element: the members of a struct, or the element itself. */
export function partsOf({ dtype, members }: MemoryObject): { name: string; offset: number; dtype: string }[] {
  return members && !toDType(dtype) ? members : [{ name: "", offset: 0, dtype }];
}

export const partAt = (object: MemoryObject, offset: number) =>
  partsOf(object).find((part) => part.offset === offset % object.element_size);

/** Gives an object's elements after a step, as far as they are known. The thread owns a local object. */
export function memoryAt(recording: Recording, step: number, index: number, thread: number) {
  const object = recording.objects[index];
  if (!object) return () => undefined;
  const read =
    recording.hybrid && object.space !== "local"
      ? numbersAt(recording, step, object)
      : valuesAt(recording, step, object, thread);
  return (element: number) => {
    const values = partsOf(object).map(({ offset, dtype }) => read(element * object.element_size + offset, dtype));
    return values.some(Boolean) ? values.map((value) => value ?? "…").join(", ") : undefined;
  };
}

/** Gives the number at each offset of an object, from the values of the accesses to it. */
function valuesAt(recording: Recording, step: number, object: MemoryObject, thread: number) {
  const [parts, index] = [partsOf(object), recording.objects.indexOf(object)];
  const seen = new Map<number, string | undefined>();
  const note = ({ op, size }: Access, lane: LaneAccess) => {
    const whole = size === sizeOf(partAt(object, lane.offset)?.dtype);
    if (whole) seen.set(lane.offset, lane.value || undefined);
    if (whole || op === "read") return;
    for (const element of elementsTouched(lane, size, object)) {
      for (const part of parts) seen.set(element * object.element_size + part.offset, undefined);
    }
  };
  for (const { warp, work, accesses = [] } of stepsUpTo(recording, step)) {
    // Each vector function has fresh stacks.
    if (object.pipe && work?.pipe === object.pipe) seen.clear();
    for (const access of accesses.filter((candidate) => candidate.object === index)) {
      for (const lane of laneAccesses(access, object)) {
        if (object.space !== "local" || warp * WARP_SIZE + lane.lane === ownerOf(recording, object, thread))
          note(access, lane);
      }
    }
  }
  return (offset: number) =>
    seen.has(offset) ? seen.get(offset) : object.initial?.[Math.floor(offset / object.element_size)];
}

/** Whose copy of a local object is shown. Scalar code is one thread. */
export const ownerOf = ({ hybrid }: Recording, { pipe }: MemoryObject, thread: number) =>
  hybrid && !pipe ? 0 : thread;

/** How a step touches an element, in order, under whatever name. */
export function opsOn(recording: Recording, step: Step | undefined, object: MemoryObject, thread: number) {
  const { accesses = [], spans = [] } = step ?? {};
  const owner = laneOf(ownerOf(recording, object, thread));
  const ofLanes = accesses.flatMap((access) =>
    laneAccesses(access, undefined)
      .filter(({ lane }) => object.space !== "local" || lane === owner)
      .map(({ offset }) => ({ ...access, offset })),
  );
  const ranges = [...spans, ...ofLanes].flatMap(({ op, object: index, offset, size }) => {
    const other = recording.objects[index];
    const overlaps = other === object || (object.space !== "local" && other?.space === object.space);
    return other && overlaps ? { op, start: other.address + offset - object.address, size } : [];
  });
  return (offset: number, length = object.element_size): Op[] =>
    ranges.filter(({ start, size }) => start < offset + length && offset < start + size).map(({ op }) => op);
}

/** Writes an element as the source would: "tile[3][5]", or "points[7].x" in an array of vectors. */
export function elementName({ name, shape, length, members, dtype }: MemoryObject, element: number): string {
  if (length === 1 && element === 0 && !shape?.length) return name;
  if (element < 0) return `${name}[${element}]`;
  const inner = shape?.slice(1).reverse() ?? [];
  const vector = members && toDType(dtype) ? members : undefined;
  if (vector && inner.length === 0) return name + (vector[element]?.name ?? `[${element}]`);
  let path = "";
  let rest = element;
  for (const [axis, extent] of inner.entries()) {
    path = ((axis === 0 && vector?.[rest % extent]?.name) || `[${rest % extent}]`) + path;
    rest = Math.floor(rest / extent);
  }
  return `${name}[${rest}]${path}`;
}

/** Names what lies at a byte offset, down to a struct's member. */
export const nameAt = (object: MemoryObject, offset: number) =>
  elementName(object, Math.floor(offset / object.element_size)) + (partAt(object, offset)?.name ?? "");
