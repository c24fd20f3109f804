import { signal } from "@preact/signals";
import { useMemo, useState } from "preact/hooks";
import type { Argument, Buffer, Launch, Scalar } from "../api/types";
import { Outdated } from "../console/Verdict";
import { clamp, formatCount } from "../lib/format";
import { notifyError } from "../state/notice";
import { messages } from "../state/preferences";
import { leavesItsBuffers, type Run, report, run } from "../state/run";
import { useCanvas } from "../ui/canvas";
import { Button, Empty, Segments, Select } from "../ui/controls";
import { labelOf } from "./axis";
import { Comparison, goToWriter } from "./Comparison";
import { countNotFinite, drawHeatMap, drawPlot, HEAT_COLOURS, heatMapSize, plottedAt, rangeOf } from "./charts";
import { isScratch } from "./defaults";
import { type Elements, elementsOf } from "./elements";
import { downloadBuffer } from "./files";
import { Table } from "./Table";
import { firstWrong, mismatchIn, wrongElements } from "./wrong";

const text = messages({
  results: ["Results", "结果"],
  buffer: ["Buffer", "缓冲区"],
  view: ["View", "视图"],
  table: ["Table", "表格"],
  plot: ["Plot", "曲线图"],
  heat: ["Heat map", "热力图"],
  tooLarge: ["This buffer is too large to show. Download it as .npy.", "此缓冲区过大，无法显示。请下载为 .npy。"],
  outside: [
    "The kernel went outside its memory, so there is no result. If a buffer is too short, lengthen it, or make the launch or its count smaller.",
    "核函数访问了所属内存之外的位置，因此没有结果。如果是缓冲区太短，请加长它，或减小启动规模或元素个数。",
  ],
  unchecked: [
    "The check of this launch's addresses did not finish, so a buffer may be too short. Check tells.",
    "此次启动的地址检查未能完成，缓冲区可能太短。请用“检查”确认。",
  ],
  columns: ["Columns", "列数"],
  notFinite: [(count: string) => `${count} NaN or infinite, in red`, (count) => `${count} 个 NaN 或无穷大，以红色标出`],
  range: [(low: string, high: string) => `from ${low} to ${high}`, (low, high) => `范围 ${low} 到 ${high}`],
});

type View = "table" | "plot" | "heat";

/** The user's choices, which outlast a launch. */
const chosenView = signal<View | undefined>(undefined);
/** A later launch with a wrong buffer shows that instead. */
const chosenBuffer = signal<{ name: string; in?: Run } | undefined>(undefined);

const isBuffer = (arg: Argument): arg is Buffer => typeof arg === "object" && "dtype" in arg;

export function Results() {
  const latest = run.value;
  const { buffers = [], launches = [], findings = [] } = report.value ?? {};
  const { args = [], expect = {} } = latest?.launch ?? {};
  const nameOf = (buffer: Buffer) => buffer.name ?? `${buffers.indexOf(buffer)}`;
  const named = (wanted?: string) => buffers.find((candidate) => nameOf(candidate) === wanted);
  // A buffer that went in as zeros is most likely the output.
  const given = args.filter(isBuffer);
  const buffer =
    (chosenBuffer.value?.in === latest ? named(chosenBuffer.value?.name) : undefined) ??
    named(mismatchIn(findings)?.mismatch?.buffer) ??
    named(chosenBuffer.value?.name) ??
    named(Object.keys(expect)[0]) ??
    buffers.findLast((candidate, n) => given[n]?.length && !isScratch(nameOf(candidate))) ??
    buffers.at(-1);
  const elements = useMemo(() => buffer?.values && elementsOf(buffer.values), [buffer]);
  const finding = buffer && mismatchIn(findings, nameOf(buffer));
  const wrong = useMemo(
    () => buffer && finding?.mismatch && wrongElements(buffer, expect[nameOf(buffer)], finding.mismatch),
    [buffer, finding],
  );
  if (latest?.launched && report.value && leavesItsBuffers(report.value))
    return (
      <p class="callout error" id="no-result">
        {text.outside}
      </p>
    );
  // A launch that was refused gives its buffers back as they went in.
  if (!buffer || launches.length === 0 || findings.some(({ kind }) => kind === "invalid-launch")) return null;

  const [launch, name] = [launches[0], nameOf(buffer)];
  const openWriter = async (index: number, wanted: Scalar) => {
    if (latest && finding) await goToWriter(latest, finding, buffer, index, wanted);
  };
  const view = chosenView.value ?? (!wrong && launch && launch.block[1] > 1 ? "heat" : "table");
  return (
    <section id="results">
      <header>
        <h3>{text.results}</h3>
        <span class="grow">
          <Select
            id="result-buffer"
            label={text.buffer}
            options={buffers.map((option) => [nameOf(option), `${nameOf(option)}: ${option.dtype}`])}
            value={name}
            onChange={(next) => {
              chosenBuffer.value = { name: next, in: latest };
            }}
          />
        </span>
        <Segments
          id="result-view"
          label={text.view}
          options={[
            ["table", text.table],
            ["plot", text.plot],
            ["heat", text.heat],
          ]}
          value={view}
          onChange={(next) => {
            chosenView.value = next;
          }}
        />
        {(["csv", "npy"] as const).map((format) => (
          <Button
            key={format}
            id={`download-${format}`}
            icon="download"
            label={`.${format}`}
            look="quiet"
            onClick={() => downloadBuffer(name, buffer, format).catch(notifyError)}
          />
        ))}
      </header>
      <Outdated />
      {latest?.bounds.value === "unknown" && <p class="callout warning">{text.unchecked}</p>}
      {Object.hasOwn(expect, name) && <Comparison name={name} finding={finding} />}
      {!elements ? (
        <Empty>{text.tooLarge}</Empty>
      ) : view === "table" ? (
        <Table
          key={wrong ?? name}
          name={name}
          elements={elements}
          wrong={wrong}
          start={finding?.mismatch ? firstWrong(buffer, finding.mismatch) : 0}
          openWriter={openWriter}
        />
      ) : (
        <Chart key={name} name={name} elements={elements} heat={view === "heat"} launch={launch} />
      )}
    </section>
  );
}

/** The width of a two-dimensional launch if it divides the buffer, or else that of a square. */
function likelyColumns(length: number, launch?: Launch): number {
  const across = launch && launch.grid[1] * launch.block[1] > 1 ? launch.grid[0] * launch.block[0] : 0;
  return across > 0 && length % across === 0 ? across : Math.ceil(Math.sqrt(length));
}

function Chart({ name, elements, heat, launch }: { name: string; elements: Elements; heat: boolean; launch?: Launch }) {
  const [typed, setTyped] = useState<number | undefined>(undefined);
  const pointed = useMemo(() => signal(""), []);
  const [extremes, notFinite] = useMemo(() => [rangeOf(elements), countNotFinite(elements)] as const, [elements]);
  const columns = clamp(Math.floor(typed || likelyColumns(elements.length, launch)), 1, elements.length);
  const canvas = useCanvas((surface) =>
    heat ? drawHeatMap(surface, elements, extremes ?? [0, 0], columns) : drawPlot(surface, elements, extremes),
  );

  const indexAt = ({ offsetX, offsetY }: PointerEvent, { clientWidth, clientHeight }: HTMLElement) => {
    if (!heat) return plottedAt(offsetX, clientWidth, elements.length, extremes);
    const rows = Math.ceil(elements.length / columns);
    const [across, down] = heatMapSize(clientWidth, clientHeight, columns, rows);
    return offsetX < across
      ? Math.floor((offsetY / down) * rows) * columns + Math.floor((offsetX / across) * columns)
      : -1;
  };
  const point = (event: PointerEvent) => {
    const index = indexAt(event, event.currentTarget as HTMLElement);
    pointed.value = index >= 0 && index < elements.length ? `${name}[${index}] = ${elements.text(index)}` : "";
  };
  const span = extremes ? text.range(labelOf(extremes[0], extremes), labelOf(extremes[1], extremes)) : "";
  return (
    <>
      <canvas
        class="chart"
        ref={canvas}
        aria-label={`${heat ? text.heat : text.plot}: ${name}, ${span}`}
        onPointerMove={point}
      />
      <div class="row">
        {heat && (
          <span
            class="heat-key"
            style={{ background: `linear-gradient(to right, ${HEAT_COLOURS.map((rgb) => `rgb(${rgb})`)})` }}
          />
        )}
        <span class="muted">{span}</span>
        {notFinite > 0 && <span class="bad">{text.notFinite(formatCount(notFinite))}</span>}
        <code class="grow">{pointed}</code>
        {heat && (
          <label class="row">
            {text.columns}
            <input
              class="short"
              type="number"
              min={1}
              placeholder={`${columns}`}
              onInput={(event) => setTyped(event.currentTarget.valueAsNumber)}
            />
          </label>
        )}
      </div>
    </>
  );
}
