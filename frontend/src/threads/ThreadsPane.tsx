import { linear } from "../lib/dim3";
import { Doubt } from "../replay/Doubt";
import { showBlock } from "../replay/navigation";
import { Pending } from "../replay/Pending";
import { failure, focus, recording, thread } from "../replay/state";
import type { RunLog } from "../state/log";
import { findings, run } from "../state/run";
import { Failure } from "../ui/controls";
import { Block } from "./Block";
import { Grid } from "./Grid";
import { LaunchChoice, launchName } from "./LaunchChoice";
import { Primer } from "./Primer";
import { ThreadCard } from "./ThreadCard";

export function ThreadsPane() {
  const log = run.value?.log;
  if (!log || run.value?.failure.value) return <Primer />;
  if (!log.report) return <LiveGrid log={log} />;
  const { launches } = log.report;
  const [at, recorded] = [focus.value, recording.value];
  // A report lists only so many launches.
  const launch = at && (launches[at.launch] ?? (recorded && { ...recorded, block: recorded.block_dim }));
  if (!launch) return <Pending />;

  // A span that sums up blocks of several cores' turns does not tell which ran where.
  const span = log.spanOf(at.launch, linear(at.block, launch.grid));
  const core = span && span.count === span.last - span.first + 1 ? span.core : undefined;
  const own = findings.value.filter((finding) => finding.launch === at.launch);
  return (
    <div class="pane">
      <LaunchChoice
        unlisted={at.launch >= launches.length ? launch : undefined}
        launches={launches}
        value={at.launch}
        onChange={(next) => showBlock({ launch: next, block: [0, 0, 0] })}
      />
      <Grid
        key={at.launch}
        launch={at.launch}
        grid={launch.grid}
        block={launch.block}
        hybrid={launch.hybrid}
        selected={at.block}
        findings={own}
      />
      {recorded ? (
        <>
          {failure.value !== undefined && <Failure error={failure.value} />}
          <Doubt of={recorded} />
          <Block recording={recorded} core={core} />
          <ThreadCard recording={recorded} thread={thread.value} />
        </>
      ) : (
        <Pending />
      )}
    </div>
  );
}

function LiveGrid({ log }: { log: RunLog }) {
  const launch = run.value?.log.latestLaunch;
  return (
    <div class="pane">
      {launch && (
        <>
          <code class="launch-name">{launchName(launch)}</code>
          <Grid
            key={launch.launch}
            {...launch}
            findings={[]}
            ended={(block) => log.spanOf(launch.launch, block) !== undefined}
          />
        </>
      )}
      <Pending />
    </div>
  );
}
