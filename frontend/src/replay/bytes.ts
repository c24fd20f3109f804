// The memory of a hybrid kernel, whose tensors overlap, and so are recorded as bytes.
import type { MemoryObject, Recording, Space } from "../api/types";
import { sizeOf } from "../launch/dtypes";
import { fromBase64 } from "../lib/bytes";
import { range } from "../lib/lanes";
import { stepsUpTo } from "./blockState";

/** Without bytes, what it covers is not known. */
interface Patch {
  space: Space;
  address: number;
  size: number;
  bytes?: Uint8Array;
}

/** All that tells of memory up to a step, in order. */
function patchesUpTo(recording: Recording, step: number): Patch[] {
  const patches: Patch[] = (recording.memory ?? []).map(({ space, address, bytes: encoded }) => {
    const bytes = decodeOnce(recording, encoded);
    return { space, address, size: bytes.length, bytes };
  });
  const add = (object: number, offset: number, size: number, bytes?: Uint8Array) => {
    const within = recording.objects[object];
    if (within) patches.push({ space: within.space, address: within.address + offset, size, bytes });
  };
  for (const { accesses = [], spans = [] } of stepsUpTo(recording, step)) {
    for (const { object, offsets, size, bytes } of accesses) {
      if (!bytes) continue;
      const all = decodeOnce(recording, bytes);
      for (const [n, offset] of offsets.entries()) add(object, offset, size, all.subarray(n * size));
    }
    for (const { op, object, offset, size, bytes } of spans) {
      if (bytes || op !== "read") add(object, offset, size, bytes ? decodeOnce(recording, bytes) : undefined);
    }
  }
  return patches;
}

const decoded = new WeakMap<Recording, Map<string, Uint8Array>>();

function decodeOnce(recording: Recording, base64: string): Uint8Array {
  const known = decoded.get(recording) ?? new Map<string, Uint8Array>();
  const bytes = known.get(base64) ?? fromBase64(base64);
  decoded.set(recording, known.set(base64, bytes));
  return bytes;
}

/** Gives the number at each offset of an object after a step, as far as it is known. */
export function numbersAt(recording: Recording, step: number, object: MemoryObject) {
  const patches = patchesUpTo(recording, step).filter(({ space }) => space === object.space);
  const byteAt = (at: number) => {
    const patch = patches.findLast(({ address, size }) => address <= at && at < address + size);
    return patch?.bytes?.[at - patch.address];
  };
  return (offset: number, dtype: string): string | undefined => {
    const bytes = range(sizeOf(dtype) || object.element_size, object.address + offset).map(byteAt);
    return bytes.every((byte) => byte !== undefined) ? formatElement(bytes, dtype) : undefined;
  };
}

/** The bits of the exponent and of the fraction. */
const FLOATS: Record<string, [number, number]> = {
  float16: [5, 10],
  bfloat16: [8, 7],
  float32: [8, 23],
  float64: [11, 52],
};

/** Writes little-endian bytes as the server writes a value. What is no plain number is shown by its bits. */
export function formatElement(bytes: number[], dtype: string): string {
  const bits = bytes.reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n);
  const float = FLOATS[dtype];
  if (float) return formatFloat(bits, ...float);
  if (dtype === "bool") return `${bits !== 0n}`;
  if (/^uint\d+$/.test(dtype)) return `${bits}`;
  return /^int\d+$/.test(dtype) ? `${BigInt.asIntN(8 * bytes.length, bits)}` : `0x${bits.toString(16)}`;
}

function formatFloat(bits: bigint, exponentBits: number, fractionBits: number): string {
  const sign = bits >> BigInt(exponentBits + fractionBits) ? "-" : "";
  const exponent = Number(BigInt.asUintN(exponentBits, bits >> BigInt(fractionBits)));
  const fraction = Number(BigInt.asUintN(fractionBits, bits));
  if (exponent === 2 ** exponentBits - 1) return fraction ? "NaN" : `${sign || "+"}Inf`;
  const unit = 2 ** (Math.max(exponent, 1) - (2 ** (exponentBits - 1) - 1) - fractionBits);
  const value = (exponent ? 2 ** fractionBits + fraction : fraction) * unit;
  // Just below a power of two, numbers are twice as dense.
  const readsBack = (short: number) => Math.abs(short - value) < unit / (fraction === 0 && short < value ? 4 : 2);
  const isPlain = value === 0 || (value >= 1e-4 && value < 1e9);
  if (isPlain && Number.isInteger(value)) return sign + value;
  const shortest =
    range(17, 1)
      .map((digits) => Number(value.toPrecision(digits)))
      .find(readsBack) ?? value;
  return sign + (isPlain ? shortest : shortest.toExponential().replace(/\b\d$/, "0$&"));
}
