// The open exercise: its harness, the verdict on its text, and the answers that this browser has seen solve one.
import { computed, effect, signal, untracked } from "@preact/signals";
import * as v from "valibot";
import { kernelNames } from "../lib/source";
import { report, run } from "../state/run";
import { load, save } from "../state/storage";
import { example, examples, program } from "../state/workspace";
import { type Answer, harnessOf } from "./harnesses";
import { judge, type Verdict } from "./judge";

const SOLVED = "solved";
const MOST_SOLVED_KEPT = 32;

/** An answer's whole text, so that a verdict never passes to another. */
const keyOf = ({ example, earlierExercise, files, defines }: Answer) =>
  JSON.stringify([example, earlierExercise ?? false, files, defines]);

const loadSolved = () => v.parse(v.fallback(v.array(v.string()), []), load(SOLVED));
const solvedKeys = signal(loadSolved());

function setSolved(key: string, isSolved: boolean): void {
  // Another tab may have added its own.
  const others = [...new Set([...solvedKeys.value, ...loadSolved()])].filter((other) => other !== key);
  solvedKeys.value = (isSolved ? [...others, key] : others).slice(-MOST_SOLVED_KEPT);
  save(SOLVED, solvedKeys.value);
}

/** An answer that has lost its kernel is still an answer. A program with other kernels is something else. */
export const exercise = computed(() => {
  const { files, example: file } = program.value;
  const entry = examples.find((candidate) => candidate.file === file);
  const harness = harnessOf(program.value);
  if (!entry?.bug || !harness) return undefined;
  const pastedOver = !example.value && kernelNames(Object.values(files).join("\n")).length > 0;
  return pastedOver ? undefined : { entry, bug: entry.bug, harness };
});

/** With neither a verdict nor an error, the judge is at work. */
const latest = signal<{ key: string; verdict?: Verdict; error?: unknown } | undefined>(undefined);
const presentKey = computed(() => keyOf(program.value));

export const judgement = computed(() => (latest.value?.key === presentKey.value ? latest.value : undefined));
export const solved = computed(() => solvedKeys.value.includes(presentKey.value));

/** Starts to judge, and gives the function that stops it. */
function begin(answer: Answer, compiles: boolean): (() => void) | undefined {
  const harness = harnessOf(answer);
  if (!exercise.value || !harness?.sizes.length) return undefined;
  const key = keyOf(answer);
  const stopped = new AbortController();
  latest.value = { key };
  const judged = compiles
    ? judge(harness, answer, stopped.signal)
    : Promise.resolve<Verdict>({ kind: "compile-error" });
  judged.then(
    (verdict) => {
      if (stopped.signal.aborted) return;
      if (verdict.kind !== "unfinished") setSolved(key, verdict.kind === "solved");
      latest.value = { key, verdict };
    },
    (error: unknown) => {
      if (!stopped.signal.aborted) latest.value = { key, error };
    },
  );
  return () => stopped.abort();
}

let stopJudging: (() => void) | undefined;

// Each Check that comes to its end is judged. A Run or a Profile meanwhile does not disturb that.
effect(() => {
  const status = report.value?.status;
  untracked(() => {
    if (run.value?.mode !== "check" || !status || status === "cancelled") return;
    stopJudging?.();
    latest.value = undefined;
    stopJudging = begin(run.value.program, status !== "compile-error");
  });
});
