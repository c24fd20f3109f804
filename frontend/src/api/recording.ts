// The JSON of a replay. internal/tools/replay/recording.go explains each field.
import type { Dim3 } from "../lib/dim3";
import type { Finding, Place } from "./types";

export interface BlockAddress {
  launch: number;
  block: Dim3;
}

export interface Seek {
  file?: string;
  /** 0 is any line. */
  line: number;
  warp?: number;
  thread?: number;
  backward?: boolean;
}

export interface ReplayRequest extends BlockAddress {
  from?: number;
  limit?: number;
  finding?: Finding;
  seek?: Seek;
}

export type Space = "global" | "shared" | "local" | "constant";
export type Op = "read" | "write" | "atomic";
export type Reason = "finished" | "left" | "fault" | "stopped";

export interface MemoryObject {
  name: string;
  space: Space;
  dtype: string;
  element_size: number;
  length: number;
  shape?: number[];
  /** Those of a struct, or of the last dimension that stands for one. */
  members?: { name: string; offset: number; dtype: string }[];
  address: number;
  initial?: string[];
}

export interface Assignment {
  variable: number;
  mask: number;
  values: string[];
}

export interface Access {
  op: Op;
  object: number;
  mask: number;
  size: number;
  offsets: number[];
  values: string[];
  old?: string[];
}

export interface Step {
  warp: number;
  mask: number;
  file: string;
  line: number;
  function?: string;
  callers?: string[];
  sets?: Assignment[];
  accesses?: Access[];
  barrier?: boolean;
  exited?: number;
}

export interface Touch extends BlockAddress, Place {
  op: Op;
  host?: string;
  kernel?: string;
  thread: number;
  step: number;
  value: string;
}

export interface Mark extends Place {
  kind: string;
  message: string;
  step: number;
  thread: number;
  object?: number;
  offset: number;
  other?: Touch;
}

export interface Ending extends Place {
  warp: number;
  mask: number;
  step: number;
  reason: Reason;
  idle?: boolean;
}

export interface Recording extends BlockAddress {
  kernel: string;
  grid: Dim3;
  block_dim: Dim3;
  first: number;
  total: number;
  more?: boolean;
  focus?: number;
  objects: MemoryObject[];
  variables: { name: string; function: string; type: string }[];
  start: { warp: number; exited: number; waiting: number; sets: Assignment[] | null }[];
  steps: Step[];
  marks: Mark[];
  endings: Ending[];
}

export interface WriterRequest extends BlockAddress {
  step: number;
  space: Space;
  address: number;
  dtype?: string;
  thread?: number;
}
