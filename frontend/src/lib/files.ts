export const baseName = (path: string) => path.slice(path.lastIndexOf("/") + 1);

export const isCompiled = (name: string) => /\.(asc|cpp|cc|cu)$/.test(name);

/** A relative path that stays inside the run's folder. */
export const isFileName = (name: string) =>
  name.split("/").every((part) => /^[^\\:*?"<>|\p{Cc}]+$/u.test(part) && !/^\.\.?$/.test(part));

export const readBytes = async (file: File) => new Uint8Array(await file.arrayBuffer());

export function download(name: string, content: BlobPart): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.download = baseName(name);
  link.click();
  // Some browsers read the address only once the download has begun.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** The same files in the same order, one of them under another name. */
export const renamed = (files: Record<string, string>, old: string, name: string) =>
  Object.fromEntries(Object.entries(files).map(([key, content]) => [key === old ? name : key, content]));
