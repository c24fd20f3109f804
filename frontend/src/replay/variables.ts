// Works out the variables that are in scope at any step of a recorded window.
import type { Assignment, Recording } from "../api/types";
import { lanesOf } from "../lib/lanes";
import { nth, runs, stepAt, stepsUpTo } from "./blockState";

type Variable = Recording["variables"][number];

export interface VariableRow extends Variable {
  id: number;
  /** Its name, with its function's if another in scope has the same. */
  label: string;
  /** By lane. A lane that has not reached the variable has none. */
  values: (string | undefined)[];
  /** The lanes in which this very step set it. */
  changed: number;
  /** The view that a tensor is. */
  object?: number;
}

const hides = (inner: Variable, outer: Variable) =>
  inner.function === outer.function &&
  ((inner.depth ?? 0) > (outer.depth ?? 0) ||
    (inner.depth === outer.depth && inner.name === outer.name && (inner.line ?? 0) > (outer.line ?? 0)));

/** The variables that a warp can name after a step, and those of its callers. The call is that of a vector function. */
export function variablesAt(recording: Recording, step: number, warp: number, call?: number): VariableRow[] {
  const own = stepsUpTo(recording, step).filter((taken) => taken.warp === warp && runs(taken, call));
  const now = stepAt(recording, step);
  const rows = new Map<number, VariableRow>();
  const assign = (set: Assignment) => {
    const variable = recording.variables[set.variable];
    if (!variable) return;
    const row = rows.get(set.variable) ?? { ...variable, id: set.variable, label: "", values: [], changed: 0 };
    rows.set(set.variable, row);
    for (const [n, lane] of lanesOf(set.mask).entries()) row.values[lane] = nth(set.values, n);
    if (now?.sets?.includes(set)) row.changed |= set.mask;
    row.object = set.object;
  };
  recording.start.find((state) => state.warp === warp && state.call === call)?.sets.forEach(assign);
  for (const { drops = [], sets = [] } of own) {
    for (const { variable, mask } of drops) for (const lane of lanesOf(mask)) delete rows.get(variable)?.values[lane];
    sets.forEach(assign);
  }
  // Lanes that wait on another path still have the variables of that path.
  const latest = own.at(-1);
  const functions = [latest?.function, ...(latest?.callers ?? [])];
  const live = [...rows.values()].filter(
    (row) =>
      (!latest?.function || functions.includes(row.function)) &&
      lanesOf(latest?.mask ?? -1).some((lane) => row.values[lane] !== undefined),
  );
  const visible = live.filter((row) => !live.some((other) => hides(other, row)));
  return visible.map((row) => {
    const namesake = visible.some(({ name, id }) => name === row.name && id !== row.id);
    return { ...row, label: namesake && row.function !== latest?.function ? `${row.function}::${row.name}` : row.name };
  });
}
