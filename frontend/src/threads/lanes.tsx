// How the panes draw and name a lane.
import { type Dim3, formatIndex, indexAt } from "../lib/dim3";
import { classes, formatCount } from "../lib/format";
import { laneOf } from "../lib/lanes";
import type { LaneState } from "../replay/blockState";
import { team, thread } from "../replay/state";
import { messages } from "../state/preferences";

export const stateNames = messages<Record<LaneState, string>>({
  active: ["active", "活跃"],
  masked: ["masked", "被屏蔽"],
  waiting: ["waiting", "等待中"],
  ready: ["ready", "就绪"],
  finished: ["finished", "已完成"],
  idle: ["idle", "空闲"],
  blamed: ["with a finding", "存在问题"],
  fault: ["faulted", "出错"],
  stopped: ["stopped", "被终止"],
  unfollowed: ["still running", "仍在运行"],
});

export const stateMeanings = messages<Record<LaneState, string>>({
  active: ["It runs this step.", "正在执行这一步。"],
  masked: ["Its warp is on a path that it did not take.", "所在线程束正在执行它没有选择的分支。"],
  waiting: ["It waits at a barrier for the rest of the block.", "正在屏障处等待线程块中的其他线程。"],
  ready: ["It is another warp's turn.", "现在轮到别的线程束。"],
  finished: ["It ran to its end.", "已执行完毕。"],
  idle: ["A condition turned it away before it touched memory.", "尚未访问内存就被条件挡住。"],
  blamed: ["A finding names it.", "有问题涉及此线程。"],
  fault: ["It ended the launch.", "它导致启动终止。"],
  stopped: ["It was still under way when the launch ended.", "启动终止时它还没有执行完。"],
  unfollowed: [
    "It goes on beyond the last step that the replay has reached.",
    "回放到达的最后一步之后，它仍在继续执行。",
  ],
});

export const names = messages({
  block: [(index: string) => `Block ${index}`, (index) => `线程块 ${index}`],
  warp: [(index: number) => `Warp ${index}`, (index) => `线程束 ${index}`],
  thread: [(index: string) => `Thread ${index}`, (index) => `线程 ${index}`],
  lane: [(index: number) => `lane ${index}`, (index) => `通道 ${index}`],
});

export const threadName = (number: number, shape: Dim3) => names.thread(formatIndex(indexAt(number, shape), shape));

export function selectThread(number: number): void {
  thread.value = number;
}

interface LaneProps {
  number: number;
  state: LaneState;
  selected: boolean;
  /** A finding names this thread. */
  blamed?: boolean;
}

export function Lane({ number, state, selected, blamed }: LaneProps) {
  const label = `${threadName(number, team.value?.shape ?? [number + 1, 1, 1])}, ${names.lane(laneOf(number))}: ${stateNames[state]}`;
  return (
    <button
      type="button"
      class={classes("lane", state, blamed && "blamed")}
      data-cell={number}
      title={label}
      aria-label={label}
      aria-pressed={selected}
      tabIndex={selected ? 0 : -1}
      onClick={() => selectThread(number)}
    />
  );
}

/** Counts the lanes in each state. */
export function Legend({ states }: { states: LaneState[] }) {
  const counts = (Object.keys(stateNames) as LaneState[]).map((state) => ({
    state,
    count: states.filter((other) => other === state).length,
  }));
  return (
    <ul class="legend">
      {counts
        .filter(({ count }) => count > 0)
        .map(({ state, count }) => (
          <li key={state} title={stateMeanings[state]}>
            <span class={`lane ${state}`} /> {formatCount(count)} {stateNames[state]}
          </li>
        ))}
    </ul>
  );
}
