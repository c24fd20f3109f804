import { Compartment, type Text } from "@codemirror/state";
import { Decoration, EditorView, lineNumbers } from "@codemirror/view";
import { useLayoutEffect } from "preact/hooks";
import { api } from "../api/client";
import type { Finding, ModuleRequest } from "../api/types";
import { CompileErrors } from "../console/Findings";
import { useViewer, viewerState } from "../editor/viewer";
import { moduleRequest } from "../launch/module";
import { classes } from "../lib/format";
import { messages } from "../state/preferences";
import { cursorLine, editorClicks, revealPresent } from "../state/view";
import { openFile, program } from "../state/workspace";
import { Busy, Empty, Failure } from "../ui/controls";
import { useResource } from "../ui/resource";
import { type Row, rowsOf } from "./rows";

const text = messages({
  label: ["The kernels' WebAssembly", "核函数的 WebAssembly"],
  hint: [
    "One thread's code, less the debugger's markers. Click a line on either side.",
    "单个线程的代码（已略去调试标记）。点击任一侧的行即可互相定位。",
  ],
  compiling: ["Compiling…", "正在编译…"],
  none: ["The source has no kernel.", "源码中没有核函数。"],
  truncated: ["The module is long; this is its start.", "模块很长，这里只显示开头部分。"],
});

const TYPING_REST_MS = 700;

async function disassemble(
  request: ModuleRequest,
  signal: AbortSignal,
): Promise<{ rows?: Row[]; truncated?: boolean; findings: Finding[] }> {
  const { id, findings } = await api.compile(request, signal);
  const listing = id ? await api.listing(id, signal) : undefined;
  return { rows: listing && rowsOf(listing), truncated: listing?.truncated, findings };
}

export function WasmPane() {
  const request = moduleRequest(program.value);
  const { value, error, loading, retry } = useResource(
    JSON.stringify(request),
    (signal) => disassemble(request, signal),
    TYPING_REST_MS,
  );
  if (error) return <Failure error={error} retry={retry} />;
  if (!value)
    return (
      <Empty>
        <Busy label={text.compiling} />
      </Empty>
    );
  if (!value.rows) return <CompileErrors findings={value.findings} />;
  if (value.rows.length === 0) return <Empty>{text.none}</Empty>;
  return (
    <div class="filled">
      <p class="hint">{loading ? <Busy label={text.compiling} /> : value.truncated ? text.truncated : text.hint}</p>
      <Code rows={value.rows} />
    </div>
  );
}

const linkedLines = new Compartment();

function decorate(doc: Text, rows: Row[], classOf: (row: Row) => string) {
  const lines = rows.flatMap((row, n) => {
    const name = classOf(row);
    return name ? Decoration.line({ class: name }).range(doc.line(n + 1).from) : [];
  });
  return Decoration.set(lines);
}

function rowsInSight(view: EditorView): [first: number, end: number] {
  const { top, bottom } = view.scrollDOM.getBoundingClientRect();
  const lineAt = (y: number) => view.state.doc.lineAt(view.lineBlockAtHeight(y - view.documentTop).from).number;
  return [lineAt(top) - 1, lineAt(bottom)];
}

function Code({ rows }: { rows: Row[] }) {
  const { parent, view } = useViewer();
  useLayoutEffect(() => {
    // A source line is numbered where a run of its instructions begins.
    const numberOf = (n: number) => (rows[n - 1]?.line !== rows[n - 2]?.line && rows[n - 1]?.line) || "";
    const extensions = [
      lineNumbers({ formatNumber: (n) => (n > rows.length ? "000" : `${numberOf(n)}`) }),
      linkedLines.of([]),
      EditorView.lineWrapping,
      EditorView.updateListener.of(({ selectionSet, state }) => {
        if (selectionSet) revealPresent(rows[state.doc.lineAt(state.selection.main.head).number - 1] ?? {});
      }),
    ];
    view.current?.setState(viewerState(rows.map((row) => row.text).join("\n"), text.label, extensions));
  }, [rows, text.label]);

  const [file, line] = [openFile.value, cursorLine.value];
  useLayoutEffect(() => {
    const shown = view.current;
    if (!shown) return undefined;
    const isLinked = (row: Row) => row.file === file && row.line === line;
    const decorations = decorate(shown.state.doc, rows, (row) => classes(row.kind, isLinked(row) && "linked"));
    shown.dispatch({ effects: linkedLines.reconfigure(EditorView.decorations.of(decorations)) });
    const first = rows.findIndex(isLinked);
    // After a click in here, a scroll would pull the text from under the pointer.
    if (first < 0 || shown.root.activeElement === shown.contentDOM) return undefined;
    const scroll = EditorView.scrollIntoView(shown.state.doc.line(first + 1).from, { y: "start", yMargin: 80 });
    // A view that is new has no layout to scroll in before the next frame.
    const frame = requestAnimationFrame(() => {
      const [top, end] = rowsInSight(shown);
      if (first < top || rows.slice(end).some(isLinked)) shown.dispatch({ effects: scroll });
    });
    return () => cancelAnimationFrame(frame);
  }, [rows, text.label, file, line, editorClicks.value]);
  return <div class="viewer" ref={parent} />;
}
