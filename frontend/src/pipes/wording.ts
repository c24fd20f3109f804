import type { Pipe } from "../api/types";
import { formatBytes } from "../lib/format";
import { messages } from "../state/preferences";
import type { Call } from "./calls";

export const pipeJobs = messages<Record<Pipe, string>>({
  S: ["scalar", "标量"],
  MTE2: ["copies in", "搬入"],
  V: ["vector", "向量"],
  MTE3: ["copies out", "搬出"],
});

const text = messages({
  copy: [(size: string) => `Copy of ${size}`, (size) => `搬运 ${size}`],
  fill: [(size: string) => `Fill of ${size}`, (size) => `填充 ${size}`],
  operation: ["Vector operation", "向量运算"],
  handOver: [(flag: string) => `Hand over ${flag}`, (flag) => `移交 ${flag}`],
  takeOver: [(flag: string) => `Take over ${flag}`, (flag) => `接收 ${flag}`],
  access: ["Access to a tensor", "访问张量"],
  barrier: [(pipe: string) => `Barrier ${pipe}`, (pipe) => `屏障 ${pipe}`],
});

export function callName({ kind, pipe, bytes = 0, function: name = "", flag = "", id }: Call): string {
  switch (kind) {
    case "copy":
    case "fill":
      return text[kind](formatBytes(bytes));
    case "function":
      return name;
    case "set-flag":
      return id === undefined ? text.handOver(flag) : `SetFlag ${flag} ${id}`;
    case "wait-flag":
      return id === undefined ? text.takeOver(flag) : `WaitFlag ${flag} ${id}`;
    case "lock":
      return `Lock ${id}`;
    case "unlock":
      return `Unlock ${id}`;
    case "sync-all":
      return "SyncAll";
    case "barrier":
      return text.barrier(pipe === "S" ? "PIPE_ALL" : `PIPE_${pipe}`);
    default:
      return text[kind];
  }
}
