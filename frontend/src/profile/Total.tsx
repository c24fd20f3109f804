import { classes, formatCount, formatPercent } from "../lib/format";
import { messages } from "../state/preferences";

const text = messages({
  same: ["as before", "与上次相同"],
  was: [(count: string) => `was ${count}`, (count) => `上次 ${count}`],
});

export const wasCount = (count: number) => text.was(formatCount(count));

interface Props {
  name: string;
  label: string;
  meaning: string;
  value: number;
  before?: number;
  note?: string;
  format?(value: number): string;
  /** Less is not always better. */
  neutral?: boolean;
  /** Further lines. */
  children?: string[];
}

/** One count, against the previous profile's. */
export function Total({ name, label, meaning, value, before, note, format = formatCount, neutral, children }: Props) {
  return (
    <div id={`total-${name}`} title={meaning}>
      <dt>{label}</dt>
      <dd>
        <b>{format(value)}</b> <span class="muted">{note}</span>
      </dd>
      {before === value && <dd class="muted">{text.same}</dd>}
      {before !== undefined && before !== value && (
        <dd class={classes("change", !neutral && (value < before ? "good" : "bad"))}>
          {value < before ? "▼" : "▲"} {before > 0 && `${formatPercent(Math.abs(value / before - 1))}, `}
          {text.was(format(before))}
        </dd>
      )}
      {children?.map((line) => (
        <dd key={line} class="muted">
          {line}
        </dd>
      ))}
    </div>
  );
}
