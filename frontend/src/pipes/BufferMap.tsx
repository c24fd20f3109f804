import type { ComponentChildren } from "preact";
import type { Op, Recording, Step, UbMap, UbPart, UbRange } from "../api/types";
import { classes, formatBytes, formatCount } from "../lib/format";
import { messages } from "../state/preferences";
import { ranText, reveal } from "../state/view";
import { PlaceLink, placeName } from "../ui/controls";
import { covered, endOf, freeBytes, lanesOf, merged, OPS, ownerIn, type Stretch, touchesOf } from "./layout";

const text = messages({
  title: ["Unified Buffer", "统一缓冲区（UB）"],
  taken: ["taken", "已占用"],
  free: ["free", "空闲"],
  cache: ["data cache for threads", "线程的数据缓存"],
  reserved: ["reserved", "系统保留"],
  enlarged: [(size: string) => `The first ${size}, enlarged:`, (size) => `放大显示前 ${size}：`],
  nothing: ["The block has no array or buffer here.", "此线程块在这里没有数组或缓冲区。"],
  truncated: ["The block takes more buffers than are shown.", "此线程块占用的缓冲区多于这里所显示的。"],
  dynamic: ["dynamic size", "动态大小"],
  buffer: ["buffer", "缓冲区"],
  name: ["Name", "名称"],
  start: ["From byte", "起始字节"],
  size: ["Size", "大小"],
  source: ["Source", "源码"],
  tensors: [(names: string) => `as ${names}`, (names) => `用作 ${names}`],
  outside: ["outside all of these", "以上各部分之外"],
});

const verbs = messages<Record<Op, string>>({
  read: ["reads", "读"],
  write: ["writes", "写"],
  atomic: ["updates", "原子更新"],
});

const MOST_LANES = 8;

/** A queue's name with the number of its buffer, or else an array's or a tensor's, or else the line. */
function nameOf(part: UbPart, { parts }: UbMap): string {
  if (part.kind === "dynamic") return text.dynamic;
  const owner = part.kind === "buffer" && ownerIn(ranText(part));
  if (!owner) return part.names?.[0] ?? (part.line ? `${text.buffer} ${placeName(part)}` : text.buffer);
  const siblings = parts.filter(({ file, line }) => file === part.file && line === part.line);
  return siblings.length > 1 ? `${owner} ${siblings.indexOf(part) + 1}/${siblings.length}` : owner;
}

const across = ({ start, size }: Stretch, whole: number) => ({
  left: `${(100 * start) / whole}%`,
  width: `${(100 * size) / whole}%`,
});

interface Props {
  ub: UbMap;
  parts?: UbPart[];
  touches: UbRange[];
  /** Says whose touches they are. */
  children?: ComponentChildren;
}

export function BufferMap({ ub, parts = ub.parts, touches, children }: Props) {
  const inside = touches.filter(({ start }) => start >= 0 && start < ub.reserved);
  const extent = [...parts, ...inside].reduce((most, stretch) => Math.max(most, endOf(stretch)), 0);
  const lanes = lanesOf(parts);
  return (
    <section id="buffer-map">
      <header>
        <h3>{text.title}</h3>
        <span class="muted grow">{children}</span>
      </header>
      <Overview ub={ub} parts={parts} />
      {extent === 0 ? (
        <p class="muted">{text.nothing}</p>
      ) : (
        <>
          <p class="muted">{text.enlarged(formatBytes(extent))}</p>
          <div class="ub-detail" aria-hidden="true">
            {lanes.slice(0, MOST_LANES).map((lane, n) => (
              <div key={n} class="ub-lane">
                {lane.map((part, i) => (
                  <span key={i} class={part.kind} style={across(part, extent)} title={nameOf(part, ub)}>
                    {nameOf(part, ub)}
                  </span>
                ))}
              </div>
            ))}
            {OPS.map((op) => {
              const runs = merged(inside.filter((touch) => touch.op === op));
              return (
                runs.length > 0 && (
                  <div key={op} class={`ub-touches ${op}`}>
                    {runs.map((run) => (
                      <span key={run.start} style={across(run, extent)} />
                    ))}
                  </div>
                )
              );
            })}
          </div>
          <Parts ub={ub} parts={parts} touches={inside} />
        </>
      )}
      {(ub.truncated || lanes.length > MOST_LANES) && <p class="muted">{text.truncated}</p>}
    </section>
  );
}

/** The buffers that have been taken by a step, and what that touches. */
export function BufferMapAt({ recording, at, step }: { recording: Recording; at: number; step: Step }) {
  const { ub } = recording;
  if (!ub) return null;
  const parts = ub.parts.filter(({ taken = 0 }) => taken <= at);
  return <BufferMap ub={ub} parts={parts} touches={touchesOf(recording, step)} />;
}

function Overview({ ub, parts }: { ub: UbMap; parts: UbPart[] }) {
  const cache = { start: ub.usable, size: ub.reserved - ub.usable };
  const reserved = { start: ub.reserved, size: ub.size - ub.reserved };
  const sizes = [
    ["taken", covered({ start: 0, size: ub.size }, parts)],
    ["free", freeBytes(ub, parts)],
    ["cache", cache.size - covered(cache, parts)],
    ["reserved", reserved.size],
  ] as const;
  return (
    <>
      <div class="ub-whole" aria-hidden="true">
        {cache.size > 0 && <span class="cache" style={across(cache, ub.size)} />}
        <span class="reserved" style={across(reserved, ub.size)} />
        {merged(parts).map((run) => (
          <span key={run.start} class="taken" style={across(run, ub.size)} />
        ))}
      </div>
      <ul class="ub-key row">
        {sizes.map(
          ([kind, size]) =>
            (size > 0 || kind !== "cache") && (
              <li key={kind} title={`${formatCount(size)} B`}>
                <i class={kind} /> {formatBytes(size)} <span class="muted">{text[kind]}</span>
              </li>
            ),
        )}
      </ul>
    </>
  );
}

/** How many of some bytes are touched in each way. */
function Touched({ touches, count }: { touches: UbRange[]; count(touches: UbRange[]): number }) {
  return OPS.map((op) => {
    const own = touches.filter((touch) => touch.op === op && count([touch]) > 0);
    const most = own.some(({ sparse }) => sparse) ? "≤ " : "";
    return (
      own.length > 0 && (
        <b key={op} class={`touched ${op}`}>
          {`${verbs[op]} ${most}${formatBytes(count(own))} `}
        </b>
      )
    );
  });
}

function Parts({ ub, parts, touches }: Required<Omit<Props, "children">>) {
  const named = parts.filter(({ kind }) => kind !== "dynamic");
  const beyond = (others: UbPart[], within: Stretch) => (ranges: UbRange[]) =>
    covered(within, [...ranges, ...others]) - covered(within, others);
  const stray = beyond(parts, { start: 0, size: ub.size });
  return (
    <table class="line-table" id="buffer-parts">
      <thead>
        <tr>
          <th>{text.name}</th>
          <th>{text.start}</th>
          <th>{text.size}</th>
          <th class="wide-only">{text.source}</th>
        </tr>
      </thead>
      <tbody>
        {parts.map((part, n) => {
          const name = nameOf(part, ub);
          const tensors = part.names?.filter((other) => other !== name) ?? [];
          // What a buffer within the dynamic size has is not counted twice.
          const count = beyond(part.kind === "dynamic" ? named : [], part);
          return (
            <tr key={n} class={classes(!part.line && "inert")} onClick={() => reveal(part)}>
              <th scope="row">
                <button type="button" disabled={!part.line} title={ranText(part)}>
                  {name} {tensors.length > 0 && <span class="muted">{text.tensors(tensors.join(", "))} </span>}
                  <Touched touches={touches} count={count} />
                </button>
              </th>
              <td>{formatCount(part.start)}</td>
              <td title={`${formatCount(part.size)} B`}>{formatBytes(part.size)}</td>
              <td class="wide-only">
                <PlaceLink place={part} />
              </td>
            </tr>
          );
        })}
        {stray(touches) > 0 && (
          <tr class="inert">
            <th scope="row" colSpan={3}>
              <span class="bad">{text.outside}</span> <Touched touches={touches} count={stray} />
            </th>
          </tr>
        )}
      </tbody>
    </table>
  );
}
