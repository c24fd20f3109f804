import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { nextDiagnostic } from "@codemirror/lint";
import { Compartment, EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLine, highlightActiveLineGutter, keymap, lineNumbers } from "@codemirror/view";
import { effect, untracked } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { clamp } from "../lib/format";
import { indexOfColumn } from "../lib/source";
import { runToLine } from "../replay/navigation";
import { messages } from "../state/preferences";
import { cursorLine, editorClicks, revealed } from "../state/view";
import { editFile, files, formerName, generation, openFile } from "../state/workspace";
import { annotate, annotationLayers } from "./annotations";
import { base, wording } from "./base";
import { dialect } from "./dialect";
import { sourceAnnotations } from "./sourceAnnotations";
import { typeOver } from "./typeOver";
import { wrapping } from "./wrapping";

const text = messages({
  label: ["Source code. Press Escape, then Tab, to leave.", "源代码。先按 Esc 再按 Tab 可离开编辑器。"],
});

const wordingSlot = new Compartment();

const extensions = [
  base,
  wordingSlot.of([]),
  annotationLayers,
  lineNumbers({
    domEventHandlers: {
      click(view, line) {
        runToLine(openFile.value, view.state.doc.lineAt(line.from).number);
        return true;
      },
    },
  }),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  history(),
  indentOnInput(),
  indentUnit.of("    "),
  bracketMatching(),
  closeBrackets(),
  dialect,
  typeOver,
  wrapping,
  keymap.of([
    ...closeBracketsKeymap,
    // Mod-Enter runs the program.
    ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
    ...historyKeymap,
    indentWithTab,
    { key: "F8", run: nextDiagnostic },
  ]),
];

/** Keeps an editor in step with the workspace, and gives the function that ends that. */
function mountEditor(parent: HTMLElement): () => void {
  const view = new EditorView({ parent, dispatchTransactions, extensions: base });
  view.contentDOM.addEventListener("click", () => editorClicks.value++);
  /** Each file keeps its cursor and its undo history while another is open. */
  const parked = new Map<string, EditorState>();
  let shown = { name: "", generation: -1, content: "" };

  function dispatchTransactions(transactions: Parameters<EditorView["update"]>[0]): void {
    view.update(transactions);
    const { doc, selection } = view.state;
    if (transactions.some((transaction) => transaction.docChanged)) {
      shown.content = doc.toString();
      editFile(shown.name, shown.content);
    }
    cursorLine.value = doc.lineAt(selection.main.head).number;
  }

  function show(next: typeof shown): void {
    const previous = shown;
    const isRenamed = formerName.value?.old === previous.name && formerName.value.name === next.name;
    formerName.value = undefined;
    if ((isRenamed || next.name === previous.name) && next.generation === previous.generation) {
      shown.name = next.name;
      if (next.content !== previous.content)
        view.dispatch({ changes: difference(view.state.doc.toString(), next.content) });
      return;
    }
    if (next.generation === previous.generation) parked.set(previous.name, view.state);
    else parked.clear();
    shown = next;
    const kept = parked.get(next.name);
    // A file that was replaced meanwhile gets that as one more step of its history.
    const state = kept?.update({ changes: difference(kept.doc.toString(), next.content) }).state;
    view.setState(state ?? EditorState.create({ doc: next.content, extensions }));
    view.scrollDOM.scrollTop = 0;
    view.dispatch({ effects: EditorView.scrollIntoView(view.state.selection.main.head, { y: "center" }) });
  }

  let lastRevealed = revealed.peek();
  // One effect, because a file must be shown before it is annotated or scrolled.
  const stop = effect(() => {
    const next = { name: openFile.value, generation: generation.value, content: files.value[openFile.value] ?? "" };
    const [annotations, place, words] = [sourceAnnotations.value, revealed.value, wording(text.label)];
    untracked(() => {
      show(next);
      view.dispatch({ effects: wordingSlot.reconfigure(words) });
      annotate(view, annotations);
      if (place && place !== lastRevealed) scrollTo(view, place);
      lastRevealed = place;
    });
  });
  return () => {
    stop();
    view.destroy();
  };
}

/** The one replacement that turns a text into another, so that the cursor and the scroll position stay. */
function difference(before: string, after: string) {
  const shorter = Math.min(before.length, after.length);
  let from = 0;
  while (from < shorter && before[from] === after[from]) from++;
  let tail = 0;
  while (tail < shorter - from && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from, to: before.length - tail, insert: after.slice(from, after.length - tail) };
}

function scrollTo(view: EditorView, { line, column = 1, select }: NonNullable<typeof revealed.value>): void {
  const { from, text } = view.state.doc.line(clamp(line, 1, view.state.doc.lines));
  const anchor = from + indexOfColumn(text, column);
  view.dispatch({
    selection: select ? { anchor } : undefined,
    effects: EditorView.scrollIntoView(anchor, { y: "nearest", yMargin: 90 }),
  });
}

export const focusEditor = () => EditorView.findFromDOM(document.getElementById("editor") as HTMLElement)?.focus();

export function Editor() {
  const parent = useRef<HTMLDivElement>(null);
  useEffect(() => (parent.current ? mountEditor(parent.current) : undefined), []);
  return <div class="editor" id="editor" ref={parent} />;
}
