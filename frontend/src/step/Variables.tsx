import { useLayoutEffect, useRef } from "preact/hooks";
import type { Recording } from "../api/types";
import { volume } from "../lib/dim3";
import { classes } from "../lib/format";
import { hasLane, laneOf, range, WARP_SIZE, warpOf } from "../lib/lanes";
import { stepAt } from "../replay/blockState";
import { team } from "../replay/state";
import { type VariableRow, variablesAt } from "../replay/variables";
import { messages } from "../state/preferences";
import { names, selectThread } from "../threads/lanes";

const text = messages({
  variables: ["Variables", "变量"],
  lane: ["Lane", "通道"],
  none: ["No variable is set yet.", "尚未设置任何变量。"],
  truncated: [
    "The block has more variables, or members of one, than are listed.",
    "此线程块的变量或其成员过多，未全部列出。",
  ],
  mask: [(runs: string, all: string) => `lanes ${runs} of ${all}`, (runs, all) => `通道 ${runs}（共 ${all} 个）`],
  noLanes: ["no lanes", "无通道"],
  uniform: ["In every lane:", "所有通道相同："],
});

/** Each lane's variables in the selected thread's warp. Those that are the same in all stand apart, once. */
export function Variables({ recording, step, thread }: { recording: Recording; step: number; thread: number }) {
  const [now, threads] = [stepAt(recording, step), team.value];
  // The work of a pipe, and the start of a function, show the variables of scalar code.
  const [call, shape] = now?.work ? [] : [now?.call, threads?.shape];
  const [warp, selected] = shape ? [warpOf(thread), laneOf(thread)] : [0, 0];
  const lanes = range(shape ? Math.min(WARP_SIZE, volume(shape) - warp * WARP_SIZE) : 1);
  const rows = variablesAt(recording, step, warp, call);
  const shown = ({ values, object, role }: VariableRow) => {
    if (role === "mask")
      return values[0]
        ?.replace(/^lanes (.*) of (\d+)$/, (_, runs, all) => text.mask(runs, all))
        .replace("no lanes", text.noLanes);
    const tensor = recording.objects[object ?? -1];
    if (!tensor) return values[0];
    const place = tensor.space === "shared" ? `UB + ${tensor.address}` : `0x${tensor.address.toString(16)}`;
    return `${tensor.dtype}[${values[0]?.startsWith("up to") ? "≤" : ""}${tensor.length}] @ ${place}`;
  };
  const isUniform = ({ values }: VariableRow) => lanes.every((lane) => values[lane] === values[0]);
  const [uniform, varying] = [rows.filter(isUniform), rows.filter((row) => !isUniform(row))];

  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const [box, cell] = [scroller.current, scroller.current?.querySelector<HTMLElement>("th.selected")];
    if (box && cell) box.scrollLeft = cell.offsetLeft - box.clientWidth / 2;
  }, [selected, varying.length > 0]);

  return (
    <section id="variables">
      <header>
        <h3>{text.variables}</h3>
        {shape && <span class="muted">{names.warp(warp)}</span>}
      </header>
      {recording.variables_truncated && <p class="muted">{text.truncated}</p>}
      {rows.length === 0 && <p class="muted">{text.none}</p>}
      {varying.length > 0 && (
        <div class="scroller" ref={scroller}>
          <table class="values">
            <thead>
              <tr>
                <th>{text.lane}</th>
                {lanes.map((lane) => (
                  <th
                    key={lane}
                    scope="col"
                    class={classes(lane === selected && "selected")}
                    onClick={() => selectThread(warp * WARP_SIZE + lane)}
                  >
                    {lane}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {varying.map((row) => (
                <tr key={row.id} data-variable={row.label}>
                  <th scope="row" title={`${row.type} · ${row.function}`}>
                    {row.label}
                  </th>
                  {lanes.map((lane) => (
                    <td
                      key={lane}
                      class={classes(lane === selected && "selected", hasLane(row.changed, lane) && "changed")}
                    >
                      {row.values[lane] ?? "·"}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      {uniform.length > 0 && (
        <p class="uniform">
          {shape && <span class="muted">{text.uniform}</span>}
          {uniform.map((row) => (
            <code key={row.id} class={classes(row.changed !== 0 && "changed")} title={`${row.type} · ${row.function}`}>
              {row.label} = {shown(row)}
            </code>
          ))}
        </p>
      )}
    </section>
  );
}
