// Judges an answer by launching its kernel under Check. The data is fresh each time and the right results never
// leave the page, so nothing in the answer can look them up or change how they are compared.
import { api } from "../api/client";
import type { Finding, Kernel, Mode, Report, Scalar } from "../api/types";
import { codeOf } from "../lib/source";
import type { Answer, Harness, Random, Trial } from "./harnesses";
import { hostProgram, hostResults } from "./hostProgram";

/** Every launch gets this much, so that an answer may use dynamic shared memory, or more buffers. */
export const DYNAMIC_BYTES = 32 * 1024;

/** A counter that is zero without an atomic on global memory. */
const GLOBAL_ATOMICS = "atomic_queue";

export type Verdict =
  | { kind: "solved" | "no-kernel" | "signature" | "volatile" | "no-function" | "no-launch" }
  | { kind: "compile-error"; finding?: Finding }
  /** A limit ended the trial, which a busy server can cause too. */
  | { kind: "unfinished"; finding?: Finding }
  | { kind: "silenced" | "no-result"; sizes: number[] }
  | { kind: "finding"; sizes: number[]; finding: Finding }
  | { kind: "length"; sizes: number[]; got: number }
  | { kind: "element"; sizes: number[]; element: string; got: Scalar; wanted: number };

const anyBelow: Random = (bound) => Math.floor(Math.random() * bound);

const isLimit = ({ kind }: Finding) => kind === "limit" || kind === "timeout";
const firstError = (findings: Finding[]) => findings.find(({ severity }) => severity === "error");

export async function judge(
  harness: Harness,
  answer: Answer,
  signal: AbortSignal,
  random = anyBelow,
): Promise<Verdict> {
  const { files, defines } = answer;
  const { id, kernels, findings } = await api.compile({ files, defines }, signal);
  if (!id) return { kind: findings.some(isLimit) ? "unfinished" : "compile-error", finding: firstError(findings) };
  const kernel = kernels.find(({ name }) => name === harness.kernel);
  if (!kernel) return { kind: "no-kernel" };
  if (!fits(kernel, harness)) return { kind: "signature" };

  const trials = harness.sizes.map((size) => harness.trial(size, random));
  const launch = (trial: Trial, mode: Mode, seed?: number) => {
    const args = trial.args.map((arg) => (Array.isArray(arg) ? { values: arg } : arg));
    const shape = { grid: trial.grid, block: harness.block, dyn_ubuf_size: DYNAMIC_BYTES };
    return api.launch({ module: id, kernel: kernel.name, ...shape, args, mode, seed }, signal);
  };
  for (const [seed, trial] of trials.entries()) {
    const report = await launch(trial, "check", seed);
    const refusal = faultIn(report, [trial.size]) ?? wrongBuffer(harness, trial, report);
    if (refusal) return refusal;
  }
  if (harness.sharedResult && hidesRaces(answer)) {
    const [profiled] = (await launch(trials[0] as Trial, "profile")).launches;
    if (!profiled?.counters[GLOBAL_ATOMICS]) return { kind: "volatile" };
  }
  if (!harness.hostFunction) return { kind: "solved" };
  const inputs = trials.map(({ args }) => args[0] as number[]);
  return judgeCalls(harness, trials, await api.run(hostProgram(harness.hostFunction, answer, inputs), signal));
}

/** Parameters may be renamed or qualified. */
const fits = ({ params, hybrid = false }: Kernel, { parameters, block }: Harness) =>
  hybrid === (block === undefined) &&
  params.length === parameters.length &&
  parameters.every(({ type, dtype }, i) => params[i]?.dtype === dtype && !params[i].buffer === !type.endsWith("*"));

/** Check sees no race between such accesses, and runs one block after another, so it would miss a lost update. */
function hidesRaces({ files, defines }: Answer): boolean {
  const code = [...Object.values(files), ...Object.values(defines)].map(codeOf).join("\n");
  return /\b(volatile|asc_ldcg|asc_stcg)\b/.test(code);
}

function faultIn({ status, findings, suppressed_findings }: Report, sizes: number[]): Verdict | undefined {
  // The compiler's warnings are advice.
  const faults = findings.filter((finding) => finding.kind !== "compile-error" && !isLimit(finding));
  const finding = firstError(faults) ?? faults[0];
  if (finding) return { kind: "finding", sizes, finding };
  if (suppressed_findings) return { kind: "silenced", sizes };
  if (status === "limit" || status === "cancelled") return { kind: "unfinished", finding: findings.find(isLimit) };
  return status === "ok" ? undefined : { kind: "no-result", sizes };
}

function wrongElement(name: string, got: Scalar[], wanted: number[], size: number): Verdict | undefined {
  const i = wanted.findIndex((value, i) => Number(got[i]) !== value);
  if (i < 0) return undefined;
  return { kind: "element", sizes: [size], element: `${name}[${i}]`, got: got[i] ?? "", wanted: wanted[i] as number };
}

function wrongBuffer({ parameters, result }: Harness, trial: Trial, { buffers = [] }: Report): Verdict | undefined {
  const given = parameters.flatMap(({ name }, i) => {
    const before = trial.args[i];
    return Array.isArray(before) ? [{ name, wanted: name === result ? trial.wanted : before }] : [];
  });
  return given
    .map(({ name, wanted }, i) => wrongElement(name, buffers[i]?.values ?? [], wanted, trial.size))
    .find(Boolean);
}

function judgeCalls({ kernel, hostFunction, sizes }: Harness, trials: Trial[], report: Report): Verdict {
  if (report.status === "compile-error") {
    const finding = firstError(report.findings);
    // The linker's message begins with what it lacks.
    return finding?.message.startsWith(`'${hostFunction}(`)
      ? { kind: "no-function" }
      : { kind: "compile-error", finding };
  }
  const fault = faultIn(report, sizes);
  if (fault) return fault;
  const results = hostResults(report.stdout);
  for (const [i, { size, wanted }] of trials.entries()) {
    const got = results[i];
    if (!got) return { kind: "no-result", sizes: [size] };
    if (got.length !== wanted.length) return { kind: "length", sizes: [size], got: got.length };
    const wrong = wrongElement(`${hostFunction}(…)`, got, wanted, size);
    if (wrong) return wrong;
  }
  const launches = report.launches.filter((launch) => launch.kernel === kernel);
  return { kind: launches.length < trials.length ? "no-launch" : "solved" };
}
