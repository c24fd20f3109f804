import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { arrowKeys } from "./keys";

export interface Tab<Name> {
  name: Name;
  label: string;
  badge?: ComponentChildren;
  content: ComponentChildren;
}

interface Props<Name> {
  label: string;
  tabs: Tab<Name>[];
  selected: Signal<Name>;
  /** Stands at the end of the row of tabs. */
  children?: ComponentChildren;
}

export function Tabs<Name extends string>({ label, tabs, selected, children }: Props<Name>) {
  const select = (index: number) => {
    selected.value = tabs[index]?.name ?? selected.value;
  };
  return (
    <>
      <div class="bar">
        <div class="tabs" role="tablist" aria-label={label} onKeyDown={arrowKeys(0, select)}>
          {tabs.map(({ name, label, badge }, index) => (
            <button
              type="button"
              role="tab"
              key={name}
              id={`tab-${name}`}
              data-cell={index}
              aria-selected={name === selected.value}
              tabIndex={name === selected.value ? 0 : -1}
              onClick={() => select(index)}
            >
              {label}
              {badge}
            </button>
          ))}
        </div>
        {children}
      </div>
      <div
        class="panel"
        role="tabpanel"
        key={selected.value}
        id={selected.value}
        aria-labelledby={`tab-${selected.value}`}
      >
        {tabs.find(({ name }) => name === selected.value)?.content}
      </div>
    </>
  );
}
