import { type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useViewer, viewerState } from "../editor/viewer";
import { base64Size, fromBase64 } from "../lib/bytes";
import { download } from "../lib/files";
import { formatBytes, plural } from "../lib/format";
import type { Output as Piece } from "../state/log";
import { messages } from "../state/preferences";
import { report, run, running } from "../state/run";
import { Button, Empty, Failure } from "../ui/controls";
import { Caveats } from "./Caveats";

const text = messages({
  label: ["The program's output", "程序输出"],
  invitation: ["What the program prints appears here.", "程序的输出会显示在这里。"],
  silent: ["The program printed nothing.", "程序没有任何输出。"],
  files: [(count: number) => `${plural(count, "file")} written:`, (count) => `写出了 ${count} 个文件：`],
});

const markStderr = StateEffect.define<{ from: number; to: number }>();
const stderrMark = Decoration.mark({ class: "stderr" });

const stderrMarks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, { effects }) =>
    marks.update({
      add: effects.flatMap((effect) =>
        effect.is(markStderr) ? stderrMark.range(effect.value.from, effect.value.to) : [],
      ),
    }),
  provide: (field) => EditorView.decorations.from(field),
});

/** Keeps the end in sight as the text grows, unless the reader has scrolled up. */
function followTheEnd(): Extension {
  let [following, lastTop] = [true, 0];
  return [
    EditorView.domEventObservers({
      scroll(_, { scrollDOM: { scrollTop, scrollHeight, clientHeight }, defaultLineHeight }) {
        following = scrollHeight - scrollTop - clientHeight < defaultLineHeight || (following && scrollTop >= lastTop);
        lastTop = scrollTop;
      },
    }),
    EditorView.updateListener.of(({ view: { scrollDOM }, geometryChanged }) => {
      if (following && geometryChanged) scrollDOM.scrollTop = scrollDOM.scrollHeight;
    }),
  ];
}

function append(view: EditorView, pieces: Piece[]): void {
  const start = view.state.doc.length;
  const texts = pieces.map((piece) => piece.text.replaceAll("\r", ""));
  const effects: StateEffect<unknown>[] = [];
  let end = start;
  for (const [n, { length }] of texts.entries()) {
    if (pieces[n]?.stream === "stderr" && length > 0) effects.push(markStderr.of({ from: end, to: end + length }));
    end += length;
  }
  view.dispatch({ changes: { from: start, insert: texts.join("") }, effects });
}

function Text({ pieces, count }: { pieces: Piece[]; count: number }) {
  const { parent, view } = useViewer();
  const shown = useRef(0);
  useLayoutEffect(() => {
    view.current?.setState(viewerState("", text.label, [stderrMarks, followTheEnd(), EditorView.lineWrapping]));
    shown.current = 0;
  }, [pieces, text.label]);
  useLayoutEffect(() => {
    if (view.current) append(view.current, pieces.slice(shown.current, count));
    shown.current = count;
  }, [pieces, text.label, count]);
  return <div class="viewer" ref={parent} />;
}

export function Output() {
  const latest = run.value;
  if (!latest) return <Empty>{text.invitation}</Empty>;
  const { output } = latest.log;
  const written = Object.entries(report.value?.outputs ?? {});
  return (
    <div class="filled">
      {latest.failure.value !== undefined && <Failure error={latest.failure.value} />}
      {output.length > 0 ? (
        <Text pieces={output} count={output.length} />
      ) : (
        !latest.failure.value && <Empty>{running.value ? text.invitation : text.silent}</Empty>
      )}
      {report.value && <Caveats report={report.value} wantedLimit={latest.program.timeout_ms} />}
      {written.length > 0 && (
        <p class="hint row" id="outputs">
          {text.files(written.length)}
          {written.map(([name, base64]) => (
            <Button
              key={name}
              icon="download"
              label={`${name} (${formatBytes(base64Size(base64))})`}
              onClick={() => download(name, fromBase64(base64))}
            />
          ))}
        </p>
      )}
    </div>
  );
}
