import type { ComponentChildren } from "preact";

interface Props {
  id: string;
  label: ComponentChildren;
  /** What is wrong, which takes the place of the note. */
  problem?: string;
  note?: string;
  children: ComponentChildren;
}

/** A labelled row of a form. Its control has the id. */
export const Field = ({ id, label, problem, note, children }: Props) => (
  <div class="field">
    <label for={id}>{label}</label>
    <div class="row">{children}</div>
    <small id={`${id}-note`} class={problem ? "bad" : "muted"} aria-live="polite">
      {problem ? `✕ ${problem}` : note}
    </small>
  </div>
);

interface InputProps {
  id: string;
  value: string;
  onInput(value: string): unknown;
  label?: string;
  placeholder?: string;
  invalid?: boolean;
  short?: boolean;
}

export const TextInput = ({ id, value, onInput, label, placeholder, invalid, short }: InputProps) => (
  <input
    id={id}
    class={short ? "short" : "grow"}
    value={value}
    placeholder={placeholder}
    aria-label={label}
    aria-invalid={invalid}
    aria-describedby={`${id}-note`}
    spellcheck={false}
    autocomplete="off"
    autocapitalize="off"
    onInput={(event) => onInput(event.currentTarget.value)}
  />
);
