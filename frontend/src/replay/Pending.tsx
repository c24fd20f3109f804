import { useEffect } from "preact/hooks";
import type { Report } from "../api/types";
import { volume } from "../lib/dim3";
import { sum } from "../lib/format";
import { messages } from "../state/preferences";
import { report, running } from "../state/run";
import { Busy, Button, Empty, Failure } from "../ui/controls";
import { showBlock } from "./navigation";
import { failure, focus, loading } from "./state";

const text = messages({
  recording: ["Replaying the block…", "正在回放线程块…"],
  slow: [
    "To show a block's threads, the program runs again up to that block.",
    "要显示线程块中的线程，需要重新运行程序直到该线程块。",
  ],
  record: ["Replay this block", "回放此线程块"],
  running: ["The threads appear when the run has ended.", "运行结束后即可查看线程。"],
  noLaunch: ["This run launched no kernel.", "这次运行没有启动核函数。"],
});

const QUICK_MS = 500;
/** A small run's time is mostly that of compiling its kernels, or of a busy server. */
const FEW_THREADS = 65536;
/** A hybrid launch does not tell its threads, and takes longer to compile. */
const QUICK_HYBRID_MS = 5000;

/** Whether a replay is cheap enough to make without being asked. */
export function isQuick({ status, launches }: Report): boolean {
  if (status === "limit" || status === "cancelled") return false;
  const threads = sum(launches.map(({ grid, block }) => volume(grid) * volume(block)));
  const time = sum(launches.map(({ ms }) => ms));
  if (launches.some(({ hybrid }) => hybrid) && time >= QUICK_HYBRID_MS) return false;
  return threads <= FEW_THREADS || time < QUICK_MS;
}

/** Stands in for a recording: fetches the block in focus, or says why there is none. */
export function Pending() {
  const [block, ended] = [focus.value, report.value];
  const quick = ended !== undefined && isQuick(ended);
  const replay = () => focus.value && showBlock(focus.value);
  useEffect(() => {
    if (quick && !loading.value && !failure.value) void replay();
  }, [block, quick]);

  if (failure.value) return <Failure error={failure.value} retry={replay} />;
  if (!block) return <Empty>{running.value ? text.running : text.noLaunch}</Empty>;
  if (loading.value || quick)
    return (
      <Empty>
        <Busy label={text.recording} />
      </Empty>
    );
  return (
    <Empty>
      <p>{text.slow}</p>
      <Button id="replay" label={text.record} onClick={replay} />
    </Empty>
  );
}
