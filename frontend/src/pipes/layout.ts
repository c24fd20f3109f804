// Lays out the parts of a Unified Buffer, and says what some work touches of them.
import type { Op, Recording, Step, UbMap, UbPart, UbRange } from "../api/types";
import { sum } from "../lib/format";

export interface Stretch {
  start: number;
  size: number;
}

export const endOf = ({ start, size }: Stretch) => start + size;

/** The same bytes in order, with none twice. */
export function merged(stretches: Stretch[]): Stretch[] {
  const runs: Stretch[] = [];
  for (const { start, size } of stretches.toSorted((a, b) => a.start - b.start)) {
    const last = runs.at(-1);
    if (last && start <= endOf(last)) last.size = Math.max(last.size, start + size - last.start);
    else runs.push({ start, size });
  }
  return runs;
}

/** How many bytes of a stretch the others cover. */
export const covered = (within: Stretch, others: Stretch[]) =>
  sum(
    merged(others).map((run) => Math.max(Math.min(endOf(run), endOf(within)) - Math.max(run.start, within.start), 0)),
  );

export const freeBytes = ({ usable }: UbMap, parts: UbPart[]) => usable - covered({ start: 0, size: usable }, parts);

/** Puts each part in the first lane where it overlaps no other. Buffers lie within the dynamic size, so that comes last. */
export function lanesOf(parts: UbPart[]): UbPart[][] {
  const lanes: UbPart[][] = [];
  for (const part of parts.toSorted((a, b) => Number(a.kind === "dynamic") - Number(b.kind === "dynamic"))) {
    const lane = lanes.find((others) => covered(part, others) === 0);
    if (lane) lane.push(part);
    else lanes.push([part]);
  }
  return lanes;
}

/** What a step of a recording touches in the Unified Buffer. */
export function touchesOf({ objects }: Recording, { spans = [], accesses = [] }: Step): UbRange[] {
  const lanes = accesses.flatMap(({ offsets, ...access }) => offsets.map((offset) => ({ ...access, offset })));
  return [...spans, ...lanes].flatMap((touch) => {
    const { op, offset, size } = touch;
    const object = objects[touch.object];
    const sparse = "sparse" in touch && touch.sparse;
    return object?.space === "shared" ? [{ op, start: object.address + offset, size, sparse }] : [];
  });
}

export const OPS: Op[] = ["read", "write", "atomic"];

/** The queue or TBuf that a line gives buffers to, if it has one such call. */
export function ownerIn(line: string): string | undefined {
  const calls = [...line.replace(/\/\/.*/, "").matchAll(/\bInitBuffer\s*\(\s*([A-Za-z_][^,()]*),/g)];
  return calls.length === 1 ? calls[0]?.[1]?.trim() : undefined;
}
