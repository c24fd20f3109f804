import { computed } from "@preact/signals";
import { focus } from "../replay/state";
import { report, run } from "../state/run";
import { linesOf } from "./metrics";

/** The launch in focus, if the latest run was a profile. */
export const profiled = computed(() => {
  const index = focus.value?.launch ?? 0;
  const launch = run.value?.mode === "profile" ? report.value?.launches[index] : undefined;
  return launch && { index, launch, lines: linesOf(launch) };
});
