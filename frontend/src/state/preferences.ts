import { type Signal, signal } from "@preact/signals";
import { load, save } from "./storage";

export type Language = "en" | "zh";

/** A choice that follows the browser's until the user makes one. */
function preference<T extends string>(key: string, choices: [T, T], second: boolean) {
  const value: Signal<T> = signal(choices.find((choice) => choice === load(key)) ?? choices[second ? 1 : 0]);
  const toggle = () => {
    value.value = choices[value.value === choices[0] ? 1 : 0];
    save(key, value.value);
  };
  return [value, toggle] as const;
}

export const [language, toggleLanguage] = preference<Language>(
  "language",
  ["en", "zh"],
  /^zh/.test(navigator.language),
);

export const [theme, toggleTheme] = preference(
  "theme",
  ["light", "dark"],
  matchMedia("(prefers-color-scheme: dark)").matches,
);

/**
 * Turns a table of [English, Chinese] pairs into one that reads in the current language.
 * A view that reads a message is drawn again when the language changes.
 */
export function messages<T>(pairs: { [Key in keyof T]: [T[Key], NoInfer<T[Key]>] }): T {
  const table = {};
  for (const [key, pair] of Object.entries<unknown[]>(pairs)) {
    Object.defineProperty(table, key, { get: () => pair[language.value === "zh" ? 1 : 0], enumerable: true });
  }
  return table as T;
}
