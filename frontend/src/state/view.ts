// What the page is showing, and how its panes point at the source.
import { batch, computed, signal } from "@preact/signals";
import type { Place } from "../api/types";
import { equal } from "../lib/equal";
import { lineMapper } from "../lib/source";
import { type CONSOLE_TABS, decisive, type Pane } from "./program";
import { run } from "./run";
import { unreadSettings } from "./settings";
import { files, openFile, program, usesLaunchForm } from "./workspace";

export const pane = signal<Pane>(usesLaunchForm.value ? "launch" : "threads");
export const consoleTab = signal<(typeof CONSOLE_TABS)[number]>("output");

/** Text for the user to take away, such as a link. */
export interface Handout {
  title: string;
  explanation: string;
  content: string;
}

export const dialog = signal<"gallery" | "help" | Handout | undefined>(undefined);

/** The line of the editor's cursor, in the open file. */
export const cursorLine = signal(1);
/** A click on the cursor's own line asks for that line again. */
export const editorClicks = signal(0);

/** The place that the editor was last asked to show. */
export const revealed = signal<{ line: number; column?: number; select: boolean } | undefined>(undefined);

const ranFiles = computed(() => run.value?.program.files);

const lineMappers = computed(() => {
  const ran = Object.entries(ranFiles.value ?? {}).filter(([name]) => Object.hasOwn(files.value, name));
  return new Map(ran.map(([name, before]) => [name, lineMapper(before, files.value[name] ?? "")]));
});

/** Where a line of the latest run is now. */
export const currentLine = ({ file, line }: Place) => (file && line ? lineMappers.value.get(file)?.(line) : undefined);

/** Whether anything that decided the latest run has changed since: the source, a setting, or the form that it came from. */
export const editedSinceRun = computed(() => {
  if (!run.value) return false;
  const { program: ran, launched } = run.value;
  const unread = Object.keys(unreadSettings.value).length > 0;
  return unread || !equal(decisive(ran, launched), decisive(program.value, launched));
});

const ranLines = computed(
  () => new Map(Object.entries(ranFiles.value ?? {}).map(([name, text]) => [name, text.split("\n")])),
);

/** The text that a line had in the latest run. */
export const ranText = ({ file = "", line = 0 }: Place) => ranLines.value.get(file)?.[line - 1]?.trim() ?? "";

/** The line of the latest run that is now at a line of the editor. */
export function ranLine(file: string, line: number): number | undefined {
  const index = ranLines.value.get(file)?.findIndex((_, i) => currentLine({ file, line: i + 1 }) === line) ?? -1;
  return index < 0 ? undefined : index + 1;
}

/** Scrolls the editor to a place in the present source, and unless told otherwise puts the cursor there. */
export function revealPresent({ file, line, column }: Place, select = true): void {
  if (!file || !line || !Object.hasOwn(files.value, file)) return;
  batch(() => {
    openFile.value = file;
    revealed.value = { line, column, select };
  });
}

/** The same for a place in the latest run. */
export const reveal = (place: Place, select = true) =>
  revealPresent({ ...place, line: currentLine(place) ?? place.line }, select);
