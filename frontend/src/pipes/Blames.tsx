import { formatIndex } from "../lib/dim3";
import { setFocus } from "../replay/state";
import { messages } from "../state/preferences";
import { report } from "../state/run";
import { currentLine, reveal } from "../state/view";
import { kindName } from "../ui/kinds";
import type { Blame, Side } from "./blame";
import { CallChip } from "./CallCard";
import type { Call } from "./calls";

const text = messages({
  scalar: ["Scalar code", "标量代码"],
  block: [(index: string) => `Block ${index}`, (index) => `线程块 ${index}`],
  unordered: ["is not ordered with", "与右侧之间没有先后约束"],
});

/** The findings of a block, each with its one or two sides. */
export function Blames({ blames, selected, select }: { blames: Blame[]; selected?: Call; select(call: Call): void }) {
  if (blames.length === 0) return null;
  const chip = (side: Side) =>
    side.call ? <CallChip call={side.call} select={select} current={side.call === selected} /> : <Aside side={side} />;
  return (
    <ul id="blames">
      {blames.map(({ finding, sides: [own, other] }, n) => (
        <li key={n} class={`callout row ${finding.severity}`}>
          <b>{kindName(finding.kind)}</b>
          {own && chip(own)}
          {other && (
            <>
              <span title={text.unordered}>↔</span> {chip(other)}
            </>
          )}
        </li>
      ))}
    </ul>
  );
}

/** A side that is no call of this block's. */
function Aside({ side }: { side: Side }) {
  const { pipe, elsewhere } = side;
  const grid = elsewhere && report.value?.launches[elsewhere.launch]?.grid;
  const open = () => {
    reveal(side);
    if (elsewhere) setFocus(elsewhere);
  };
  return (
    <button type="button" class="call-chip" data-pipe={pipe} onClick={open}>
      <b>{pipe}</b> {elsewhere && grid ? text.block(formatIndex(elsewhere.block, grid)) : pipe === "S" && text.scalar}{" "}
      <span class="muted">:{currentLine(side) ?? side.line}</span>
    </button>
  );
}
