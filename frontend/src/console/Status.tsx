import { Refusal } from "../api/client";
import type { Status as ReportStatus } from "../api/types";
import { volume } from "../lib/dim3";
import { formatCount, formatDuration, sum } from "../lib/format";
import { messages } from "../state/preferences";
import { type Run, run } from "../state/run";
import { editedSinceRun } from "../state/view";

const endings = messages<Record<ReportStatus, string>>({
  ok: ["Finished", "运行完成"],
  failed: ["Failed", "运行失败"],
  fault: ["Found a fault", "发现错误"],
  limit: ["Reached a limit", "达到上限"],
  "compile-error": ["Did not compile", "编译失败"],
  cancelled: ["Stopped", "已停止"],
});

const text = messages({
  queued: ["Queued: waiting for a free worker…", "排队中：等待空闲的工作进程…"],
  compiling: ["Compiling…", "正在编译…"],
  running: ["Running…", "正在运行…"],
  reconnecting: ["Connection lost. Reconnecting…", "连接已断开，正在重连…"],
  stopping: ["Stopping…", "正在停止…"],
  stoppingLater: ["Connection lost. It stops once the server is back…", "连接已断开，恢复后即停止…"],
  checkingBounds: ["Checking its addresses…", "正在检查地址…"],
  noLaunch: ["no kernel launched", "未启动核函数"],
  fromForm: ["from the form", "由表单启动"],
  refused: ["Refused", "请求被拒绝"],
  notRun: ["Could not run", "无法运行"],
  blocks: [
    (done: string, total: string) => `${done} / ${total} blocks`,
    (done, total) => `${done} / ${total} 个线程块`,
  ],
  exit: [(code: number) => `exit status ${code}`, (code) => `退出码 ${code}`],
  kernels: [(time: string) => `kernels ${time}`, (time) => `核函数 ${time}`],
  edited: ["edited since", "之后有修改"],
});

function Progress({ latest }: { latest: Run }) {
  const { phase, latestLaunch: launch } = latest.log;
  const stopping = latest.stopping.value;
  if (latest.reconnecting.value) return <span class="busy">{stopping ? text.stoppingLater : text.reconnecting}</span>;
  if (stopping) return <span class="busy">{text.stopping}</span>;
  if (latest.bounds.value === "checking") return <span class="busy">{text.checkingBounds}</span>;
  return (
    <>
      <span class="busy">{text[phase]}</span>
      {launch && (
        <span class="muted row" aria-hidden="true">
          <progress value={launch.done} max={volume(launch.grid)} />
          {text.blocks(formatCount(launch.done), formatCount(volume(launch.grid)))}
        </span>
      )}
    </>
  );
}

function stateOf(latest: Run | undefined): string {
  if (!latest) return "idle";
  if (latest.failure.value) return "refused";
  return latest.log.report?.status ?? (latest.reconnecting.value ? "reconnecting" : latest.log.phase);
}

/** One line on how the latest run is going, or how it went. */
export function Status() {
  const latest = run.value;
  const report = latest?.log.report;
  const details = [
    report?.exit_code && text.exit(report.exit_code),
    report?.launches.length && text.kernels(formatDuration(sum(report.launches.map(({ ms }) => ms)), 2)),
    report?.launches.length && latest?.launched && text.fromForm,
    report?.status === "ok" && report.launches.length === 0 && latest?.mode !== "run" && text.noLaunch,
  ];
  const outdated = report !== undefined && editedSinceRun.value;
  return (
    <div id="status" class="status" role="status" data-state={stateOf(latest)} data-outdated={outdated}>
      {latest?.active && <Progress latest={latest} />}
      {latest?.failure.value !== undefined && (
        <b>{latest.failure.value instanceof Refusal ? text.refused : text.notRun}</b>
      )}
      {report && (
        <>
          <b>{endings[report.status]}</b>
          <span class="muted">{[outdated && text.edited, ...details].filter(Boolean).join(" · ")}</span>
        </>
      )}
    </div>
  );
}
