import type { Report } from "../api/types";
import { formatCount } from "../lib/format";
import { Doubt } from "../replay/Doubt";
import { messages } from "../state/preferences";
import { whyInterpreted } from "../state/wording";
import { useTimeLimit } from "./timeLimit";

const text = messages({
  omitted: [
    (listed: string, all: string) => `The report and its totals have ${listed} of the ${all} launches that ran.`,
    (listed, all) => `共运行了 ${all} 次启动，报告及其合计只包含其中 ${listed} 次。`,
  ],
  interpreted: [
    (kernel: string, why: string) => `${kernel} was interpreted, which is slower: ${why}`,
    (kernel, why) => `${kernel} 以解释方式运行，因此较慢：${why}`,
  ],
});

/** What a report says of itself that is no finding. */
export function Caveats({ report, wantedLimit }: { report: Report; wantedLimit?: number }) {
  const { launches, omitted_launches: omitted = 0 } = report;
  const slow = launches.find(({ interpreted }) => interpreted);
  return (
    <>
      {omitted > 0 && (
        <p class="hint" id="omitted-launches">
          {text.omitted(formatCount(launches.length), formatCount(launches.length + omitted))}
        </p>
      )}
      {slow && (
        <p class="hint" id="interpreted">
          {text.interpreted(slow.kernel, whyInterpreted(slow).text)}
        </p>
      )}
      {wantedLimit !== undefined && <TimeLimit wanted={wantedLimit} />}
      <Doubt of={report} />
    </>
  );
}

function TimeLimit({ wanted }: { wanted: number }) {
  const { note } = useTimeLimit(wanted);
  return note ? (
    <p class="hint" id="time-limit-cut">
      {note}
    </p>
  ) : null;
}
