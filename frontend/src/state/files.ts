// Adding, renaming, removing and downloading the program's files.
import { batch } from "@preact/signals";
import { strToU8, zipSync } from "fflate";
import { fromBase64 } from "../lib/bytes";
import { baseName, download, isFileName, renamed } from "../lib/files";
import { firstSource } from "../lib/source";
import { notify } from "./notice";
import { messages } from "./preferences";
import { edit, files, formerName, openFile, program } from "./workspace";

const text = messages({
  badName: [(name: string) => `“${name}” cannot be the name of a file.`, (name) => `“${name}”不能用作文件名。`],
  taken: [(name: string) => `There is already a file named ${name}.`, (name) => `已有名为 ${name} 的文件。`],
  removed: [(name: string) => `Removed ${name}.`, (name) => `已删除 ${name}。`],
});

/** Renames a file, or with no old name adds one. Gives whether the name would do. */
export function nameFile(old: string | undefined, name: string): boolean {
  if (name === old) return true;
  if (!isFileName(name) || Object.hasOwn(files.value, name)) {
    notify(() => (isFileName(name) ? text.taken(name) : text.badName(name)));
    return false;
  }
  batch(() => {
    edit({ files: old === undefined ? { ...files.value, [name]: "" } : renamed(files.value, old, name) });
    if (old !== undefined) formerName.value = { old, name };
    openFile.value = name;
  });
  return true;
}

export function removeFile(name: string, part: "files" | "inputs" = "files"): void {
  const { [name]: content = "", ...rest } = program.value[part];
  const place = Object.keys(program.value[part]).indexOf(name);
  batch(() => {
    edit({ [part]: rest });
    if (part === "files") openFile.value = firstSource(rest);
  });
  notify(
    () => text.removed(name),
    () => {
      const present = program.value[part];
      // A file that has taken the name meanwhile keeps it.
      let free = name;
      while (Object.hasOwn(present, free)) free = free.replace(/(\.\w+)?$/, "_old$1");
      batch(() => {
        edit({ [part]: Object.fromEntries(Object.entries(present).toSpliced(place, 0, [free, content])) });
        if (part === "files") openFile.value = free;
      });
    },
  );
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
