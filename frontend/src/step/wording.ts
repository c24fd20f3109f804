import type { MemoryObject, Op, Pipe, Recording, Space, Work, WorkKind } from "../api/types";
import { messages } from "../state/preferences";

export const opNames = messages<Record<Op, string>>({
  read: ["Read", "读"],
  write: ["Write", "写"],
  atomic: ["Atomic", "原子操作"],
});

export const spaceNames = messages<Record<Space, string>>({
  global: ["global", "全局内存"],
  shared: ["shared", "共享内存"],
  local: ["local", "局部内存"],
  constant: ["constant", "常量内存"],
});

/** A hybrid kernel's shared memory is its Unified Buffer. */
export const spaceName = ({ hybrid }: Recording, { space }: MemoryObject) =>
  hybrid && space === "shared" ? "UB" : spaceNames[space];

export const strayNames = messages({
  nowhere: ["no object", "不属于任何对象"],
  outside: ["outside the object", "超出对象范围"],
});

const workNames = messages<Record<WorkKind, (name: string) => string>>({
  copy: [() => "a copy", () => "数据搬运"],
  operation: [() => "a vector operation", () => "向量运算"],
  simt: [(name) => name, (name) => name],
  simd: [(name) => name, (name) => name],
  "set-flag": [(flag) => `setting ${flag}`, (flag) => `设置 ${flag}`],
  "wait-flag": [(flag) => `a wait for ${flag}`, (flag) => `等待 ${flag}`],
  barrier: [() => "a barrier", () => "屏障"],
  lock: [(mutex) => `locking ${mutex}`, (mutex) => `锁定 ${mutex}`],
  unlock: [(mutex) => `unlocking ${mutex}`, (mutex) => `释放 ${mutex}`],
});

const text = messages({
  scalar: ["Scalar code", "标量代码"],
  pipe: [(pipe: string) => `Pipe ${pipe}`, (pipe) => `流水线 ${pipe}`],
  implicit: [(pipes: string) => `an implicit flag of ${pipes}`, (pipes) => `${pipes} 的隐式标志`],
  mutex: [(number: string) => `mutex ${number}`, (number) => `互斥锁 ${number}`],
});

export function workName({ kind, name = "" }: Pick<Work, "kind" | "name">): string {
  const translated = name
    .replace(/^an implicit flag of (.*)/, (_, pipes) => text.implicit(pipes))
    .replace(/^mutex (.*)/, (_, number) => text.mutex(number));
  return workNames[kind](translated);
}

/** Names what takes a step of a hybrid kernel. */
export const doerName = (pipe: Pipe | undefined, kind: WorkKind | undefined, name?: string) =>
  kind ? `${text.pipe(pipe ?? "")} · ${workName({ kind, name })}` : text.scalar;
