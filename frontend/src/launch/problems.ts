/** What can be wrong with a field of the launch form. The form puts these into words. */
export type Problem =
  | { is: "not-a-number" | "not-an-integer" | "thousands" | "unclear-comma"; text: string }
  | { is: "out-of-range"; text: string; dtype: string }
  | { is: "bad-length"; limit: number }
  | { is: "bad-file"; name: string; detail: string }
  | { is: "too-many-blocks" | "too-many-threads" | "too-much-shared"; count: number; limit: number }
  | { is: "no-file" | "no-numbers" | "bad-extent" | "bad-bytes" | "bad-tolerance" };

export class FormError extends Error {
  constructor(readonly problem: Problem) {
    super(problem.is);
  }
}

/** Gives what a reader of a field gives, or the problem that it throws. */
export function attempt<T>(read: () => T): { value: T; problem?: undefined } | { value?: undefined; problem: Problem } {
  try {
    return { value: read() };
  } catch (error) {
    if (error instanceof FormError) return { problem: error.problem };
    throw error;
  }
}
