import { signal } from "@preact/signals";
import { api } from "../api/client";
import { download } from "../lib/files";
import { Pipes } from "../pipes/Pipes";
import { notifyError } from "../state/notice";
import { perRun } from "../state/perRun";
import { messages } from "../state/preferences";
import { report, run, running } from "../state/run";
import { Button, Empty, Segments } from "../ui/controls";
import { RunTimeline } from "./RunTimeline";
import { tracksOf } from "./tracks";

const text = messages({
  invitation: [
    "As a program runs, its host calls, its streams and the blocks on each core appear here. So do the pipes of a hybrid kernel.",
    "程序运行时，主机调用、各条流以及每个核上的线程块都会显示在这里。混合核函数的流水线也在这里显示。",
  ],
  subject: ["What the timeline shows", "时间线显示的内容"],
  pipes: ["Pipes", "流水线"],
  streams: ["Host and streams", "主机与流"],
  trace: ["Download trace", "下载跟踪文件"],
});

const chosenSubject = perRun(() => signal<"pipes" | "streams">("pipes"));

export function TimelinePane() {
  const latest = run.value;
  const tracks = latest ? tracksOf(latest.log) : [];
  if (!latest?.id || tracks.length === 0) return <Empty>{text.invitation}</Empty>;
  const [id, subject] = [latest.id, chosenSubject()];
  const hybrid = report.value?.launches.some((launch) => launch.hybrid);
  const saveTrace = () => api.trace(id).then((trace) => download("trace.json", trace), notifyError);
  const traceButton = (
    <Button id="trace" icon="download" label={text.trace} disabled={running.value} onClick={saveTrace} />
  );
  return (
    <div class="pane" key={id}>
      {hybrid && (
        <div class="row spread">
          <Segments
            id="timeline-subject"
            label={text.subject}
            options={[
              ["pipes", text.pipes],
              ["streams", text.streams],
            ]}
            value={subject.value}
            onChange={(next) => {
              subject.value = next;
            }}
          />
          {traceButton}
        </div>
      )}
      {hybrid && subject.value === "pipes" && report.value ? (
        <Pipes run={id} report={report.value} />
      ) : (
        <RunTimeline tracks={tracks} log={latest.log} extra={!hybrid && traceButton} />
      )}
    </div>
  );
}
