import { useMemo, useState } from "preact/hooks";
import { formatBytes, formatDuration } from "../lib/format";
import { messages } from "../state/preferences";
import { Pager, PlaceLink } from "../ui/controls";
import type { Bar, Track } from "./tracks";

export const trackNames = messages<Record<Track["kind"], (number: number) => string>>({
  host: [() => "Host", () => "主机"],
  stream: [(n) => `Stream ${n}`, (n) => `流 ${n}`],
  core: [(n) => `Core ${n}`, (n) => `核 ${n}`],
});

const text = messages({
  task: ["Launch or call", "启动或调用"],
  where: ["Where", "位置"],
  start: ["Start", "开始"],
  duration: ["Duration", "耗时"],
  source: ["Source", "源码"],
});

const PAGE = 12;

/** The timeline's launches and calls as text, in order of time. */
export function TaskList({ tracks, zoomTo }: { tracks: Track[]; zoomTo(bar: Bar): void }) {
  const [first, setFirst] = useState(0);
  const tasks = useMemo(
    () =>
      tracks
        .flatMap((track) => (track.kind === "core" ? [] : track.bars.map((bar) => ({ track, bar }))))
        .sort((a, b) => a.bar.start - b.bar.start),
    [tracks],
  );
  return (
    <section id="tasks">
      <table class="line-table">
        <thead>
          <tr>
            {[text.task, text.where, text.start, text.duration].map((heading) => (
              <th key={heading}>{heading}</th>
            ))}
            <th class="wide-only">{text.source}</th>
          </tr>
        </thead>
        <tbody>
          {tasks.slice(first, first + PAGE).map(({ track, bar }, n) => (
            <tr key={n} onClick={() => zoomTo(bar)}>
              <th scope="row">
                <button type="button" title={bar.name}>
                  {bar.name} <span class="muted">{bar.bytes && formatBytes(bar.bytes)}</span>
                </button>
              </th>
              <td>{trackNames[track.kind](track.number)}</td>
              <td>{formatDuration(bar.start, 4)}</td>
              <td>{bar.running ? "…" : formatDuration(bar.end - bar.start)}</td>
              <td class="wide-only">
                <PlaceLink place={bar} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <Pager first={first} size={PAGE} total={tasks.length} onChange={setFirst} />
    </section>
  );
}
