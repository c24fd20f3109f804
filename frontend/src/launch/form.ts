// Turns the launch form into the arguments of POST /launches. Each reader throws a FormError.
import type { Argument, Buffer, DType, Kernel, Param, ReadFile, Scalar } from "../api/types";
import { type Dim3, parseDim3, volume } from "../lib/dim3";
import { range } from "../lib/lanes";
import { parseCount } from "../lib/settings";
import type { LaunchForm } from "../state/program";
import { expectationOf, type Field, fieldsOf, keepsOwnType } from "./defaults";
import { bitsOf, isFloat, isSigned } from "./dtypes";
import { readUpload } from "./files";
import { readLength, readList, readScalar, readTolerance } from "./numbers";
import { FormError } from "./problems";

export const MAX_BLOCKS = 65535;
export const DEFAULT_MAX_THREADS = 1024;

function readExtent(text: string, is: "too-many-blocks" | "too-many-threads", limit: number): Dim3 {
  const plain = text.normalize("NFKC").trim();
  if (/^\d{1,3}(,\d{3})+$|\d\D+0\d/.test(plain)) throw new FormError({ is: "thousands", text: plain });
  const extent = parseDim3(text);
  if (!extent || volume(extent) === 0) throw new FormError({ is: "bad-extent" });
  if (volume(extent) > limit) throw new FormError({ is, count: volume(extent), limit });
  return extent;
}

export const readGrid = (form: LaunchForm) => readExtent(form.grid, "too-many-blocks", MAX_BLOCKS);

export const maxThreads = (kernel: Kernel) => kernel.max_threads || DEFAULT_MAX_THREADS;

export const readBlock = (form: LaunchForm, kernel: Kernel) =>
  readExtent(form.block, "too-many-threads", maxThreads(kernel));

/** A hybrid kernel that starts no threads has the data cache's part too. The server refuses one that does. */
export const maxShared = (kernel: Kernel) => (kernel.hybrid ? 248 : 216) * 1024;

export function readShared(form: LaunchForm, kernel: Kernel): number {
  const count = parseCount(form.shared.trim() || "0");
  if (count === undefined) throw new FormError({ is: "bad-bytes" });
  if (count > maxShared(kernel)) throw new FormError({ is: "too-much-shared", count, limit: maxShared(kernel) });
  return count;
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

export async function readFile(field: Field): Promise<ReadFile> {
  if (!field.file) throw new FormError({ is: "no-file" });
  return readUpload(field.file, keepsOwnType(field) ? undefined : field.dtype);
}

async function readBuffer(field: Field): Promise<Buffer> {
  const { path, pattern, dtype, length, value } = field;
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
      return (await readFile(field)).buffer;
  }
}

export const readNumbers = ({ param, value, dtype }: Field): Argument =>
  param.length ? readList(value, dtype) : readScalar(value, dtype);

async function readArguments(kernel: Kernel, form: LaunchForm): Promise<Argument[]> {
  // The files come first, since the defaults go by their lengths.
  for (const field of fieldsOf(kernel, form).flatMap((own) => [own, expectationOf(own) ?? own]))
    if (field.param.buffer && field.pattern === "file") await readFile(field);
  const values = new Map<Param, Argument>();
  for (const field of fieldsOf(kernel, form))
    values.set(field.param, field.param.buffer ? await readBuffer(field) : readNumbers(field));
  const assemble = (param: Param): Argument =>
    values.get(param) ?? {
      fields: Object.fromEntries((param.fields ?? []).map((field) => [field.name, assemble(field)])),
    };
  return kernel.params.map(assemble);
}

async function readExpected(kernel: Kernel, form: LaunchForm) {
  const expect: [string, Buffer | Scalar][] = [];
  for (const field of fieldsOf(kernel, form).flatMap((own) => expectationOf(own) ?? [])) {
    const buffer = await readBuffer(field);
    const forAll = field.pattern === "list" && buffer.values?.length === 1 ? buffer.values[0] : undefined;
    expect.push([field.path, forAll ?? buffer]);
  }
  if (expect.length === 0) return {};
  return { expect: Object.fromEntries(expect), rtol: readTolerance(form.rtol), atol: readTolerance(form.atol) };
}

export const readLaunch = async (form: LaunchForm, kernel: Kernel) => ({
  kernel: kernel.name,
  grid: readGrid(form),
  ...(kernel.hybrid ? {} : { block: readBlock(form, kernel) }),
  dyn_ubuf_size: readShared(form, kernel),
  args: await readArguments(kernel, form),
  ...(await readExpected(kernel, form)),
});

export function chosenKernel(form: LaunchForm, kernels: Kernel[]): Kernel | undefined {
  const named = (wanted: string) => kernels.find(({ name }) => name.replaceAll(" ", "") === wanted.replaceAll(" ", ""));
  const template = form.instance.split("<")[0]?.trim();
  // The compiler may spell an instance's arguments otherwise than the user.
  const instance = template ? kernels.findLast(({ name }) => name.includes(`${template}<`)) : undefined;
  return named(form.kernel) ?? named(form.instance) ?? instance ?? kernels[0];
}
