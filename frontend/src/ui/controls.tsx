// The small controls that every pane uses.
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import type { Place } from "../api/types";
import { baseName } from "../lib/files";
import { clamp, classes, formatCount } from "../lib/format";
import { describeError } from "../state/notice";
import { messages } from "../state/preferences";
import { currentLine, reveal } from "../state/view";
import { Icon, type IconName } from "./Icon";

const text = messages({
  previous: ["Previous page", "上一页"],
  next: ["Next page", "下一页"],
  range: [(shown: string, total: string) => `${shown} of ${total}`, (shown, total) => `${shown}，共 ${total}`],
  calledFrom: [", called from", "，调用自"],
  retry: ["Try again", "重试"],
});

interface ButtonProps {
  label: string;
  onClick(): unknown;
  id?: string;
  icon?: IconName;
  /** A "quiet" button has no frame, and an "icon" shows its label only as a tooltip. */
  look?: "primary" | "quiet" | "icon";
  shortcut?: string;
  disabled?: boolean;
  /** A double click counts once, since its second half would hit whatever has moved here. */
  once?: boolean;
}

export function Button({ label, onClick, id, icon, look, shortcut, disabled, once }: ButtonProps) {
  const title = shortcut ? `${label} (${shortcut})` : look === "icon" || look === "quiet" ? label : undefined;
  return (
    <button
      type="button"
      id={id}
      class={classes("button", look && `${look}-look`)}
      title={title}
      aria-label={label}
      disabled={disabled}
      onClick={({ detail }) => (once && detail > 1) || onClick()}
    >
      {icon && <Icon name={icon} />}
      {look !== "icon" && <span>{label}</span>}
    </button>
  );
}

export function FileButton(
  props: Omit<ButtonProps, "onClick"> & { multiple?: boolean; onFiles(files: File[]): unknown },
) {
  const input = useRef<HTMLInputElement>(null);
  const take = (field: HTMLInputElement) => {
    props.onFiles([...(field.files ?? [])]);
    // Otherwise choosing the same file again would be no change.
    field.value = "";
  };
  return (
    <>
      <Button {...props} id={undefined} onClick={() => input.current?.click()} />
      <input
        type="file"
        hidden
        id={props.id}
        ref={input}
        multiple={props.multiple}
        onChange={(event) => take(event.currentTarget)}
      />
    </>
  );
}

interface ChoiceProps<T> {
  label: string;
  options: [value: T, label: string][];
  value: T;
  onChange(value: T): unknown;
  id?: string;
}

/** A few alternatives, side by side. */
export function Segments<T extends string | number>({ label, options, value, onChange, id }: ChoiceProps<T>) {
  return (
    <fieldset class="segments" aria-label={label} id={id}>
      {options.map(([option, name]) => (
        <button
          type="button"
          key={option}
          value={option}
          aria-pressed={option === value}
          onClick={() => onChange(option)}
        >
          {name}
        </button>
      ))}
    </fieldset>
  );
}

export function Select<T extends string | number>({ label, options, value, onChange, id }: ChoiceProps<T>) {
  const choose = (index: number) => options[index] && onChange(options[index][0]);
  return (
    <select id={id} aria-label={label} value={value} onChange={(event) => choose(event.currentTarget.selectedIndex)}>
      {options.map(([option, name]) => (
        <option key={option} value={option}>
          {name}
        </option>
      ))}
    </select>
  );
}

/** Turns the pages of a long list. It is not shown for a list of one page. */
export function Pager({
  first,
  size,
  total,
  onChange,
}: {
  first: number;
  size: number;
  total: number;
  onChange(first: number): unknown;
}) {
  if (total <= size) return null;
  const shown = `${formatCount(first)}–${formatCount(Math.min(first + size, total) - 1)}`;
  return (
    <span class="pager">
      <Button
        look="icon"
        icon="previous"
        label={text.previous}
        disabled={first === 0}
        onClick={() => onChange(clamp(first - size, 0, total))}
      />
      {text.range(shown, formatCount(total))}
      <Button
        look="icon"
        icon="next"
        label={text.next}
        disabled={first + size >= total}
        onClick={() => onChange(first + size)}
      />
    </span>
  );
}

export const placeName = (place: Place) => `${baseName(place.file ?? "")}:${currentLine(place) ?? place.line}`;

/** A link to a line of the latest run. */
export function PlaceLink({ place }: { place: Place }) {
  if (!place.file || !place.line) return null;
  return (
    <button type="button" class="link place" onClick={() => reveal(place)}>
      {placeName(place)}
    </button>
  );
}

/** A link to the line that called some host code in a header. */
export const CalledFrom = ({ place: { called_from: caller } }: { place: Place }) =>
  caller ? (
    <span class="called-from">
      {text.calledFrom} <PlaceLink place={caller} />
    </span>
  ) : null;

/** What a pane shows while it has nothing else. */
export const Empty = ({ children }: { children: ComponentChildren }) => <div class="empty">{children}</div>;

export const Busy = ({ label }: { label: string }) => (
  <span class="busy" role="status">
    {label}
  </span>
);

export const Failure = ({ error, retry }: { error: unknown; retry?: () => unknown }) => (
  <p class="callout error" role="alert">
    {describeError(error)} {retry && <Button label={text.retry} onClick={retry} />}
  </p>
);
