import { useEffect, useState } from "preact/hooks";

export interface Resource<T> {
  /** While a new value loads, this is still the old one. */
  value?: T;
  error?: unknown;
  loading: boolean;
  retry(): void;
}

/** Loads a value at once, and again once the key has changed and then stayed the same for the delay. */
export function useResource<T>(key: string, load: (signal: AbortSignal) => Promise<T>, delayMs = 0): Resource<T> {
  const [attempt, setAttempt] = useState(0);
  const [answer, setAnswer] = useState<{ to?: string; value?: T; error?: unknown }>({});
  const question = `${attempt} ${key}`;
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const ask = () =>
      load(signal).then(
        (value) => signal.aborted || setAnswer({ to: question, value }),
        (error: unknown) => signal.aborted || setAnswer({ to: question, error }),
      );
    const timer = setTimeout(ask, answer.to === undefined ? 0 : delayMs);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [question]);
  return {
    value: answer.value,
    error: answer.error,
    loading: answer.to !== question,
    retry: () => setAttempt(attempt + 1),
  };
}
