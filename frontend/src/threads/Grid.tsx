import { useState } from "preact/hooks";
import type { Finding } from "../api/types";
import { type Dim3, formatIndex, indexAt, linear, parseDim3, rank, sameDim3, volume } from "../lib/dim3";
import { classes, formatCount, plural } from "../lib/format";
import { range } from "../lib/lanes";
import { showBlock } from "../replay/navigation";
import { messages } from "../state/preferences";
import { Pager } from "../ui/controls";
import { arrowKeys } from "../ui/keys";
import { names } from "./lanes";

const text = messages({
  grid: ["Grid", "网格"],
  size: [
    (blocks: number, threads: number) => `${plural(blocks, "block")} of ${plural(threads, "thread")}`,
    (blocks, threads) => `${formatCount(blocks)} 个线程块，每块 ${formatCount(threads)} 个线程`,
  ],
  blocks: [(blocks: number) => plural(blocks, "block"), (blocks) => `${formatCount(blocks)} 个线程块`],
  goTo: ["Go to block", "转到线程块"],
  blamed: [", has a finding", "，存在问题"],
});

const PAGE_BLOCKS = 32;
const MOST_COLUMNS = 8;

interface Props {
  launch: number;
  grid: Dim3;
  block: Dim3;
  hybrid?: boolean;
  selected?: Dim3;
  findings: Finding[];
  /** While the launch runs, whether the block with a number has ended. */
  ended?(block: number): boolean;
}

export function Grid({ launch, grid, block, hybrid, selected, findings, ended }: Props) {
  const blocks = volume(grid);
  const chosen = selected ? linear(selected, grid) : 0;
  // A narrow grid of several rows keeps its shape.
  const columns =
    rank(grid) > 1 && grid[0] > 1 && grid[0] <= MOST_COLUMNS ? grid[0] : Math.min(Math.max(blocks, 4), MOST_COLUMNS);
  const size = columns * Math.floor(PAGE_BLOCKS / Math.max(columns, MOST_COLUMNS));
  const [turned, setTurned] = useState({ from: -1, first: 0 });
  const first = turned.from === chosen ? turned.first : chosen - (chosen % size);
  const shown = range(Math.min(size, blocks - first), first);
  const tabStop = shown.includes(chosen) ? chosen : first;

  const goTo = (field: HTMLInputElement) => {
    const typed = parseDim3(field.value, 0);
    const valid = typed?.every((value, axis) => value < (grid[axis] ?? 0));
    field.ariaInvalid = `${!valid}`;
    if (typed && valid) void showBlock({ launch, block: typed });
  };
  return (
    <section id="grid">
      <header>
        <h3>{text.grid}</h3>
        <span class="muted grow">{hybrid ? text.blocks(blocks) : text.size(blocks, volume(block))}</span>
        {blocks > size && !ended && (
          <input
            id="go-to-block"
            class="short"
            placeholder={text.goTo}
            aria-label={text.goTo}
            onChange={(event) => goTo(event.currentTarget)}
          />
        )}
        <Pager first={first} size={size} total={blocks} onChange={(next) => setTurned({ from: chosen, first: next })} />
      </header>
      <fieldset class="blocks" aria-label={text.grid} style={{ "--columns": columns }} onKeyDown={arrowKeys(columns)}>
        {shown.map((number) => {
          const index = indexAt(number, grid);
          const blamed = findings.some((finding) => finding.block && sameDim3(finding.block, index));
          return (
            <button
              type="button"
              key={number}
              class={classes("block", blamed && "blamed", ended && !ended(number) && "pending")}
              data-cell={number}
              aria-label={names.block(formatIndex(index, grid)) + (blamed ? text.blamed : "")}
              aria-pressed={selected !== undefined && number === chosen}
              tabIndex={number === tabStop ? 0 : -1}
              disabled={ended !== undefined}
              onClick={() => showBlock({ launch, block: index })}
            >
              {formatIndex(index, grid)}
            </button>
          );
        })}
      </fieldset>
    </section>
  );
}
