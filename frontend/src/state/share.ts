import { api, Refusal } from "../api/client";
import { equal } from "../lib/equal";
import { goTo, showBlock, study } from "../replay/navigation";
import { focus, recording, step, studied, thread } from "../replay/state";
import { open, start } from "./actions";
import { notify, notifyError } from "./notice";
import { messages } from "./preferences";
import { isProgram, toProgram, toViewpoint, type Viewpoint } from "./program";
import { report, run } from "./run";
import { consoleTab, dialog, editedSinceRun, pane } from "./view";
import { openFile, program } from "./workspace";

const text = messages({
  title: ["Share", "分享"],
  whole: [
    "Anyone with this link gets the source, the settings and the seed, and lands where you are now.",
    "任何人打开此链接，都会得到源码、设置和种子，并定位到你当前的位置。",
  ],
  source: [
    "Anyone with this link gets the source, the settings and the seed.",
    "任何人打开此链接，都会得到源码、设置和种子。",
  ],
  missing: ["This server does not have that share link.", "此服务器上没有这个分享链接。"],
  unreadable: ["That share link holds no program that this page can read.", "此页面无法读取该分享链接中的程序。"],
});

const PARAMETER = "share";

function viewpoint(): Viewpoint {
  const looking = { file: openFile.value, pane: pane.value, console: consoleTab.value };
  const latest = run.value;
  // Results belong to the program that ran, so after an edit there are none to point at.
  if (!latest || editedSinceRun.value || !report.value || report.value.status === "cancelled") return looking;
  const position = focus.value && { ...focus.value, step: step.value, thread: thread.value };
  const { mark, own } = studied.value ?? {};
  const finding = mark &&
    own && { launch: own.launch, block: own.block, step: mark.step, kind: mark.kind, thread: mark.thread };
  return { ...looking, mode: latest.mode, launched: latest.launched, position, finding };
}

export async function share(): Promise<void> {
  const content = { ...program.value, view: viewpoint() };
  try {
    const { id } = await api.share(content);
    const link = new URL(`?${PARAMETER}=${id}`, document.baseURI).href;
    dialog.value = { title: text.title, explanation: content.view.mode ? text.whole : text.source, content: link };
  } catch (error) {
    notifyError(error);
  }
}

/** Opens the share link in the page's address, if there is one. */
export async function openShared(): Promise<void> {
  const id = new URLSearchParams(location.search).get(PARAMETER);
  if (!id) return;
  try {
    const content = await api.shared(id);
    if (!isProgram(content)) return notify(() => text.unreadable);
    open(toProgram(content));
    // Opening a program takes the link out of the address, but this one should come back on a reload.
    history.replaceState(null, "", `?${PARAMETER}=${id}`);
    await restore(toViewpoint(content));
  } catch (error) {
    if (error instanceof Refusal && error.status === 404) notify(() => text.missing);
    else notifyError(error);
  }
}

async function restoreFinding({ launch, block, ...wanted }: NonNullable<Viewpoint["finding"]>): Promise<void> {
  await goTo({ launch, block }, wanted.step);
  const window = recording.value;
  const mark = window?.marks.find(({ step, kind, thread }) => equal({ step, kind, thread }, wanted));
  if (window && mark) await study(window, mark);
}

async function restore({
  file,
  mode,
  launched,
  pane: shown,
  console: tab,
  position,
  finding,
}: Viewpoint): Promise<void> {
  if (file && Object.hasOwn(program.value.files, file)) openFile.value = file;
  if (mode && (await start(mode, launched)) && position) {
    if (finding) await restoreFinding(finding);
    const block = { launch: position.launch, block: position.block };
    if (position.step !== undefined) await goTo(block, position.step, position.thread);
    else await showBlock(block, position.thread);
  }
  if (shown) pane.value = shown;
  if (tab) consoleTab.value = tab;
}
