// Draws what the other panes have to say about lines of the source.

import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { type Extension, RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, EditorView, GutterMarker, gutter, WidgetType } from "@codemirror/view";
import { indexOfColumn } from "../lib/source";

export interface Annotations {
  /** Lines to tint, each with a class and an optional tag at its end. */
  tints: { line: number; className: string; tag?: string }[];
  /** Each line's share of the cost, from 0 to 1. */
  heat: { line: number; share: number; title: string }[];
  remarks: Remark[];
}

/** A message that stands under its line, with links to related lines. */
export interface Remark {
  line: number;
  column?: number;
  severity: "error" | "warning";
  title: string;
  message: string;
  open(): void;
  links: { label: string; open(): void }[];
}

function element(tag: string, className: string, textContent = "", onclick?: () => void): HTMLElement {
  return Object.assign(document.createElement(tag), { className, textContent, onclick: onclick ?? null });
}

class Tag extends WidgetType {
  constructor(readonly text: string) {
    super();
  }
  override eq = (other: Tag) => other.text === this.text;
  toDOM = () => element("span", "line-tag", this.text);
}

class RemarkWidget extends WidgetType {
  constructor(readonly remark: Remark) {
    super();
  }
  override eq = (other: RemarkWidget) => JSON.stringify(other.remark) === JSON.stringify(this.remark);

  toDOM(): HTMLElement {
    const { severity, title, message, open, links } = this.remark;
    const box = element("div", `remark ${severity}`);
    box.append(element("button", "link remark-title", title, open), ` ${message}`);
    box.append(...links.map((link) => element("button", "link remark-link", link.label, link.open)));
    return box;
  }
}

class HeatMarker extends GutterMarker {
  constructor(readonly heat: Annotations["heat"][number]) {
    super();
  }

  override toDOM(): HTMLElement {
    const { share, title } = this.heat;
    const marker = element("div", "heat", share < 0.005 ? "·" : `${Math.round(100 * share)}%`);
    marker.title = title;
    marker.style.setProperty("--share", `${Math.sqrt(share)}`);
    return marker;
  }
}

const setDrawn = StateEffect.define<{ decorations: RangeSet<Decoration>; heat: RangeSet<GutterMarker> }>();

const drawn = StateField.define({
  create: () => ({ decorations: Decoration.none, heat: RangeSet.of<GutterMarker>([]) }),
  update: ({ decorations, heat }, { effects, changes }) =>
    effects.find((effect) => effect.is(setDrawn))?.value ?? {
      decorations: decorations.map(changes),
      heat: heat.map(changes),
    },
  provide: (field) => EditorView.decorations.from(field, (value) => value.decorations),
});

export const annotationLayers: Extension = [
  drawn,
  gutter({ class: "heat-gutter", markers: (view) => view.state.field(drawn).heat }),
  lintGutter(),
];

function underline(doc: Text, { line, column, severity, message }: Remark): Diagnostic {
  const { from, to, text } = doc.line(line);
  const start = column ? indexOfColumn(text, column) : Math.max(text.search(/\S/), 0);
  const length = column ? (/^[\p{L}\p{N}_]+|^./u.exec(text.slice(start))?.[0].length ?? 0) : text.length;
  return { from: from + start, to: Math.min(from + start + length, to), severity, message };
}

export function annotate(view: EditorView, annotations: Annotations): void {
  const { doc } = view.state;
  const inFile = ({ line }: { line: number }) => line >= 1 && line <= doc.lines;
  const remarks = annotations.remarks.filter(inFile);
  const decorations = [
    ...annotations.tints
      .filter(inFile)
      .flatMap(({ line, className, tag }) => [
        Decoration.line({ class: className }).range(doc.line(line).from),
        ...(tag ? [Decoration.widget({ widget: new Tag(tag), side: 1 }).range(doc.line(line).to)] : []),
      ]),
    ...remarks.map((remark) =>
      Decoration.widget({ widget: new RemarkWidget(remark), block: true, side: 2 }).range(doc.line(remark.line).to),
    ),
  ];
  const heat = annotations.heat.filter(inFile).map((entry) => new HeatMarker(entry).range(doc.line(entry.line).from));
  view.dispatch(
    setDiagnostics(
      view.state,
      remarks.map((remark) => underline(doc, remark)),
    ),
    { effects: setDrawn.of({ decorations: Decoration.set(decorations, true), heat: RangeSet.of(heat, true) }) },
  );
}
