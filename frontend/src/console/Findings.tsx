import type { Finding } from "../api/types";
import { baseName } from "../lib/files";
import { formatCount } from "../lib/format";
import { openFinding } from "../replay/navigation";
import { messages } from "../state/preferences";
import { findings, report, running } from "../state/run";
import { revealPresent } from "../state/view";
import { Button, CalledFrom, PlaceLink } from "../ui/controls";
import { findingName } from "../ui/kinds";
import { Said } from "../ui/Said";
import { Verdict } from "./Verdict";

const text = messages({
  error: ["error", "错误"],
  warning: ["warning", "警告"],
  times: [(count: string) => `${count} times`, (count) => `${count} 次`],
  step: ["Go to its step", "跳转到该步骤"],
  calledFrom: ["called from", "调用自"],
  omitted: [(count: string) => `${count} more are not listed.`, (count) => `另有 ${count} 个未列出。`],
  noCompile: ["The source does not compile:", "源码无法编译："],
});

/** More than anyone reads, and few enough to draw at once. */
const MOST_LISTED = 200;

export function Findings() {
  const all = findings.value;
  if (all.length === 0) return <Verdict />;
  const omitted = Math.max(all.length - MOST_LISTED, 0) + (report.value?.omitted_findings ?? 0);
  return (
    <ol class="findings">
      {all.slice(0, MOST_LISTED).map((finding, n) => (
        <Entry key={n} finding={finding} />
      ))}
      {omitted > 0 && <li class="muted">{text.omitted(formatCount(omitted))}</li>}
    </ol>
  );
}

function Entry({ finding }: { finding: Finding }) {
  const { severity, kind, count = 1, block, notes, stack = [] } = finding;
  const callers = stack.filter(({ file, line }) => file && (file !== finding.file || line !== finding.line));
  return (
    <li class={`finding ${severity}`} data-kind={kind}>
      <header>
        <button type="button" class="link remark-title" title={text[severity]} onClick={() => openFinding(finding)}>
          {findingName(finding)}
        </button>
        <PlaceLink place={finding} />
        <span class="muted grow">{count > 1 && text.times(formatCount(count))}</span>
        {block && (
          <Button
            look="quiet"
            icon="next"
            label={text.step}
            disabled={running.value}
            onClick={() => openFinding(finding)}
          />
        )}
      </header>
      <p>
        <Said of={finding} />
      </p>
      {callers.map((caller, n) => (
        <p key={n} class="note">
          {text.calledFrom} <PlaceLink place={caller} />
        </p>
      ))}
      {notes?.map((note, n) => (
        <p key={n} class="note">
          <PlaceLink place={note} /> <Said of={note} />
          <CalledFrom place={note} />
        </p>
      ))}
    </li>
  );
}

/** The errors of a compilation of the present source, for a pane that can show nothing else. */
export const CompileErrors = ({ findings: found }: { findings: Finding[] }) => (
  <div class="callout error compile-errors" role="status">
    <h3>{text.noCompile}</h3>
    {found.slice(0, MOST_LISTED).map((finding, n) => (
      <p key={n}>
        {finding.file && (
          <button type="button" class="link place" onClick={() => revealPresent(finding)}>
            {baseName(finding.file)}:{finding.line}
          </button>
        )}{" "}
        <Said of={finding} />
      </p>
    ))}
  </div>
);
