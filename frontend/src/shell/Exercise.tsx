import type { Example } from "gallery";
import { useState } from "preact/hooks";
import { type Harness, signatureOf } from "../exercises/harnesses";
import { hostSignature } from "../exercises/hostProgram";
import { DYNAMIC_BYTES } from "../exercises/judge";
import { Refusal } from "../exercises/Refusal";
import { exercise, judgement, solved } from "../exercises/state";
import { formatBytes } from "../lib/format";
import { open } from "../state/actions";
import { describeError } from "../state/notice";
import { language, messages } from "../state/preferences";
import { exampleProgram } from "../state/workspace";
import { Button } from "../ui/controls";

const states = messages({
  open: ["Mend the bug, then press Check.", "修复错误，然后点击“检查”。"],
  judging: ["Trying your answer on other data…", "正在用其他数据测试你的答案…"],
  solved: [
    "✓ Solved: the judge's trials are right, with no finding.",
    "✓ 已解决：评判的每次测试结果都正确，也没有发现问题。",
  ],
  refused: ["✗ Not solved yet.", "✗ 尚未解决。"],
  unjudged: ["No verdict. Press Check to try again.", "未能评判。请点击“检查”重试。"],
});

const text = messages({
  show: ["Show an answer", "查看答案"],
  hide: ["Hide the answer", "隐藏答案"],
  keep: ["Keep the signature:", "请保留函数签名："],
  rules: [
    (block: number | undefined, bytes: string) =>
      `The judge does not run main(). It launches the kernel on random data, ${block ? `in blocks of ${block} threads, ` : ""}with ${bytes} of dynamic Unified Buffer.`,
    (block, bytes) =>
      `评判时不运行 main()，而是用随机数据启动核函数，${block ? `每个线程块 ${block} 个线程，` : ""}动态统一缓冲区为 ${bytes}。`,
  ],
  earlier: [
    "This is an earlier form of the exercise, which the judge cannot try. Check still shows its findings.",
    "这是该练习的早期版本，无法评判。“检查”仍会显示其中的问题。",
  ],
  openPresent: ["Open the present one", "打开当前版本"],
});

function presentState(): keyof typeof states {
  if (solved.value) return "solved";
  if (!judgement.value) return "open";
  const { verdict, error } = judgement.value;
  if (error || verdict?.kind === "unfinished") return "unjudged";
  return verdict ? "refused" : "judging";
}

/** The task above a find-the-bug exercise, and the verdict on the answer. */
export function Exercise() {
  const [shown, setShown] = useState(false);
  if (!exercise.value) return null;
  const { entry, bug, harness } = exercise.value;
  if (harness.sizes.length === 0) return <Earlier entry={entry} />;
  const state = presentState();
  const { verdict, error } = (state !== "solved" && judgement.value) || {};
  const marked = (sign: string, code: string) => code.replace(/^/gm, `${sign} `);
  return (
    <div class="exercise" id="exercise" data-state={state}>
      <div class="row">
        <b class="grow" role="status">
          {states[state]}
        </b>
        <Button look="quiet" label={shown ? text.hide : text.show} onClick={() => setShown(!shown)} />
      </div>
      {shown && (
        <pre>
          <span class="bad">{marked("−", bug.wrong)}</span>
          {"\n"}
          <span class="good">{marked("+", bug.right)}</span>
        </pre>
      )}
      <div aria-live="polite">
        {verdict && <Refusal verdict={verdict} harness={harness} />}
        {error !== undefined && <p>{describeError(error)}</p>}
      </div>
      {state !== "solved" && <Task harness={harness} />}
    </div>
  );
}

const Task = ({ harness }: { harness: Harness }) => (
  <p class="muted" id="task">
    {harness.task[language.value]} {text.rules(harness.block, formatBytes(DYNAMIC_BYTES))} {text.keep}{" "}
    <code>{signatureOf(harness)}</code>
    {harness.hostFunction && (
      <>
        , <code>{hostSignature(harness.hostFunction)}</code>
      </>
    )}
  </p>
);

const Earlier = ({ entry }: { entry: Example }) => (
  <div class="exercise row" id="exercise" data-state="earlier">
    <span class="grow">{text.earlier}</span>
    <Button look="quiet" label={text.openPresent} onClick={() => open(exampleProgram(entry))} />
  </div>
);
