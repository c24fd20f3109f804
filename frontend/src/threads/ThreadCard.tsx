import type { Recording } from "../api/types";
import { AXES, formatIndex, indexAt, rank } from "../lib/dim3";
import { classes } from "../lib/format";
import { laneOf, warpOf } from "../lib/lanes";
import { openFinding, stepThrough } from "../replay/navigation";
import { blames, laneStates, team } from "../replay/state";
import { messages } from "../state/preferences";
import { Button, PlaceLink } from "../ui/controls";
import { findingName } from "../ui/kinds";
import { names, stateMeanings, stateNames } from "./lanes";

const text = messages({
  stepThrough: ["Step through it", "单步执行"],
  global: [(axis: string) => `Global ${axis || "index"}`, (axis) => `全局${axis ? ` ${axis}` : "索引"}`],
});

/**
 * One thread's indices, and its global index worked out along each axis in use.
 * A hybrid kernel has no such index: its scalar code deals out the data, perhaps in many calls of different sizes.
 */
export function ThreadCard({ recording, thread }: { recording: Recording; thread: number }) {
  const { grid, block, hybrid } = recording;
  const [extent, state] = [team.value?.shape, laneStates.value?.[thread]];
  if (!extent || !state) return null;
  const index = indexAt(thread, extent);
  const axes = AXES.slice(0, Math.max(rank(grid), rank(extent)));
  return (
    <section id="thread" class="thread-card">
      <header>
        <h3>{names.thread(formatIndex(index, extent))}</h3>
        <span class="muted grow">
          {names.warp(warpOf(thread))}, {names.lane(laneOf(thread))} · <b>{stateNames[state]}</b> ·{" "}
          {stateMeanings[state]}
        </span>
      </header>
      {blames.value.get(thread)?.map((finding, n) => (
        <p key={n} class="blame">
          <button type="button" class="link" onClick={() => openFinding(finding)}>
            {findingName(finding)}
          </button>{" "}
          <PlaceLink place={finding} />
        </p>
      ))}
      <div class="row">
        <table class={classes("formula grow", hybrid && "terms")}>
          <tbody>
            {axes.map((axis, i) => {
              const [blockIdx = 0, blockDim = 1, threadIdx = 0] = [block[i], extent[i], index[i]];
              return (
                <tr key={axis}>
                  <Term name={`blockIdx.${axis}`} value={blockIdx} />
                  {!hybrid && <td>×</td>}
                  <Term name={`blockDim.${axis}`} value={blockDim} />
                  {!hybrid && <td>+</td>}
                  <Term name={`threadIdx.${axis}`} value={threadIdx} />
                  {!hybrid && (
                    <>
                      <td>=</td>
                      <Term name={text.global(axes.length > 1 ? axis : "")} value={blockIdx * blockDim + threadIdx} />
                    </>
                  )}
                </tr>
              );
            })}
          </tbody>
        </table>
        <Button id="step-through" icon="next" label={text.stepThrough} onClick={stepThrough} />
      </div>
    </section>
  );
}

const Term = ({ name, value }: { name: string; value: number }) => (
  <td>
    <small>{name}</small> <b>{value}</b>
  </td>
);
