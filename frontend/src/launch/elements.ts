import type { Scalar } from "../api/types";

/** A buffer's elements, as exact text and as numbers to draw. */
export interface Elements {
  length: number;
  text(index: number): string;
  number(index: number): number;
}

/** JavaScript prints -0 as 0, in JSON too. */
export const keepSign = (value: Scalar): Scalar => (Object.is(value, -0) ? "-0" : value);

export const elementsOf = (values: Scalar[]): Elements => ({
  length: values.length,
  text: (index) => `${keepSign(values[index] ?? "")}`,
  number: (index) => Number(values[index]),
});
