// The element types of buffers, by their NumPy names.
import type { Buffer } from "../api/types";
import { fromBase64 } from "../lib/bytes";

interface Dtype {
  size: number;
  /** The code in a .npy file's header, without its byte order. */
  npy?: string;
  read(view: DataView, at: number): number | bigint;
}

function fromFloat16(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, (bits & 1023) / 1024];
  if (exponent === 31) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

const fromBfloat16 = (bits: number) => new Float32Array(Uint32Array.of(bits << 16).buffer)[0] ?? 0;

export const DTYPES = new Map<string, Dtype>([
  ["float32", { size: 4, npy: "f4", read: (view, at) => view.getFloat32(at, true) }],
  ["float64", { size: 8, npy: "f8", read: (view, at) => view.getFloat64(at, true) }],
  ["float16", { size: 2, npy: "f2", read: (view, at) => fromFloat16(view.getUint16(at, true)) }],
  ["bfloat16", { size: 2, read: (view, at) => fromBfloat16(view.getUint16(at, true)) }],
  ["int8", { size: 1, npy: "i1", read: (view, at) => view.getInt8(at) }],
  ["int16", { size: 2, npy: "i2", read: (view, at) => view.getInt16(at, true) }],
  ["int32", { size: 4, npy: "i4", read: (view, at) => view.getInt32(at, true) }],
  ["int64", { size: 8, npy: "i8", read: (view, at) => view.getBigInt64(at, true) }],
  ["uint8", { size: 1, npy: "u1", read: (view, at) => view.getUint8(at) }],
  ["uint16", { size: 2, npy: "u2", read: (view, at) => view.getUint16(at, true) }],
  ["uint32", { size: 4, npy: "u4", read: (view, at) => view.getUint32(at, true) }],
  ["uint64", { size: 8, npy: "u8", read: (view, at) => view.getBigUint64(at, true) }],
  ["bool", { size: 1, npy: "b1", read: (view, at) => view.getUint8(at) }],
]);

export const isFloat = (dtype: string) => dtype.includes("float");

/** Kernels often take uint8_t* and cast it, so such a parameter accepts any type. */
export const isBytes = (dtype: string) => dtype === "uint8";

/** A buffer's elements, as exact text and as numbers to draw. */
export interface Elements {
  length: number;
  text(index: number): string;
  number(index: number): number;
}

export function elementsOf({ dtype, values, base64 = "" }: Buffer): Elements {
  if (values) {
    const number = (index: number) => {
      const value = values[index];
      return Number(typeof value === "string" ? value.replace(/inf$/i, "Infinity") : value);
    };
    return { length: values.length, text: (index) => `${values[index]}`, number };
  }
  const { size, read } = DTYPES.get(dtype) ?? (DTYPES.get("uint8") as Dtype);
  const view = new DataView(fromBase64(base64).buffer);
  const number = (index: number) => Number(read(view, index * size));
  return {
    length: Math.floor(view.byteLength / size),
    text: (index) => (isFloat(dtype) && size < 8 ? shortestFloat32(number(index)) : `${read(view, index * size)}`),
    number,
  };
}

/** The fewest digits that give the same float32 back. */
function shortestFloat32(value: number): string {
  for (let digits = 1; digits < 9; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return `${rounded}`;
  }
  return `${Number(value.toPrecision(9))}`;
}
