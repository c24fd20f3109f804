import type { Launch, LineProfile } from "../api/types";
import { maxBy } from "../lib/format";
import { setFocus } from "../replay/state";
import { start } from "../state/actions";
import { messages } from "../state/preferences";
import { previousProfile, report, run, running } from "../state/run";
import { currentLine, cursorLine, ranText } from "../state/view";
import { adviceOf } from "../state/wording";
import { openFile } from "../state/workspace";
import { LaunchChoice } from "../threads/LaunchChoice";
import { Busy, Button, Empty, PlaceLink } from "../ui/controls";
import { CostTerms } from "./CostTerms";
import { Lines } from "./Lines";
import { costOf, counterpart, earlierLines, type Metric, read } from "./metrics";
import { Picture } from "./Picture";
import { profiled } from "./state";
import { Totals } from "./Totals";

const text = messages({
  invitation: [
    "Profile counts each line's cache lines, bank conflicts and divergence, and compares them with the ideal and with your previous profile.",
    "性能分析会统计每一行的缓存行、存储体冲突和分支分歧，并与理想值及上一次分析结果对比。",
  ],
  profile: ["Profile", "性能分析"],
  profiling: ["Profiling…", "正在分析…"],
  noLaunch: ["This run launched no kernel.", "这次运行没有启动核函数。"],
});

const excess = ({ counters }: LineProfile) =>
  (["global", "shared"] as const).reduce(
    (total, metric) => total + read(metric, counters).actual - read(metric, counters).ideal,
    0,
  );

export function ProfilePane() {
  if (!profiled.value || !report.value) return <NoProfile />;
  const { index, launch, lines } = profiled.value;
  const previous = previousProfile.value;
  const earlier = previous && counterpart(report.value, index, previous.report);
  const before = earlierLines(earlier, previous?.program.files, run.value?.program.files);
  const atCursor = lines.find((line) => line.file === openFile.value && currentLine(line) === cursorLine.value);
  const wasteful = maxBy(
    lines.filter((line) => excess(line) > 0),
    excess,
  );
  const selected =
    atCursor ??
    wasteful ??
    lines.find(({ advice }) => advice?.length) ??
    maxBy(
      lines.filter(({ samples }) => samples?.length),
      costOf,
    );
  return (
    <div class="pane">
      <LaunchChoice
        launches={report.value.launches}
        value={index}
        onChange={(next) => setFocus({ launch: next, block: [0, 0, 0] })}
      />
      <Totals launch={launch} earlier={earlier} />
      <Advice on={launch} />
      <CostTerms launch={launch} earlier={earlier} />
      <Lines launch={launch} lines={lines} selected={selected} before={before} />
      {selected && <Detail line={selected} />}
    </div>
  );
}

const Advice = ({ on }: { on: Launch | LineProfile }) =>
  adviceOf(on).map((tip) => (
    <p key={tip.text} class="callout" lang={tip.lang}>
      {tip.text}
    </p>
  ));

function Detail({ line }: { line: LineProfile }) {
  const { advice = [], samples = [] } = line;
  if (advice.length + samples.length === 0) return null;
  // The memory that wastes most comes first.
  const waste = (space: Metric) => read(space, line.counters).actual - read(space, line.counters).ideal;
  return (
    <section id="profile-detail">
      <p class="source-line">
        <PlaceLink place={line} /> <code>{ranText(line)}</code>
      </p>
      <Advice on={line} />
      {samples
        .toSorted((a, b) => waste(b.space) - waste(a.space))
        .map((sample) => (
          <Picture key={sample.space} sample={sample} />
        ))}
    </section>
  );
}

function NoProfile() {
  const asked = run.value?.mode === "profile";
  if (asked && running.value)
    return (
      <Empty>
        <Busy label={text.profiling} />
      </Empty>
    );
  return (
    <Empty>
      <p>{asked && report.value ? text.noLaunch : text.invitation}</p>
      <Button icon="profile" label={text.profile} onClick={() => start("profile")} />
    </Empty>
  );
}
