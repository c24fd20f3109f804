// The program in the editor. Its first edit makes it a draft, which the browser keeps until the user deletes it.

import { batch, computed, signal } from "@preact/signals";
import { type Example, sections, sources } from "gallery";
import * as v from "valibot";
import { equal } from "../lib/equal";
import { sum } from "../lib/format";
import { firstSource, isVariantOf, kernelNames, needsLaunchForm } from "../lib/source";
import { notices, notify } from "./notice";
import { language, messages } from "./preferences";
import { isProgram, PROGRAM_VERSION, type Program, toProgram } from "./program";
import { unreadSettings } from "./settings";
import { keysIn, load, save } from "./storage";

const text = messages({
  dataNotSaved: [
    "The data files are too large for the browser to keep. After a reload, only the source and settings remain.",
    "数据文件过大，浏览器无法保存。刷新后只会保留源码和设置。",
  ],
  edited: [(title: string) => `${title} (edited)`, (title) => `${title}（已修改）`],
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
const StoredCurrent = v.fallback(v.partial(v.object({ draft: v.string(), example: v.string(), own: v.unknown() })), {});

export interface Draft {
  id: string;
  saved: number;
  program: Program;
}

export const examples = sections.flatMap((section) => section.examples);

export function exampleProgram({ file, launch }: Example): Program {
  const header = sources[file]?.includes(HOST_HEADER) ? { [HOST_HEADER]: sources[HOST_HEADER] } : {};
  return toProgram({ version: PROGRAM_VERSION, files: { [file]: sources[file], ...header }, launch, example: file });
}

function loadDraft(id: string, content = load(DRAFTS + id)): Draft | undefined {
  const stored = v.safeParse(StoredDraft, content);
  return stored.success ? { id, saved: stored.output.saved, program: toProgram(stored.output.program) } : undefined;
}

/** The latest first. */
export const loadDrafts = () =>
  keysIn(DRAFTS)
    .flatMap((id) => loadDraft(id) ?? [])
    .sort((a, b) => b.saved - a.saved);

export const deleteDraft = (id: string) => save(DRAFTS + id, undefined);

export const restoreDraft = ({ id, ...stored }: Draft) => save(DRAFTS + id, stored);

/** A tab comes back to what it had itself, and a new tab to what any had last. */
const last = v.parse(StoredCurrent, load("current", "sessionStorage") ?? load("current"));
const lastExample = examples.find(({ file }) => file === last.example) ?? (examples[0] as Example);
let draft = last.draft === undefined ? undefined : loadDraft(last.draft, last.own);
let sizeWarnedOf = 0;
rememberInTab(draft, lastExample.file);

export const program = signal(draft?.program ?? exampleProgram(lastExample));
export const openFile = signal(firstSource(program.value.files));
/** Counts the programs that have been opened, so that views can start afresh with each. */
export const generation = signal(0);
/** Tells the editor that the file that it is to show is the one that it has. */
export const formerName = signal<{ old: string; name: string } | undefined>(undefined);

export const files = computed(() => program.value.files);
export const usesLaunchForm = computed(() => needsLaunchForm(files.value));

/** The gallery's entry that the program began as, unless something else has been pasted over it. */
export const example = computed(() => {
  const origin = examples.find(({ file }) => file === program.value.example);
  return origin && isVariantOf(sources[origin.file] ?? "", files.value) ? origin : undefined;
});

export const title = computed(() => {
  if (example.value) {
    const name = example.value.title[language.value];
    return equal(exampleProgram(example.value).files, files.value) ? name : text.edited(name);
  }
  const source = firstSource(files.value);
  return source === program.value.example ? (kernelNames(files.value[source] ?? "")[0] ?? "") : source;
});

// Another tab has written over this one's draft, which the list of drafts should have again.
if (draft && (loadDraft(draft.id)?.saved ?? draft.saved) !== draft.saved) saveDraft(draft.program);

/** The tab keeps its draft whole, since another tab may go on to change the one that they share. */
function rememberInTab(own: Draft | undefined, example?: string): void {
  if (!save("current", { draft: own?.id, example, own }, "sessionStorage"))
    save("current", { draft: own?.id, example }, "sessionStorage");
}

function remember(own: Draft | undefined, example?: string): void {
  draft = own;
  save("current", { draft: own?.id, example });
  rememberInTab(own, example);
  leaveShareLink();
}

export function openProgram(opened: Program, from?: Draft): void {
  remember(from, opened.example);
  batch(() => {
    program.value = opened;
    openFile.value = firstSource(opened.files);
    unreadSettings.value = {};
    // What they would undo is part of the program that is being closed.
    notices.value = notices.value.filter(({ undo }) => !undo);
    generation.value++;
  });
}

export function edit(change: Partial<Program>): void {
  program.value = { ...program.value, ...change };
  saveDraft(program.value);
}

export const editFile = (name: string, content: string) => edit({ files: { ...files.value, [name]: content } });

function dataSize({ inputs, launch }: Program): number {
  const uploads = Object.values(launch.args).flatMap(({ file, expected }) => [file, expected?.file]);
  const contents = [...Object.values(inputs), ...uploads.map((file) => file?.base64 ?? "")];
  return sum(contents.map(({ length }) => length));
}

function saveDraft(edited: Program): void {
  const saved = Date.now();
  // If another tab has changed the draft, this one goes on with a copy, so that neither loses anything.
  const own = draft && loadDraft(draft.id)?.saved === draft.saved ? draft.id : undefined;
  const id = own ?? `${saved}-${Math.random().toString(36).slice(2)}`;
  const size = dataSize(edited);
  let kept = edited;
  if (size > MOST_DATA_KEPT || !save(DRAFTS + id, { saved, program: kept })) {
    kept = withoutData(edited);
    if (!save(DRAFTS + id, { saved, program: kept })) {
      notify(() => text.notSaved);
      return;
    }
    if (size !== sizeWarnedOf) notify(() => text.dataNotSaved);
    sizeWarnedOf = size;
  }
  remember({ id, saved, program: kept });
}

/** A reload should bring back what is open now, not the share link that the page began with. */
function leaveShareLink(): void {
  if (location.search) history.replaceState(null, "", location.pathname);
}

function withoutData(whole: Program): Program {
  const args = Object.entries(whole.launch.args).map(([name, form]) => [
    name,
    { ...form, file: undefined, expected: form.expected && { ...form.expected, file: undefined } },
  ]);
  return { ...whole, inputs: {}, launch: { ...whole.launch, args: Object.fromEntries(args) } };
}
