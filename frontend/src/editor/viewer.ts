import { EditorState, type Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { useLayoutEffect, useRef } from "preact/hooks";
import { base, wording } from "./base";

/** A view of read-only text, which draws only the lines in sight and so stays quick at any length. */
export function useViewer() {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | undefined>(undefined);
  useLayoutEffect(() => {
    view.current = new EditorView({ parent: parent.current ?? undefined, extensions: base });
    return () => view.current?.destroy();
  }, []);
  return { parent, view };
}

export const viewerState = (doc: string, label: string, extensions: Extension) =>
  EditorState.create({
    doc,
    extensions: [
      base,
      wording(label),
      EditorState.readOnly.of(true),
      // The text takes the focus for the keyboard's sake, which should not bring up a phone's.
      EditorView.contentAttributes.of({ inputmode: "none" }),
      extensions,
    ],
  });
