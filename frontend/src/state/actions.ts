// What the toolbar's buttons do.
import { batch } from "@preact/signals";
import { api } from "../api/client";
import type { LaunchRequest, Mode, Report, RunRequest } from "../api/types";
import { chosenKernel, readLaunch } from "../launch/form";
import { moduleRequest } from "../launch/module";
import { indexAt, volume } from "../lib/dim3";
import { maxBy } from "../lib/format";
import { needsLaunchForm } from "../lib/source";
import { COST } from "../profile/metrics";
import { setFocus } from "../replay/state";
import { Complaint } from "./notice";
import { messages } from "./preferences";
import type { Program } from "./program";
import { Run, replaceRun, reportOfNoRun, run } from "./run";
import { unreadSettings } from "./settings";
import { consoleTab, dialog, pane, reveal } from "./view";
import { type Draft, openProgram, program, usesLaunchForm } from "./workspace";

const text = messages({
  noKernel: [
    "There is no kernel to launch. For a template, name an instance in the Launch pane.",
    "没有可启动的核函数。如果是模板，请在“启动”面板中指定实例。",
  ],
});

/** The last block shows the ragged edge of the data, but to replay it means running all the others first. */
const MOST_BLOCKS_TO_OPEN_LAST = 64;

/** Gives the request that launches the form's kernel, or the report of why it does not compile. */
export async function launchRequest(
  source: Program,
  mode: Mode,
  signal?: AbortSignal,
): Promise<LaunchRequest | Report> {
  const { files, defines, seed, timeout_ms } = source;
  const { id, kernels, findings } = await api.compile(moduleRequest(source), signal);
  const status = findings.some(({ kind }) => kind === "limit" || kind === "timeout") ? "limit" : "compile-error";
  if (!id) return reportOfNoRun(status, findings);
  const kernel = chosenKernel(source.launch, kernels);
  if (!kernel) throw new Complaint(() => text.noKernel);
  return { ...(await readLaunch(source.launch, kernel)), mode, seed, timeout_ms, defines, files };
}

function runRequest({ files, defines, args, stdin, inputs, seed, timeout_ms }: Program, mode: Mode): RunRequest {
  return { files, defines, args, stdin, inputs, mode, seed, timeout_ms };
}

/** Runs the program, or launches the form's kernel. Gives the report, unless another run has begun since. */
export async function start(mode: Mode, fromForm = needsLaunchForm(program.value.files)): Promise<Report | undefined> {
  const next = new Run(mode, program.value, fromForm);
  const [unread] = Object.values(unreadSettings.value);
  batch(() => {
    setFocus(undefined);
    replaceRun(next);
    consoleTab.value = unread ? "settings" : "output";
    if (mode === "profile") pane.value = "profile";
    else if (pane.value === "profile") pane.value = fromForm ? "launch" : "threads";
  });
  await next.perform(async (stopped) => {
    if (unread) throw new Complaint(unread.problem);
    return fromForm ? launchRequest(next.program, mode, stopped) : runRequest(next.program, mode);
  });
  const { report } = next.log;
  if (run.value !== next || !report) return undefined;
  batch(() => present(report, mode));
  return report;
}

/** Turns the page to what matters most in a report. */
function present({ findings, launches }: Report, mode: Mode): void {
  const error = findings.find(({ severity }) => severity === "error");
  if (error || (mode === "check" && findings.length > 0)) consoleTab.value = "findings";
  if (error) reveal(error.called_from ?? error);

  if (error?.block) {
    setFocus({ launch: error.launch ?? 0, block: error.block });
    return;
  }
  const blamed = launches[error?.launch ?? -1] ?? launches.find(({ kernel }) => kernel === error?.kernel);
  const launch = blamed ?? maxBy(launches, ({ counters }) => counters?.[COST] ?? 0);
  if (!launch) return;
  const blocks = volume(launch.grid);
  const usual = indexAt(mode !== "profile" && blocks <= MOST_BLOCKS_TO_OPEN_LAST ? blocks - 1 : 0, launch.grid);
  setFocus({ launch: launches.indexOf(launch), block: usual });
}

/** Replaces what is in the editor. A draft stays in the browser. */
export function open(opened: Program, draft?: Draft): void {
  batch(() => {
    setFocus(undefined);
    replaceRun(undefined);
    openProgram(opened, draft);
    dialog.value = undefined;
    consoleTab.value = "output";
    pane.value = usesLaunchForm.value ? "launch" : "threads";
  });
}
