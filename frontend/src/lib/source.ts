import { baseName, isCompiled } from "./files";

const COMMENTS_AND_STRINGS = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'/g;

export const codeOf = (text: string) => text.replace(COMMENTS_AND_STRINGS, " ");

/** A mention of main, a launch, a call of the runtime, or a function at the margin that is shaped like main. */
const HOST_CODE =
  /\bmain\s*([(（]|$)|<<<|\bacl(Init|rt\w+)\s*\(|(^|})\s*int\s+\w+\s*\(\s*(void|int\b[^()]*\bchar\b[^()]*)?\s*\)\s*{/m;

/**
 * Whether the files hold kernels and no sign of host code, so that only the launch form can run them.
 * Anything else goes to the server as a whole program, and its linker says whether there is a main().
 */
export function needsLaunchForm(files: Record<string, string>): boolean {
  const code = Object.values(files).map(codeOf);
  return code.some((text) => /\b__global__\b/.test(text)) && !code.some((text) => HOST_CODE.test(text));
}

export const kernelNames = (source: string) =>
  [...codeOf(source).matchAll(/\b__global__\b[^;{]*?\bvoid\s+(?:\w*__\w*(?:\([^()]*\))?\s+)*(\w+)\s*\(/g)].map(
    ([, name = ""]) => name,
  );

/** The base names of the files that are included with quotes. */
export const includedNames = (files: Record<string, string>) =>
  new Set(
    Object.values(files).flatMap((text) =>
      [...text.matchAll(/^[ \t]*#\s*include\s*"([^"\n]+)"/gm)].map(([, path = ""]) => baseName(path)),
    ),
  );

/** Whether the files still have a kernel of the original, or else most of its lines. */
export function isVariantOf(original: string, files: Record<string, string>): boolean {
  const present = Object.values(files).join("\n");
  if (kernelNames(present).some((name) => kernelNames(original).includes(name))) return true;
  const linesOf = (text: string) => text.split("\n").map((line) => line.trim());
  const [lines, kept] = [linesOf(original).filter((line) => /\w/.test(line)), new Set(linesOf(present))];
  return lines.filter((line) => kept.has(line)).length > 0.75 * lines.length;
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

/** A column counts a line's UTF-8 bytes from 1, but a string is indexed by UTF-16 units. */
export const indexOfColumn = (line: string, column: number) =>
  new TextEncoder().encodeInto(line, new Uint8Array(Math.max(column - 1, 0))).read;
