// The program in the editor. Its first edit makes it a draft, which the browser keeps until the user deletes it.

import { batch, computed, signal } from "@preact/signals";
import { type Example, sections, sources } from "gallery";
import * as v from "valibot";
import { sum } from "../lib/format";
import { firstSource, needsLaunchForm } from "../lib/source";
import { notify } from "./notice";
import { messages } from "./preferences";
import { isProgram, type Program, toProgram } from "./program";
import { keysIn, load, save } from "./storage";

const text = messages({
  dataNotSaved: [
    "The data files are too large for the browser to keep. After a reload, only the source and settings remain.",
    "数据文件过大，浏览器无法保存。刷新后只会保留源码和设置。",
  ],
  notSaved: [
    "The browser cannot keep your work. Download it before you leave.",
    "浏览器无法保存你的内容，请在离开前下载。",
  ],
});

const DRAFTS = "draft.";
/** In base64. More would slow every key, and crowd other drafts out of the browser's few megabytes. */
const MOST_DATA_KEPT = 1 << 20;
const HOST_HEADER = "host.h";

const StoredDraft = v.object({ saved: v.number(), program: v.custom(isProgram) });
const StoredCurrent = v.fallback(v.partial(v.object({ draft: v.string(), example: v.string() })), {});

export interface Draft {
  id: string;
  saved: number;
  program: Program;
}

export const examples = sections.flatMap((section) => section.examples);

export function exampleProgram({ file, launch }: Example): Program {
  const header = sources[file]?.includes(HOST_HEADER) ? { [HOST_HEADER]: sources[HOST_HEADER] } : {};
  return toProgram({ files: { [file]: sources[file], ...header }, launch, example: file });
}

function loadDraft(id: string): Draft | undefined {
  const stored = v.safeParse(StoredDraft, load(DRAFTS + id));
  return stored.success ? { id, saved: stored.output.saved, program: toProgram(stored.output.program) } : undefined;
}

/** The latest first. */
export const loadDrafts = () =>
  keysIn(DRAFTS)
    .flatMap((id) => loadDraft(id) ?? [])
    .sort((a, b) => b.saved - a.saved);

export const deleteDraft = (id: string) => save(DRAFTS + id, undefined);

export const restoreDraft = ({ id, ...stored }: Draft) => save(DRAFTS + id, stored);

const last = v.parse(StoredCurrent, load("current"));
const lastExample = examples.find(({ file }) => file === last.example) ?? (examples[0] as Example);
let draft = last.draft === undefined ? undefined : loadDraft(last.draft);

export const program = signal(draft?.program ?? exampleProgram(lastExample));
export const openFile = signal(firstSource(program.value.files));
/** Counts the programs that have been opened, so that views can start afresh with each. */
export const generation = signal(0);

export const files = computed(() => program.value.files);
export const example = computed(() => examples.find(({ file }) => file === program.value.example));
export const usesLaunchForm = computed(() => needsLaunchForm(files.value));

export function openProgram(opened: Program, from?: Draft): void {
  draft = from;
  save("current", { draft: from?.id, example: opened.example });
  leaveShareLink();
  batch(() => {
    program.value = opened;
    openFile.value = firstSource(opened.files);
    generation.value++;
  });
}

export function edit(change: Partial<Program>): void {
  program.value = { ...program.value, ...change };
  saveDraft(program.value);
}

export const editFile = (name: string, content: string) => edit({ files: { ...files.value, [name]: content } });

let sizeWarnedOf = 0;

function dataSize({ inputs, launch }: Program): number {
  const contents = [...Object.values(inputs), ...Object.values(launch.args).map(({ file }) => file?.base64 ?? "")];
  return sum(contents.map(({ length }) => length));
}

function saveDraft(edited: Program): void {
  const saved = Date.now();
  // If another tab has changed the draft, this one goes on with a copy, so that neither loses anything.
  const own = draft && loadDraft(draft.id)?.saved === draft.saved ? draft.id : undefined;
  const id = own ?? `${saved}-${Math.random().toString(36).slice(2)}`;
  const size = dataSize(edited);
  if (size > MOST_DATA_KEPT || !save(DRAFTS + id, { saved, program: edited })) {
    if (!save(DRAFTS + id, { saved, program: withoutData(edited) })) {
      notify(text.notSaved);
      return;
    }
    if (size !== sizeWarnedOf) notify(text.dataNotSaved);
    sizeWarnedOf = size;
  }
  draft = { id, saved, program: edited };
  save("current", { draft: id });
  leaveShareLink();
}

/** A reload should bring back what is open now, not the share link that the page began with. */
function leaveShareLink(): void {
  if (location.search) history.replaceState(null, "", location.pathname);
}

function withoutData(whole: Program): Program {
  const args = Object.entries(whole.launch.args).map(([name, form]) => [name, { ...form, file: undefined }]);
  return { ...whole, inputs: {}, launch: { ...whole.launch, args: Object.fromEntries(args) } };
}
