// Buffers from files and to files. The server does the reading and writing, so they agree with the command line's.
import { type Signal, signal } from "@preact/signals";
import { api, Refusal } from "../api/client";
import type { Buffer, DType, FileFormat, ReadFile } from "../api/types";
import { fromBase64 } from "../lib/bytes";
import { download } from "../lib/files";
import type { Upload } from "../state/program";
import { keepSign } from "./elements";
import { FormError } from "./problems";

const endingOf = ({ name }: Upload) => /\.([^.]*)$/.exec(name)?.[1] ?? "";

export const hasOwnType = (file: Upload) => /^np[yz]$/i.test(endingOf(file));

const lengths = new WeakMap<Upload, Signal<number | undefined>>();

/** The number of elements in a file, once the server has read it. */
export function lengthOf(file: Upload): Signal<number | undefined> {
  const length = lengths.get(file) ?? signal(undefined);
  lengths.set(file, length);
  return length;
}

export const sendable = (buffer: Buffer): Buffer => ({ ...buffer, values: buffer.values?.map(keepSign) });

/** A file is sent once for each type, however often it is launched. */
const readings = new WeakMap<Upload, { dtype?: DType; answer: Promise<ReadFile> }>();

export function readUpload(file: Upload, dtype?: DType): Promise<ReadFile> {
  const known = readings.get(file);
  if (known && known.dtype === dtype) return known.answer;
  const answer = api.readFile(fromBase64(file.base64), endingOf(file), dtype).then(
    (read) => {
      lengthOf(file).value = read.shape.reduce((product, extent) => product * extent, 1);
      return { ...read, buffer: sendable(read.buffer) };
    },
    (error: unknown) => {
      if (error instanceof Refusal && error.status === 400) {
        throw new FormError({ is: "bad-file", name: file.name, detail: error.message.replace(/^\w+: /, "") });
      }
      readings.delete(file); // It may work the next time.
      throw error;
    },
  );
  readings.set(file, { dtype, answer });
  return answer;
}

export async function downloadBuffer(name: string, buffer: Buffer, format: FileFormat): Promise<void> {
  const { base64 } = await api.writeFile(sendable(buffer), format);
  download(`${name}.${format}`, fromBase64(base64));
}
