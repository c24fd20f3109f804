import { useState } from "preact/hooks";

/** The text of a field whose meaning is kept elsewhere: as it was typed, for as long as it has that meaning. */
export function useTyped(meaning: string, read: (typed: string) => string | undefined) {
  const [typed, setTyped] = useState(meaning);
  return [read(typed) === meaning ? typed : meaning, setTyped] as const;
}
