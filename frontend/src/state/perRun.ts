import { type Run, run } from "./run";

/** Gives the getter of a value that lasts as long as the latest run, however often its view comes and goes. */
export function perRun<T>(make: () => T): () => T {
  let kept: { of: Run | undefined; value: T } | undefined;
  return () => {
    const of = run.value;
    if (!kept || kept.of !== of) kept = { of, value: make() };
    return kept.value;
  };
}
