// What the form needs to know of an element type, all of which its NumPy name tells.
import { dTypeValues } from "../api/schema";
import type { DType } from "../api/types";

export const DTYPES = dTypeValues;

export const toDType = (name?: string) => DTYPES.find((dtype) => dtype === name);

export const isFloat = (dtype: DType) => dtype.includes("float");

export const isSigned = (dtype: DType) => dtype.startsWith("int");

export const bitsOf = (dtype: DType) => Number(/\d+/.exec(dtype) ?? 1);

/** In bytes, and 0 for what is no element type. */
export function sizeOf(name?: string): number {
  const dtype = toDType(name);
  return dtype ? Math.ceil(bitsOf(dtype) / 8) : 0;
}
