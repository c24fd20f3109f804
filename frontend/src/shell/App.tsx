import { Findings } from "../console/Findings";
import { Output } from "../console/Output";
import { Settings } from "../console/Settings";
import { Status } from "../console/Status";
import { Editor } from "../editor/Editor";
import { LaunchPane } from "../launch/LaunchPane";
import { ProfilePane } from "../profile/ProfilePane";
import { messages } from "../state/preferences";
import { findings } from "../state/run";
import { consoleTab, pane } from "../state/view";
import { generation } from "../state/workspace";
import { StepPane } from "../step/StepPane";
import { ThreadsPane } from "../threads/ThreadsPane";
import { TimelinePane } from "../timeline/TimelinePane";
import { Split } from "../ui/Split";
import { Tabs } from "../ui/Tabs";
import { WasmPane } from "../wasm/WasmPane";
import { Dialogs } from "./dialogs";
import { Exercise } from "./Exercise";
import { FileBar } from "./FileBar";
import { Notices } from "./Notices";
import { Toolbar } from "./Toolbar";

const text = messages({
  console: ["Console", "控制台"],
  output: ["Output", "输出"],
  findings: ["Findings", "问题"],
  settings: ["Settings", "设置"],
  views: ["Views", "视图"],
  threads: ["Threads", "线程"],
  step: ["Step", "单步"],
  timeline: ["Timeline", "时间线"],
  profile: ["Profile", "性能"],
  launch: ["Launch", "启动"],
});

export const App = () => (
  <>
    <Toolbar />
    <main>
      <Split direction="columns" percent={52}>
        <Split direction="rows" percent={70}>
          <div class="frame source">
            <FileBar />
            <Exercise key={generation.value} />
            <Editor />
          </div>
          <Console />
        </Split>
        <Views />
      </Split>
    </main>
    <Dialogs />
    <Notices />
  </>
);

function Console() {
  const found = findings.value;
  const severity = found.some((finding) => finding.severity === "error") ? "error" : "warning";
  const badge = found.length > 0 && <span class={`badge ${severity}`}>{found.length}</span>;
  return (
    <div class="frame console">
      <Tabs
        label={text.console}
        selected={consoleTab}
        tabs={[
          { name: "output", label: text.output, content: <Output /> },
          { name: "findings", label: text.findings, badge, content: <Findings /> },
          { name: "settings", label: text.settings, content: <Settings key={generation.value} /> },
        ]}
      >
        <Status />
      </Tabs>
    </div>
  );
}

const Views = () => (
  <div class="frame views">
    <Tabs
      label={text.views}
      selected={pane}
      tabs={[
        { name: "threads", label: text.threads, content: <ThreadsPane /> },
        { name: "step", label: text.step, content: <StepPane /> },
        { name: "timeline", label: text.timeline, content: <TimelinePane /> },
        { name: "profile", label: text.profile, content: <ProfilePane /> },
        { name: "wasm", label: "WebAssembly", content: <WasmPane key={generation.value} /> },
        { name: "launch", label: text.launch, content: <LaunchPane key={generation.value} /> },
      ]}
    />
  </div>
);
