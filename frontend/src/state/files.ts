// Adding, renaming, removing, opening and downloading the program's files.
import { batch } from "@preact/signals";
import { strToU8, zipSync } from "fflate";
import { api } from "../api/client";
import { fromBase64, toBase64 } from "../lib/bytes";
import { baseName, download, isCompiled, isFileName, readBytes } from "../lib/files";
import { firstSource } from "../lib/source";
import { open } from "./actions";
import { notify, notifyError } from "./notice";
import { messages } from "./preferences";
import { toProgram } from "./program";
import { consoleTab } from "./view";
import { edit, editFile, files, generation, openFile, program } from "./workspace";

const text = messages({
  badName: [(name: string) => `“${name}” cannot be the name of a file.`, (name) => `“${name}”不能用作文件名。`],
  taken: [(name: string) => `There is already a file named ${name}.`, (name) => `已有名为 ${name} 的文件。`],
  removed: [(name: string) => `Removed ${name}.`, (name) => `已删除 ${name}。`],
  replaced: [(names: string) => `Replaced ${names}.`, (names) => `已替换 ${names}。`],
  tooLarge: [
    (name: string) => `${name} is larger than 32 MiB, the most that the page takes.`,
    (name) => `${name} 超过了页面允许的 32 MiB。`,
  ],
});

/** In base64, a larger file would not fit into a request. */
const MAX_UPLOAD_BYTES = 32 << 20;

const isSource = ({ name }: File) => isCompiled(name) || /\.(h|hh|hpp|cuh|inc|inl)$/.test(name);

/** Renames a file, or with no old name adds one. Gives whether the name would do. */
export function nameFile(old: string | undefined, name: string): boolean {
  if (name === old) return true;
  if (!isFileName(name) || Object.hasOwn(files.value, name)) {
    notify(isFileName(name) ? text.taken(name) : text.badName(name));
    return false;
  }
  const entries = Object.entries(files.value).map(([key, content]) => [key === old ? name : key, content]);
  batch(() => {
    edit({ files: Object.fromEntries(old === undefined ? [...entries, [name, ""]] : entries) });
    openFile.value = name;
  });
  return true;
}

/** An undo that does nothing once another program is open. */
function undoing(undo: () => void): () => void {
  const opened = generation.value;
  return () => generation.value === opened && undo();
}

export function removeFile(name: string): void {
  const { [name]: content = "", ...rest } = files.value;
  batch(() => {
    edit({ files: rest });
    openFile.value = firstSource(rest);
  });
  notify(
    text.removed(name),
    undoing(() => editFile(name, content)),
  );
}

const readBase64 = async (file: File) => toBase64(await readBytes(file));

/** Reads the files that are not too large, by name. */
export async function readUploads(chosen: File[], read = readBase64): Promise<Record<string, string>> {
  const large = chosen.find(({ size }) => size > MAX_UPLOAD_BYTES);
  if (large) notify(text.tooLarge(large.name));
  const contents: [string, string][] = [];
  // One after another, since a server limits a client's open requests.
  for (const file of chosen) if (file.size <= MAX_UPLOAD_BYTES) contents.push([file.name, await read(file)]);
  return Object.fromEntries(contents);
}

/** Sources open as a new program. Headers alone join the present one, and so do data files, as its inputs. */
export async function openFiles(chosen: File[]): Promise<void> {
  const sources = await readUploads(chosen.filter(isSource), api.decodeText).catch(notifyError);
  if (!sources) return;
  const inputs = await readUploads(chosen.filter((file) => !isSource(file)));
  const names = Object.keys(sources);
  if (names.some(isCompiled)) open(toProgram({ files: sources }));
  const before = files.value;
  edit({ files: { ...before, ...sources }, inputs: { ...program.value.inputs, ...inputs } });
  const replaced = names.filter((name) => Object.hasOwn(before, name) && before[name] !== sources[name]);
  if (replaced.length > 0)
    notify(
      text.replaced(replaced.join(", ")),
      undoing(() => edit({ files: before })),
    );
  if (Object.keys(inputs).length > 0) consoleTab.value = "settings";
}

/** One file comes as it is, and several as an archive. */
export function downloadProgram(): void {
  const entries = [
    ...Object.entries(files.value).map(([name, content]) => [name, strToU8(content)] as const),
    ...Object.entries(program.value.inputs).map(([name, base64]) => [name, fromBase64(base64)] as const),
  ];
  const main = firstSource(files.value);
  if (entries.length === 1) download(main, files.value[main] ?? "");
  else download(baseName(main).replace(/(\.\w+)?$/, ".zip"), zipSync(Object.fromEntries(entries)).slice());
}
