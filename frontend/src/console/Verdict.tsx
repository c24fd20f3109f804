import { messages } from "../state/preferences";
import { run } from "../state/run";
import { editedSinceRun } from "../state/view";
import { Empty } from "../ui/controls";

const text = messages({
  clean: ["Check found nothing wrong.", "检查未发现任何问题。"],
  outdated: [
    "The program or its settings have changed since the last check. Check it again.",
    "上次检查之后，程序或设置已有修改。请重新检查。",
  ],
  noLaunch: ["No kernel was launched, so none was checked.", "没有启动任何核函数，因此没有核函数得到检查。"],
  failed: [
    "Check has no finding, but the program failed. See its output.",
    "检查没有报告问题，但程序运行失败。请查看输出。",
  ],
  silenced: [
    (count: number) => `Check has no finding beyond the ${count} that comments silence.`,
    (count) => `除了被注释屏蔽的 ${count} 个问题，检查没有其他发现。`,
  ],
  invitation: [
    "Check looks for races, bad addresses, uninitialised values and misused barriers.",
    "“检查”会查找数据竞争、非法地址、未初始化的值以及屏障误用。",
  ],
  earlier: [
    "These results are from before your last change. Run it again.",
    "这些结果来自你上次修改之前。请重新运行。",
  ],
});

function verdict(): string {
  const report = run.value?.mode === "check" ? run.value.log.report : undefined;
  if (!report || report.status === "cancelled") return text.invitation;
  if (editedSinceRun.value) return text.outdated;
  if (report.suppressed_findings) return text.silenced(report.suppressed_findings);
  if (report.launches.length === 0) return text.noLaunch;
  return report.status === "ok" ? text.clean : text.failed;
}

/** What an empty list of findings means. */
export const Verdict = () => <Empty>{verdict()}</Empty>;

/** Stands above results that the present program did not make. */
export const Outdated = () =>
  editedSinceRun.value ? (
    <p class="callout warning outdated" role="status">
      {text.earlier}
    </p>
  ) : null;
