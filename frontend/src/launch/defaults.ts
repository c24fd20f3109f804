// What the form puts into the fields that the user has not touched.
import type { DType, Kernel, Param } from "../api/types";
import { type Dim3, parseDim3, rank, volume } from "../lib/dim3";
import type { ArgumentForm, LaunchForm } from "../state/program";
import { toDType } from "./dtypes";
import { hasOwnType, lengthOf } from "./files";
import { MAX_PATTERN_LENGTH, readLength, readList } from "./numbers";
import { attempt } from "./problems";

/** A number or a buffer among a kernel's parameters, or among the fields of one, with all that the form holds for it. */
export interface Field
  extends Required<Pick<ArgumentForm, "value" | "pattern" | "length">>,
    Pick<ArgumentForm, "file" | "expected"> {
  path: string;
  param: Param;
  dtype: DType;
  isExpectation?: boolean;
}

const OUTPUT_NAME = /^(d_)?(out|res|dst|dest)|(Out|_out|[Oo]utput|[Rr]esult)s?$/;
const COUNT_NAME = /^(n|count|size|len|length|total)$|_(count|size|length)$/i;
const TOTAL_NAME = /^total_?(count|size|len|length|num)$/i;

/** An operator's buffers that are neither input nor output. */
export const isScratch = (name: string) => /^(workspace|tiling)[^.]*$/i.test(name);

/** A hybrid kernel chooses its own threads. This many elements fill whole tiles of the usual sizes. */
const ELEMENTS_OF_A_CORE = 2048;

/** Kernels often take uint8_t* and cast it, so such a parameter accepts any type. */
const takesAnyType = (param: Param) => param.buffer === true && (param.dtype ?? "uint8") === "uint8";

/** A NumPy file says its own type, which neither a comparison nor a parameter that takes any has reason to change. */
export const keepsOwnType = ({ param, pattern, file, isExpectation = false }: Field) =>
  (isExpectation || takesAnyType(param)) && pattern === "file" && file !== undefined && hasOwnType(file);

export const asksForType = (field: Field) => takesAnyType(field.param) && !keepsOwnType(field);

/** What is expected of a buffer, as a field that is read like any other. */
export const expectationOf = ({ expected, ...field }: Field): Field | undefined =>
  expected && field.param.buffer ? { ...field, file: undefined, ...expected, isExpectation: true } : undefined;

const leavesOf = (params: Param[], prefix = ""): Pick<Field, "path" | "param">[] =>
  params.flatMap((param) =>
    param.fields ? leavesOf(param.fields, `${prefix}${param.name}.`) : { path: prefix + param.name, param },
  );

/** Outputs are the buffers that are named so, or else the last of several. */
function outputsAmong(buffers: Param[]): Param[] {
  const data = buffers.filter(({ name }) => !isScratch(name));
  const named = data.filter(({ name }) => OUTPUT_NAME.test(name));
  return named.length > 0 ? named : data.slice(1).slice(-1);
}

/** The threads of the whole launch along each axis. */
function threadsOf(kernel: Kernel, form: LaunchForm): Dim3 {
  const grid = parseDim3(form.grid);
  const block = kernel.hybrid ? ([ELEMENTS_OF_A_CORE, 1, 1] as const) : parseDim3(form.block);
  return grid && block ? [grid[0] * block[0], grid[1] * block[1], grid[2] * block[2]] : [1024, 1, 1];
}

/** How many numbers the user has given a buffer, as far as that is known yet. */
function givenLength({ pattern, value = "1, 2, 3, 4", length, file }: ArgumentForm = {}): number | undefined {
  if (pattern === "file") return file && lengthOf(file).value;
  if (pattern === "list") return attempt(() => readList(value, "float64")).value?.length;
  return length === undefined ? undefined : attempt(() => readLength(length)).value;
}

/** One expected number stands for any length. */
function expectedLength(entered?: ArgumentForm): number | undefined {
  const length = givenLength(entered?.expected);
  return length === 1 && entered?.expected?.pattern === "list" ? undefined : length;
}

/**
 * A kernel's fields. A count such as n is that of the shortest input that the user gave, or else that of the threads or the expected output.
 * A buffer has an element for each of both, and the inputs hold their indices.
 */
export function fieldsOf(kernel: Kernel, form: LaunchForm): Field[] {
  const leaves = leavesOf(kernel.params);
  const outputs = outputsAmong(leaves.map(({ param }) => param).filter(({ buffer }) => buffer));
  const extent = threadsOf(kernel, form);
  const threads = Math.min(volume(extent), MAX_PATTERN_LENGTH);
  const given = leaves.flatMap(({ path, param }) => {
    const isInput = param.buffer && !outputs.includes(param) && !isScratch(param.name);
    const length = isInput && !form.sizedByThreads ? givenLength(form.args[path]) : undefined;
    return length === undefined ? [] : Math.floor(length / (param.width ?? 1));
  });
  const expected = leaves.flatMap(
    ({ path, param }) => Math.floor((expectedLength(form.args[path]) ?? 0) / (param.width ?? 1)) || [],
  );
  const elements = Math.min(...(given.length > 0 ? given : [threads, ...expected]));
  // In a launch of rows and columns, n is most likely the side of a square.
  const side = Math.min(extent[0], extent[1], Math.floor(Math.sqrt(elements)));
  const count = rank(extent) > 1 && !form.sizedByThreads ? side : elements;

  return leaves.map(({ path, param }) => {
    const entered = form.args[path];
    const isCount = COUNT_NAME.test(param.name) || (!form.sizedByThreads && TOTAL_NAME.test(param.name));
    const width = form.sizedByThreads ? 1 : (param.width ?? 1);
    const length = expectedLength(entered) ?? Math.min(Math.max(threads, elements) * width, MAX_PATTERN_LENGTH);
    const numbers = param.length ? Array(param.length).fill(0).join(", ") : `${isCount ? count : 1}`;
    // Operators pass every tensor as GM_ADDR, a pointer to bytes.
    const usual = kernel.hybrid && takesAnyType(param) && !param.width ? "float32" : (param.dtype ?? "float32");
    return {
      path,
      param,
      value: param.buffer ? "1, 2, 3, 4" : numbers,
      pattern: outputs.includes(param) || isScratch(param.name) ? "zeros" : "index",
      length: `${length}`,
      ...entered,
      dtype: (takesAnyType(param) ? toDType(entered?.dtype) : undefined) ?? usual,
    };
  });
}
