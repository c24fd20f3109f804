import type { Buffer, Finding, Scalar } from "../api/types";
import { formatCount } from "../lib/format";
import { openStep } from "../replay/navigation";
import { notify, notifyError } from "../state/notice";
import { messages } from "../state/preferences";
import { type Run, run } from "../state/run";
import { Button } from "../ui/controls";
import { firstWrong, mismatchAt } from "./wrong";

const text = messages({
  matches: [(name: string) => `✓ ${name} is as expected.`, (name) => `✓ ${name} 与预期一致。`],
  differs: [
    (wrong: string, all: string) => `Wrong elements: ${wrong} of ${all}.`,
    (wrong, all) => `${all} 个元素中有 ${wrong} 个不符。`,
  ],
  element: [
    (name: string, got: string, wanted: string) => `${name} is ${got}, and should be ${wanted}.`,
    (name, got, wanted) => `${name} 为 ${got}，应为 ${wanted}。`,
  ],
  writer: ["Go to its writer", "跳转到写入位置"],
  unwritten: [(name: string) => `Nothing wrote ${name}.`, (name) => `${name} 从未被写入。`],
  unknown: [
    "Its writer was not found. If the results differ from run to run, set a seed.",
    "未能找到写入位置。如果每次运行的结果不同，请设置种子。",
  ],
});

export const describeWrong = (name: string, got: string, wanted: Scalar) => text.element(name, got, `${wanted}`);

async function openWriter(finding: Finding | undefined): Promise<void> {
  const { launch = 0, block, mismatch } = finding ?? {};
  const { writer, first, address } = mismatch ?? {};
  if (block && address !== undefined) await openStep({ launch, block, address, dtype: first?.dtype });
  else notify(() => (first && writer === "none" ? text.unwritten(first.name) : text.unknown));
}

/** Goes to the step that last wrote a wrong element. */
export async function goToWriter(of: Run, finding: Finding, buffer: Buffer, index: number, wanted: Scalar) {
  const isFirst = finding.mismatch && index === firstWrong(buffer, finding.mismatch);
  const own = isFirst
    ? finding
    : of.launch && (await mismatchAt(of.launch, buffer, index, wanted, of.abandoned.signal));
  if (run.value === of) await openWriter(own);
}

/** Says whether a buffer is what was expected of it. */
export function Comparison({ name, finding }: { name: string; finding?: Finding }) {
  if (!finding?.mismatch)
    return (
      <p class="good" id="comparison">
        {text.matches(name)}
      </p>
    );
  const { differing, elements, first, writer } = finding.mismatch;
  return (
    <p class="callout error row" id="comparison">
      {text.differs(formatCount(differing), formatCount(elements))} {text.element(first.name, first.got, first.wanted)}{" "}
      {writer === "none" ? (
        text.unwritten(first.name)
      ) : (
        <Button
          id="go-to-writer"
          icon="next"
          label={text.writer}
          onClick={() => openWriter(finding).catch(notifyError)}
        />
      )}
    </p>
  );
}
