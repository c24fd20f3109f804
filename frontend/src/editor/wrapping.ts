import type { Extension, Range } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, ViewPlugin } from "@codemirror/view";

const CONTINUATION_COLUMNS = 4;
/** A deeper indent would leave a narrow window no room for the text. */
const MOST_COLUMNS = 16;

function hangingIndents({ viewport, state: { doc } }: EditorView): DecorationSet {
  const lines: Range<Decoration>[] = [];
  for (let at = viewport.from; at <= viewport.to; at = doc.lineAt(at).to + 1) {
    const { from, text } = doc.lineAt(at);
    // A negative indent would move the tab stops.
    if (text.includes("\t")) continue;
    const columns = Math.min(text.search(/[^ ]|$/) + CONTINUATION_COLUMNS, MOST_COLUMNS);
    lines.push(Decoration.line({ attributes: { style: `--hang: ${columns}ch` } }).range(from));
  }
  return Decoration.set(lines);
}

/** Wraps a long line so that its rest stands further in than its start. */
export const wrapping: Extension = [
  EditorView.lineWrapping,
  ViewPlugin.define(
    (view) => ({
      decorations: hangingIndents(view),
      update({ docChanged, viewportChanged }) {
        if (docChanged || viewportChanged) this.decorations = hangingIndents(view);
      },
    }),
    { decorations: (plugin) => plugin.decorations },
  ),
];
