import { ALL_LANES, range } from "../lib/lanes";
import { start } from "../state/actions";
import { messages } from "../state/preferences";
import { Button } from "../ui/controls";

const text = messages({
  title: ["One kernel, run by many threads", "一个核函数，由许多线程同时执行"],
  grid: ["Grid", "网格 Grid"],
  gridIs: [
    "A launch is a grid of blocks. They run in any order, on any core.",
    "一次启动就是一个由线程块组成的网格。各线程块可按任意顺序在任意核上运行。",
  ],
  block: ["Block", "线程块 Block"],
  blockIs: [
    "A block's threads share fast memory, and can wait for each other.",
    "同一线程块的线程共用高速内存，并且可以互相等待。",
  ],
  warp: ["Warp", "线程束 Warp"],
  warpIs: [
    "32 threads, its lanes, run each instruction together. Those that skip a branch are masked.",
    "32 个线程（即通道）同时执行每条指令。不进入某个分支的通道会被屏蔽。",
  ],
  run: ["Run it and see", "运行看看"],
});

/** What a grid, a block and a warp are, for someone who has run nothing yet. */
export const Primer = () => (
  <div class="primer">
    <h2>{text.title}</h2>
    <h3>{text.grid}</h3>
    <p>{text.gridIs}</p>
    <div class="primer-grid" aria-hidden="true">
      {range(4).map((block) => (
        <span key={block} class={block === 3 ? "block chosen" : "block"}>
          {block}
        </span>
      ))}
    </div>
    <h3>{text.block}</h3>
    <p>{text.blockIs}</p>
    <div class="primer-block" aria-hidden="true">
      {range(8).map((warp) => (
        <span key={warp} class={warp === 7 ? "chosen" : undefined} />
      ))}
    </div>
    <h3>{text.warp}</h3>
    <p>{text.warpIs}</p>
    <div class="lanes" aria-hidden="true">
      {ALL_LANES.map((lane) => (
        <span key={lane} class={lane < 8 ? "lane active" : "lane masked"} />
      ))}
    </div>
    <Button look="primary" icon="run" label={text.run} onClick={() => start("run")} />
  </div>
);
