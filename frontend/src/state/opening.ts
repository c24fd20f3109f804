// Opening files from the user's disk: sources, archives of them, and data.
import { unzipSync } from "fflate";
import { api } from "../api/client";
import { toBase64 } from "../lib/bytes";
import { baseName, isCompiled, isFileName, readBytes } from "../lib/files";
import { includedNames } from "../lib/source";
import { open } from "./actions";
import { Complaint, notify } from "./notice";
import { messages } from "./preferences";
import { toProgram } from "./program";
import { consoleTab } from "./view";
import { edit, files, program } from "./workspace";

const text = messages({
  replaced: [(names: string) => `Replaced ${names}.`, (names) => `已替换 ${names}。`],
  renamed: [
    (name: string, now: string) => `${name} is compiled as C++, under the name ${now}.`,
    (name, now) => `${name} 按 C++ 编译，文件名改为 ${now}。`,
  ],
  tooLarge: [
    (name: string) => `${name} is larger than 32 MiB, the most that the page takes.`,
    (name) => `${name} 超过了页面允许的 32 MiB。`,
  ],
  damaged: [(name: string) => `${name} cannot be unpacked.`, (name) => `无法解压 ${name}。`],
});

/** In base64, a larger file would not fit into a request. */
const MAX_UPLOAD_BYTES = 32 << 20;

const UNIT = /\.(asc|cpp|cc|cu|c|cxx|c\+\+)$/i;
const HEADER = /\.(h|hh|hpp|hxx|cuh|inc|inl)$/i;
const isSource = ({ name }: File) => UNIT.test(name) || HEADER.test(name);

const readBase64 = async (file: File) => toBase64(await readBytes(file));

/** Reads the files that are not too large, by name. */
export async function readUploads(chosen: File[], read = readBase64): Promise<Record<string, string>> {
  const large = chosen.find(({ size }) => size > MAX_UPLOAD_BYTES);
  if (large) notify(() => text.tooLarge(large.name));
  const contents: [string, string][] = [];
  // One after another, since a server limits a client's open requests.
  for (const file of chosen) if (file.size <= MAX_UPLOAD_BYTES) contents.push([file.name, await read(file)]);
  return Object.fromEntries(contents);
}

/** Gives the files in a zip archive of sources. Any other file stands for itself. */
async function unpack(file: File): Promise<File[]> {
  if (!/\.zip$/i.test(file.name) || file.size > MAX_UPLOAD_BYTES) return [file];
  let [size, members] = [0, [] as File[]];
  try {
    const contents = unzipSync(await readBytes(file), {
      filter: ({ name, originalSize }) => {
        size += originalSize;
        return size <= MAX_UPLOAD_BYTES && isFileName(name) && !/(^|\/)(__MACOSX|\.git|\.DS_Store)(\/|$)/.test(name);
      },
    });
    members = Object.entries(contents).map(([name, bytes]) => new File([bytes.slice()], name));
  } catch {
    throw new Complaint(() => text.damaged(file.name));
  }
  if (size > MAX_UPLOAD_BYTES) throw new Complaint(() => text.tooLarge(file.name));
  return members.some(isSource) ? members : [file];
}

/** Reads the sources, and whatever they or the open program include. */
async function readSources(chosen: File[]): Promise<Record<string, string>> {
  const sources: Record<string, string> = {};
  const unread = new Set(chosen);
  const joined = chosen.some(({ name }) => UNIT.test(name)) ? {} : files.value;
  for (;;) {
    const included = includedNames({ ...joined, ...sources });
    const next = [...unread].filter((file) => isSource(file) || included.has(baseName(file.name)));
    if (next.length === 0) return sources;
    for (const file of next) unread.delete(file);
    Object.assign(sources, await readUploads(next, api.decodeText));
  }
}

/** Gives a source such as k.c an ending that is compiled, unless it is included. */
function withCompiledNames(sources: Record<string, string>): Record<string, string> {
  const included = includedNames(sources);
  const entries = Object.entries(sources).map(([name, content]) => {
    const compiled = name.replace(UNIT, ".cpp");
    if (isCompiled(name) || included.has(baseName(name)) || Object.hasOwn(sources, compiled)) return [name, content];
    notify(() => text.renamed(name, compiled));
    return [compiled, content];
  });
  return Object.fromEntries(entries);
}

/** Adds files to the program. Undo brings back those that they replace, and touches no other. */
export function addFiles(part: "files" | "inputs", added: Record<string, string>): void {
  const join = (more: Record<string, string>) => edit({ [part]: { ...program.value[part], ...more } });
  const replaced = Object.entries(program.value[part]).filter(
    ([name, content]) => Object.hasOwn(added, name) && added[name] !== content,
  );
  if (Object.keys(added).length > 0) join(added);
  if (replaced.length > 0)
    notify(
      () => text.replaced(replaced.map(([name]) => name).join(", ")),
      () => join(Object.fromEntries(replaced)),
    );
}

/** Sources open as a new program. Headers alone join the present one, and so do data files, as its inputs. */
export async function openFiles(picked: File[]): Promise<void> {
  const chosen = (await Promise.all(picked.map(unpack))).flat();
  const read = await readSources(chosen);
  const inputs = await readUploads(chosen.filter(({ name }) => !Object.hasOwn(read, name)));
  const sources = withCompiledNames(read);
  if (Object.keys(sources).some(isCompiled)) open(toProgram({ files: sources }));
  addFiles("files", sources);
  addFiles("inputs", inputs);
  if (Object.keys(inputs).length > 0) consoleTab.value = "settings";
}
