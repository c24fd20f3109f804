import { isCompiled } from "./files";

const COMMENTS_AND_STRINGS = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'/g;

/** Whether the files hold kernels but no main(), so that only the launch form can run them. */
export function needsLaunchForm(files: Record<string, string>): boolean {
  const code = Object.values(files).map((text) => text.replace(COMMENTS_AND_STRINGS, " "));
  return code.some((text) => /\b__global__\b/.test(text)) && !code.some((text) => /\bmain\s*[(（]/.test(text));
}

export const firstSource = (files: Record<string, string>) =>
  Object.keys(files).find(isCompiled) ?? Object.keys(files)[0] ?? "";

/**
 * Follows lines through the edits made since a run, so that its results stay beside their code.
 * Lines count from 1. One that was changed or removed has no place.
 */
export function lineMapper(before: string, after: string): (line: number) => number | undefined {
  if (before === after) return (line) => line;
  const [old, now] = [before.split("\n"), after.split("\n")];
  const shorter = Math.min(old.length, now.length);
  let head = 0;
  while (head < shorter && old[head] === now[head]) head++;
  let tail = 0;
  while (tail < shorter - head && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const edited = now.slice(head, now.length - tail).map((text) => text.trim());

  return (line) => {
    if (line <= head) return line;
    if (line > old.length - tail) return line + now.length - old.length;
    const text = old[line - 1]?.trim() ?? "";
    const at = edited.indexOf(text);
    return at >= 0 && at === edited.lastIndexOf(text) ? head + at + 1 : undefined;
  };
}
