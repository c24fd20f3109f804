import type { Op, Space } from "../api/types";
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
