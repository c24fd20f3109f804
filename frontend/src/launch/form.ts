// Turns the launch form into the arguments of POST /launches. Each reader throws a FormError.
import type { Argument, Buffer, DType, Kernel, Param, ReadFile } from "../api/types";
import { type Dim3, parseDim3, volume } from "../lib/dim3";
import { range } from "../lib/lanes";
import type { ArgumentForm, LaunchForm } from "../state/program";
import { bitsOf, isFloat, isSigned, toDType } from "./dtypes";
import { formatOf, readUpload } from "./files";
import { readList, readScalar } from "./numbers";
import { attempt, FormError } from "./problems";

export const MAX_BLOCKS = 65535;
export const DEFAULT_MAX_THREADS = 1024;
export const MAX_SHARED_BYTES = 216 * 1024;
/** Buffers travel as JSON, which sets their limit well below the device's. */
const MAX_PATTERN_LENGTH = 1 << 21;

function readExtent(text: string, is: "too-many-blocks" | "too-many-threads", limit: number): Dim3 {
  const extent = parseDim3(text);
  if (!extent || volume(extent) === 0) throw new FormError({ is: "bad-extent" });
  if (volume(extent) > limit) throw new FormError({ is, count: volume(extent), limit });
  return extent;
}

export const readGrid = (form: LaunchForm) => readExtent(form.grid, "too-many-blocks", MAX_BLOCKS);

export const maxThreads = (kernel: Kernel) => kernel.max_threads || DEFAULT_MAX_THREADS;

export const readBlock = (form: LaunchForm, kernel: Kernel) =>
  readExtent(form.block, "too-many-threads", maxThreads(kernel));

export function readShared(form: LaunchForm): number {
  if (!/^\s*\d*\s*$/.test(form.shared)) throw new FormError({ is: "bad-bytes" });
  const count = Number(form.shared);
  if (count > MAX_SHARED_BYTES) throw new FormError({ is: "too-much-shared", count, limit: MAX_SHARED_BYTES });
  return count;
}

/** A number or a buffer among a kernel's parameters, or among the fields of one. */
export interface Field {
  path: string;
  param: Param;
  /** A guess that the kernel writes this buffer rather than reads it. */
  output: boolean;
}

const OUTPUT_NAME = /^(d_)?(out|res|dst|dest)|(Out|_out|[Oo]utput|[Rr]esult)s?$/;

const leavesOf = (params: Param[], prefix = ""): Omit<Field, "output">[] =>
  params.flatMap((param) =>
    param.fields ? leavesOf(param.fields, `${prefix}${param.name}.`) : { path: prefix + param.name, param },
  );

/** Outputs are the buffers that are named so, or else the last of several. */
export function fieldsOf(params: Param[]): Field[] {
  const leaves = leavesOf(params);
  const buffers = leaves.filter(({ param }) => param.buffer);
  const named = buffers.filter(({ param }) => OUTPUT_NAME.test(param.name));
  const outputs = named.length > 0 ? named : buffers.slice(1).slice(-1);
  return leaves.map((leaf) => ({ ...leaf, output: outputs.includes(leaf) }));
}

export type FilledField = Required<Omit<ArgumentForm, "file" | "dtype">> &
  Pick<ArgumentForm, "file"> & { dtype: DType };

/** Kernels often take uint8_t* and cast it, so such a parameter accepts any type. */
const takesAnyType = (param: Param) => param.buffer === true && (param.dtype ?? "uint8") === "uint8";

/** A .npy file says its own type, which a parameter that takes any has no reason to change. */
const keepsOwnType = (param: Param, { pattern, file }: FilledField) =>
  takesAnyType(param) && pattern === "file" && file !== undefined && formatOf(file) === "npy";

export const asksForType = (param: Param, entered: FilledField) => takesAnyType(param) && !keepsOwnType(param, entered);

/** A field with defaults that suit most kernels: an element for each thread, and numbers in the inputs. */
export function filled({ path, param, output }: Field, form: LaunchForm): FilledField {
  const [grid, block] = [attempt(() => readGrid(form)).value, parseDim3(form.block)];
  const threads = `${Math.min(grid && block ? volume(grid) * volume(block) : 1024, MAX_PATTERN_LENGTH)}`;
  const isCount = /^(n|count|size|len|length|total)$|_(count|size|length)$/i.test(param.name);
  const entered = form.args[path];
  return {
    value: param.buffer
      ? "1, 2, 3, 4"
      : param.length
        ? Array(param.length).fill(0).join(", ")
        : isCount
          ? threads
          : "1",
    pattern: output ? "zeros" : "index",
    length: threads,
    ...entered,
    dtype: (takesAnyType(param) ? toDType(entered?.dtype) : undefined) ?? param.dtype ?? "float32",
  };
}

export function readLength(text: string): number {
  const length = /^\s*\d+\s*$/.test(text) ? Number(text) : 0;
  if (length < 1 || length > MAX_PATTERN_LENGTH) throw new FormError({ is: "bad-length", limit: MAX_PATTERN_LENGTH });
  return length;
}

/** A number in [0, 1) that depends on the index and the field alone, so that a share link gives the same input. */
function noise(index: number, salt: number): number {
  let bits = Math.imul(index + 1, 0x9e3779b1) ^ salt;
  for (const shift of [16, 13]) bits = Math.imul(bits ^ (bits >>> shift), 0x85ebca6b);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

/** How many whole numbers from 0 on a type holds before it overflows. */
function wholeNumbers(dtype: DType): number {
  if (isFloat(dtype)) return dtype === "float16" ? 2048 : Number.POSITIVE_INFINITY;
  return 2 ** (bitsOf(dtype) - (isSigned(dtype) ? 1 : 0));
}

export async function readFile(param: Param, entered: FilledField): Promise<ReadFile> {
  if (!entered.file) throw new FormError({ is: "no-file" });
  return readUpload(entered.file, keepsOwnType(param, entered) ? undefined : entered.dtype);
}

async function readBuffer({ param, path }: Field, entered: FilledField): Promise<Buffer> {
  const { pattern, dtype, length, value } = entered;
  const generate = (element: (index: number) => number) => ({ dtype, values: range(readLength(length)).map(element) });
  const limit = wholeNumbers(dtype);
  switch (pattern) {
    case "zeros":
      return { dtype, length: readLength(length) };
    case "ones":
      return generate(() => 1);
    case "index":
      return generate((index) => index % limit);
    case "random": {
      const salt = [...path].reduce((hash, letter) => Math.imul(hash, 31) + letter.charCodeAt(0), 0);
      const [steps, scale] = isFloat(dtype) ? [1000, 1000] : [Math.min(100, limit), 1];
      return generate((index) => Math.floor(noise(index, salt) * steps) / scale);
    }
    case "list":
      return { dtype, values: readList(value, dtype) };
    case "file":
      return (await readFile(param, entered)).buffer;
  }
}

export const readNumbers = (param: Param, { value, dtype }: FilledField): Argument =>
  param.length ? readList(value, dtype) : readScalar(value, dtype);

async function readArguments(params: Param[], form: LaunchForm): Promise<Argument[]> {
  const values = new Map<Param, Argument>();
  for (const field of fieldsOf(params)) {
    const [{ param }, entered] = [field, filled(field, form)];
    values.set(param, param.buffer ? await readBuffer(field, entered) : readNumbers(param, entered));
  }
  const assemble = (param: Param): Argument =>
    values.get(param) ?? {
      fields: Object.fromEntries((param.fields ?? []).map((field) => [field.name, assemble(field)])),
    };
  return params.map(assemble);
}

export const readLaunch = async (form: LaunchForm, kernel: Kernel) => ({
  kernel: kernel.name,
  grid: readGrid(form),
  ...(kernel.hybrid ? {} : { block: readBlock(form, kernel) }),
  dyn_ubuf_size: readShared(form),
  args: await readArguments(kernel.params, form),
});

export const chosenKernel = (form: LaunchForm, kernels: Kernel[]) =>
  kernels.find(({ name }) => name === form.kernel) ?? kernels.find(({ name }) => name === form.instance) ?? kernels[0];
