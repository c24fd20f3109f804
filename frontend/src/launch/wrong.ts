// The elements of a launch's results that differ from what was expected, and who wrote them.
import { api } from "../api/client";
import type { Buffer, Finding, LaunchRequest, Mismatch, Scalar } from "../api/types";
import { sizeOf } from "./dtypes";
import { sendable } from "./files";

export const mismatchIn = (findings: Finding[], name?: string) =>
  findings.find(({ mismatch }) => mismatch && mismatch.buffer === (name ?? mismatch.buffer));

export const firstWrong = ({ dtype }: Buffer, { first }: Mismatch) => Math.floor(first.offset / sizeOf(dtype));

/**
 * What each wrong element should be, by its index. The server names only the first and counts the rest,
 * so they are found here, and believed only if they come to its count.
 */
export function wrongElements(buffer: Buffer, expected: Buffer | Scalar | undefined, mismatch: Mismatch) {
  const wrong = new Map<number, Scalar>();
  buffer.values?.forEach((value, index) => {
    const wanted = typeof expected === "object" ? expected.values?.[index] : expected;
    const [a, b] = [Number(value), Number(wanted)];
    const close = Number.isFinite(b) && Math.abs(a - b) <= mismatch.atol + mismatch.rtol * Math.abs(b);
    if (wanted !== undefined && !close && !Object.is(a, b)) wrong.set(index, wanted);
  });
  const first = firstWrong(buffer, mismatch);
  const agrees = wrong.size === mismatch.differing && wrong.has(first);
  return (agrees ? wrong : new Map<number, Scalar>()).set(first, mismatch.first.wanted);
}

/**
 * Launches again expecting the same results but for one element, since a mismatch names the writer of its first.
 * Gives nothing if the results are others this time.
 */
export async function mismatchAt(
  job: LaunchRequest,
  buffer: Buffer,
  index: number,
  wanted: Scalar,
  signal: AbortSignal,
) {
  const { name = "", dtype, values } = sendable(buffer);
  // What was expected may not fit the buffer's own type.
  const expected = {
    dtype: "float64" as const,
    values: values?.with(index, wanted).map((value) => `${Number(value)}`),
  };
  const { findings } = await api.launch(
    { ...job, mode: "run", seed: job.seed ?? 0, expect: { [name]: expected } },
    signal,
  );
  const finding = mismatchIn(findings, name);
  return finding?.mismatch?.first.offset === index * sizeOf(dtype) ? finding : undefined;
}
