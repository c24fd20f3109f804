// Checks the numbers that the user types into the form.
import type { DType, Scalar } from "../api/types";
import { parseCount } from "../lib/settings";
import { bitsOf, isFloat, isSigned } from "./dtypes";
import { keepSign } from "./elements";
import { FormError } from "./problems";

/** Buffers travel as JSON, which sets their limit well below the device's. */
export const MAX_PATTERN_LENGTH = 1 << 21;

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const SPECIAL = /^([+-]?)(?:(nan)|inf|infinity)$/i;

/** Gives a number where JSON holds it exactly, and otherwise a string. */
export function readScalar(typed: string, dtype: DType): Scalar {
  const text = typed.normalize("NFKC").replace("−", "-").trim();
  if (!isFloat(dtype)) return readInteger(text, dtype);
  const special = SPECIAL.exec(text);
  if (special) return special[2] ? "NaN" : `${special[1] === "-" ? "-" : ""}Infinity`;
  const digits = text.replace(/f$/i, "");
  if (!DECIMAL.test(digits)) throw new FormError({ is: "not-a-number", text });
  const value = Number(digits);
  if (!Number.isFinite(value)) throw new FormError({ is: "out-of-range", text, dtype });
  return keepSign(value);
}

function readInteger(text: string, dtype: DType): Scalar {
  const digits = dtype === "bool" ? text.replace(/^true$/i, "1").replace(/^false$/i, "0") : text.replace(/\.0*$/, "");
  if (!/^([+-]?\d+|0x[\da-f]+)$/i.test(digits)) throw new FormError({ is: "not-an-integer", text });
  const value = BigInt(digits);
  const bits = bitsOf(dtype);
  const wrapped = isSigned(dtype) ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value);
  if (wrapped !== value) throw new FormError({ is: "out-of-range", text, dtype });
  return Number.isSafeInteger(Number(value)) ? Number(value) : `${value}`;
}

/** Reads numbers that were typed with commas or spaces between them. */
export function readList(text: string, dtype: DType): Scalar[] {
  const plain = text.normalize("NFKC");
  if (/(^|[,;、])[^\S\n]*[,;、]/.test(plain)) throw new FormError({ is: "not-a-number", text: "" });
  // In "1,5 2,5" and "1,000, 2,000", a comma is part of a number.
  const unclear = plain
    .split(/[\n[\]{}]/)
    .find((run) => /\d,0\d/.test(run) || (/\d,\d/.test(run) && /\d,?[\s;]+[-+.\d]/.test(run)));
  if (unclear) throw new FormError({ is: "unclear-comma", text: /[\d.]+,\d+/.exec(unclear)?.[0] ?? "" });
  const cells = plain.split(/[\s,;、[\]{}]+/).filter(Boolean);
  if (cells.length === 0) throw new FormError({ is: "no-numbers" });
  return cells.map((cell) => readScalar(cell, dtype));
}

export function readLength(text: string): number {
  const length = parseCount(text) ?? 0;
  if (length < 1 || length > MAX_PATTERN_LENGTH) throw new FormError({ is: "bad-length", limit: MAX_PATTERN_LENGTH });
  return length;
}

export function readTolerance(text: string): number | undefined {
  if (!text.trim()) return undefined;
  const value = Number(readScalar(text, "float64"));
  if (!(Number.isFinite(value) && value >= 0)) throw new FormError({ is: "bad-tolerance" });
  return value;
}
