import type { Sample } from "../api/types";
import { formatPercent, plural } from "../lib/format";
import { formatRanges } from "../lib/lanes";
import { messages } from "../state/preferences";
import { opNames, spaceNames } from "../step/wording";
import { names } from "../threads/lanes";
import { banksOf, cacheLinesOf, distinctBytes, LINE_BYTES } from "./geometry";

const text = messages({
  noConflict: ["No conflict: one pass serves the whole warp.", "没有冲突：一次即可服务整个线程束。"],
  conflict: [
    (passes: number) => `${passes}-way bank conflict: ${passes} words of one bank take turns.`,
    (passes) => `${passes} 路存储体冲突：同一存储体中的 ${passes} 个字只能依次访问。`,
  ],
  banks: [
    "32 banks of 8 bytes. Each box is a word, with its first lane.",
    "32 个存储体，每个 8 字节。每个方格是一个字，标有访问它的第一个通道。",
  ],
  lines: [
    (lines: number, ideal: number, used: string) =>
      `${plural(lines, "cache line")}${lines > ideal ? `, where ${ideal} would do` : ", the fewest possible"}: ${used} of the bytes moved are used.`,
    (lines, ideal, used) =>
      `访问了 ${lines} 条缓存行${lines > ideal ? `，理想情况只需 ${ideal} 条` : "，已是最少"}：搬运的字节中有 ${used} 被用到。`,
  ],
  linesKey: [
    "Each bar is a line of 128 bytes, filled where a lane uses it.",
    "每一条是 128 字节的缓存行，被通道用到的部分已填色。",
  ],
  lanes: [(list: string) => `Lanes ${list}`, (list) => `通道 ${list}`],
});

/** The banks or the cache lines that one access of one warp hits. */
export function Picture({ sample }: { sample: Sample }) {
  return (
    <figure class={`picture ${sample.op}`} data-space={sample.space}>
      <figcaption>
        <span class="op">{opNames[sample.op]}</span> <b>{sample.object}</b>{" "}
        <span class="muted">
          {spaceNames[sample.space]} · {names.warp(sample.warp)}
        </span>
      </figcaption>
      {sample.space === "shared" ? <Banks sample={sample} /> : <CacheLines sample={sample} />}
    </figure>
  );
}

const Verdict = ({ good, children }: { good: boolean; children: string }) => (
  <p class={good ? "verdict good" : "verdict poor"}>{children}</p>
);

function Banks({ sample }: { sample: Sample }) {
  const banks = banksOf(sample);
  const passes = Math.max(...banks.map((words) => words.length));
  return (
    <>
      <Verdict good={passes <= 1}>{passes > 1 ? text.conflict(passes) : text.noConflict}</Verdict>
      <div class="banks" role="img" aria-label={text.banks}>
        {banks.map((words, bank) => (
          <div key={bank} class={words.length > 1 ? "bank conflict" : "bank"}>
            <small>{bank}</small>
            {words.map((lanes) => (
              <span key={lanes[0]} title={text.lanes(formatRanges(lanes))}>
                {lanes[0]}
              </span>
            ))}
          </div>
        ))}
      </div>
      <p class="muted">{text.banks}</p>
    </>
  );
}

function CacheLines({ sample }: { sample: Sample }) {
  const [lines, bytes] = [cacheLinesOf(sample), distinctBytes(sample)];
  const ideal = Math.ceil(bytes / LINE_BYTES);
  const percent = (offset: number) => `${(100 * offset) / LINE_BYTES}%`;
  return (
    <>
      <Verdict good={lines.length <= ideal}>
        {text.lines(lines.length, ideal, formatPercent(bytes / LINE_BYTES / lines.length))}
      </Verdict>
      <div class="cache-lines" role="img" aria-label={text.linesKey} style={{ "--columns": Math.min(lines.length, 4) }}>
        {lines.map(({ start, parts }) => (
          <div
            key={start}
            title={`0x${start.toString(16)} · ${text.lanes(formatRanges(parts.map(({ lane }) => lane)))}`}
          >
            {parts.map(({ lane, from, to }) => (
              <span key={lane} style={{ left: percent(from), width: percent(to - from) }} />
            ))}
          </div>
        ))}
      </div>
      <p class="muted">{text.linesKey}</p>
    </>
  );
}
