// Reads typed numbers from what the user types or uploads.
import type { Buffer, Scalar } from "../api/types";
import { decodeText, fromBase64, toBase64 } from "../lib/bytes";
import { DTYPES, isFloat } from "./dtypes";
import { FormError } from "./problems";

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const SPECIAL = /^([+-]?)(?:(nan)|inf|infinity)$/i;

/** Gives a number where JSON holds it exactly, and otherwise a string. */
export function readScalar(typed: string, dtype: string): Scalar {
  const text = typed.normalize("NFKC").replace("−", "-").trim();
  if (!isFloat(dtype)) return readInteger(text, dtype);
  const special = SPECIAL.exec(text);
  if (special) return special[2] ? "NaN" : `${special[1] === "-" ? "-" : ""}Infinity`;
  const digits = text.replace(/f$/i, "");
  if (!DECIMAL.test(digits)) throw new FormError({ is: "not-a-number", text });
  const value = Number(digits);
  if (!Number.isFinite(value)) throw new FormError({ is: "out-of-range", text, dtype });
  return Object.is(value, -0) ? "-0" : value;
}

function readInteger(text: string, dtype: string): Scalar {
  const digits = dtype === "bool" ? text.replace(/^true$/i, "1").replace(/^false$/i, "0") : text.replace(/\.0*$/, "");
  if (!/^([+-]?\d+|0x[\da-f]+)$/i.test(digits)) throw new FormError({ is: "not-an-integer", text });
  const value = BigInt(digits);
  const bits = dtype === "bool" ? 1 : 8 * (DTYPES.get(dtype)?.size ?? 8);
  const wrapped = dtype.startsWith("int") ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value);
  if (wrapped !== value) throw new FormError({ is: "out-of-range", text, dtype });
  return Number.isSafeInteger(Number(value)) ? Number(value) : `${value}`;
}

/** Reads numbers that were typed with commas or spaces between them. */
export function readList(text: string, dtype: string): Scalar[] {
  const cells = text
    .normalize("NFKC")
    .split(/[\s,;、[\]{}]+/)
    .filter(Boolean);
  if (cells.length === 0) throw new FormError({ is: "no-numbers" });
  return cells.map((cell) => readScalar(cell, dtype));
}

/** Reads a table row by row, as spreadsheets save it. A first row without any number is its heading. */
export function readTable(text: string, dtype: string): Scalar[] {
  const lines = text.split("\n").filter((line) => /[^\s,;]/.test(line) && !/^(#|sep=)/.test(line));
  const separator = [";", "\t", ","].find((candidate) => lines.some((line) => line.includes(candidate))) ?? " ";
  const cell = separator === " " ? /\S+/g : new RegExp(`(?:"[^"]*"|[^${separator}])+`, "g");
  const rows = lines.map((line) => (line.match(cell) ?? []).map((found) => found.replaceAll('"', "").trim()));
  if (rows[0]?.every((first) => !/^[+−-]?[\d.]|^(true|false)$/i.test(first) && !SPECIAL.test(first))) rows.shift();
  if (rows.length === 0) throw new FormError({ is: "no-numbers" });
  // An empty cell at either end of a row would shift the values, or pass off a column of row numbers as data.
  const width = rows[0]?.length;
  const unnamedColumn = lines.length > rows.length && lines[0]?.startsWith(separator);
  if (separator !== " " && (unnamedColumn || rows.some((row) => row.length !== width))) {
    throw new FormError({ is: "not-a-number", text: "" });
  }
  const gap = new RegExp(`(^|${separator})\\s*${separator}\\s*[^\\s${separator}]`);
  if (separator !== " " && lines.slice(-rows.length).some((line) => gap.test(line))) {
    throw new FormError({ is: "not-a-number", text: "" });
  }
  // Only after semicolons is a comma surely a decimal mark; elsewhere "1,234" could be a thousand.
  return rows
    .flat()
    .filter(Boolean)
    .map((found) => {
      if (separator !== ";" && found.includes(",")) throw new FormError({ is: "decimal-comma" });
      return readScalar(found.replace(",", "."), dtype);
    });
}

/** Reads a .npy file, a .csv, .tsv or .txt table, or raw little-endian elements. */
export function readFile({ name, base64 }: { name: string; base64: string }, dtype: string): Buffer {
  const bytes = fromBase64(base64);
  if (/\.(csv|tsv|txt)$/i.test(name)) return { dtype, values: readTable(decodeText(bytes), dtype) };
  const data = /\.npy$/i.test(name) ? npyData(bytes, dtype) : bytes;
  if (data.length === 0) throw new FormError({ is: "no-numbers" });
  if (data.length % (DTYPES.get(dtype)?.size ?? 1) !== 0) {
    throw new FormError({ is: "partial-element", bytes: data.length, dtype });
  }
  return { dtype, base64: data === bytes ? base64 : toBase64(data) };
}

function npyData(bytes: Uint8Array, dtype: string): Uint8Array {
  const ascii = (from: number, to: number) => new TextDecoder("latin1").decode(bytes.subarray(from, to));
  if (bytes.length < 12 || ascii(1, 6) !== "NUMPY") throw new FormError({ is: "bad-npy" });
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const start = bytes[6] === 1 ? 10 + view.getUint16(8, true) : 12 + view.getUint32(8, true);
  const header = ascii(10, start);
  const [, order, code] = /'descr':\s*'([<>|=])(\w+)'/.exec(header) ?? [];
  const shape = /'shape':\s*\(([^)]*)\)/.exec(header)?.[1];
  if (!code || shape === undefined) throw new FormError({ is: "bad-npy" });

  const [found = code, type] = [...DTYPES].find(([, { npy }]) => npy === code) ?? [];
  if (!type || found !== dtype) throw new FormError({ is: "wrong-dtype", found, dtype });
  const extents = (shape.match(/\d+/g) ?? []).map(Number);
  if (/'fortran_order':\s*True/.test(header) && extents.filter((extent) => extent > 1).length > 1) {
    throw new FormError({ is: "fortran-order" });
  }
  const data = bytes.slice(start);
  if (data.length !== extents.reduce((a, b) => a * b, type.size)) throw new FormError({ is: "bad-npy" });
  if (order === ">") for (let at = 0; at < data.length; at += type.size) data.subarray(at, at + type.size).reverse();
  return data;
}
