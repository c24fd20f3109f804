import type { ModuleRequest } from "../api/types";
import type { Program } from "../state/program";

/** What to compile for a program's kernels, the form's template instance among them. */
export function moduleRequest({ files, defines, launch }: Program): ModuleRequest {
  return { files, defines, instantiate: launch.instance ? [launch.instance] : undefined };
}
