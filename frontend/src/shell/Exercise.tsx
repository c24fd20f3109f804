import { useState } from "preact/hooks";
import { messages } from "../state/preferences";
import { report, run } from "../state/run";
import { editedSinceRun } from "../state/view";
import { example } from "../state/workspace";
import { Button } from "../ui/controls";

const text = messages({
  task: ["Find the bug, and mend it until Check finds nothing.", "找出并修复错误，直到“检查”不再报告问题。"],
  solved: ["✓ Solved: the program passes, and Check finds nothing.", "✓ 已解决：程序通过，“检查”也未发现问题。"],
  show: ["Show an answer", "查看答案"],
  hide: ["Hide the answer", "隐藏答案"],
});

/** The task above a find-the-bug exercise. */
export function Exercise() {
  const [shown, setShown] = useState(false);
  const bug = example.value?.bug;
  if (!bug) return null;
  const { status, findings = [], stdout = "" } = report.value ?? {};
  const solved =
    run.value?.mode === "check" &&
    status === "ok" &&
    findings.length === 0 &&
    stdout.includes("PASS") &&
    !editedSinceRun.value;
  const marked = (sign: string, code: string) => code.replace(/^/gm, `${sign} `);
  return (
    <div class="exercise" id="exercise">
      <div class="row">
        <span class={solved ? "good grow" : "grow"} role="status">
          {solved ? text.solved : text.task}
        </span>
        <Button look="quiet" label={shown ? text.hide : text.show} onClick={() => setShown(!shown)} />
      </div>
      {shown && (
        <pre>
          <span class="bad">{marked("−", bug.wrong)}</span>
          {"\n"}
          <span class="good">{marked("+", bug.right)}</span>
        </pre>
      )}
    </div>
  );
}
