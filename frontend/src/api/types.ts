// The JSON of the HTTP API, as far as the page uses it. /api/v1/openapi.json is the reference.
import type { Dim3 } from "../lib/dim3";

export type Mode = "run" | "check" | "profile";
export type Status = "ok" | "failed" | "fault" | "limit" | "compile-error" | "cancelled";
export type Counters = Record<string, number>;

export interface Place {
  file?: string;
  line?: number;
  column?: number;
}

export interface Finding extends Place {
  kind: string;
  severity: "error" | "warning";
  message: string;
  count: number;
  kernel?: string;
  block?: Dim3;
  thread?: Dim3;
  stack?: (Place & { function?: string })[];
  notes: (Place & { message: string })[] | null;
}

export interface LineProfile {
  file: string;
  line: number;
  counters: Counters;
  advice?: string[];
  samples?: Sample[];
}

/** A line's costliest access to one kind of memory. */
export interface Sample {
  space: "global" | "shared";
  op: "read" | "write" | "atomic";
  object?: string;
  block: number;
  warp: number;
  mask: number;
  size: number;
  /** One for each lane of the mask. */
  addresses: number[];
}

export interface Launch {
  kernel: string;
  grid: Dim3;
  block: Dim3;
  dyn_ubuf_size: number;
  ms: number;
  counters: Counters | null;
  lines: LineProfile[] | null;
}

/** A number may be a string, such as "NaN" or a 64-bit integer. */
export type Scalar = number | string | boolean;

export interface Buffer {
  name?: string;
  dtype: string;
  values?: Scalar[];
  base64?: string;
  length?: number;
}

export type Argument = Scalar | Scalar[] | Buffer | { fields: Record<string, Argument> };

export interface Report {
  status: Status;
  exit_code: number | null;
  stdout: string;
  stderr: string;
  findings: Finding[];
  launches: Launch[];
  omitted_findings?: number;
  output_truncated?: boolean;
  outputs?: Record<string, string>;
  buffers?: Buffer[];
}

export interface Sources {
  files: Record<string, string>;
  defines?: Record<string, string>;
}

export interface ModuleRequest extends Sources {
  /** Template kernels, named as in C++. */
  instantiate?: string[];
}

interface Job extends Sources {
  mode: Mode;
  seed?: number;
  timeout_ms?: number;
}

export interface RunRequest extends Job {
  args: string[];
  stdin: string;
  inputs: Record<string, string>;
}

export interface LaunchRequest extends Job {
  kernel: string;
  grid: Dim3;
  block: Dim3;
  dyn_ubuf_size: number;
  args: Argument[];
}

export interface Param {
  name: string;
  type: string;
  buffer?: boolean;
  dtype?: string;
  /** The members of a struct. */
  fields?: Param[];
  /** The elements of an array within a struct. */
  length?: number;
}

export interface Kernel {
  name: string;
  params: Param[];
  max_threads?: number;
}

export interface Module {
  /** Absent if the source did not compile. */
  id?: string;
  kernels: Kernel[];
  findings: Finding[];
}

export interface Listing {
  functions: {
    name: string;
    signature: string;
    instructions: (Place & { offset: number; depth: number; text: string })[];
  }[];
  truncated?: boolean;
}

/** Milliseconds from the start of the run. */
interface Interval {
  start: number;
  end: number;
}

export interface BlockSpan extends Interval {
  core: number;
  first: number;
  last: number;
  count: number;
}

export interface Task extends Interval, Place {
  name: string;
  /** 0 is the host. */
  stream: number;
  bytes?: number;
  launch?: number;
}

export interface LaunchEvent {
  type: "launch";
  launch: number;
  kernel: string;
  grid: Dim3;
  block: Dim3;
  stream: number;
  start: number;
}

export type RunEvent =
  | { type: "queued" | "compiling" | "running" | "restarted" }
  | { type: "stdout" | "stderr"; text: string }
  | LaunchEvent
  | { type: "blocks"; launch: number; done: number; spans: BlockSpan[] | null }
  | { type: "tasks"; tasks: Task[] | null; omitted?: number }
  | { type: "finding"; finding: Finding }
  | { type: "problem"; problem: { status: number; detail: string } }
  | { type: "report"; report: Report };
