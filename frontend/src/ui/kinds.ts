import type { Finding } from "../api/types";
import { language } from "../state/preferences";

const NAMES: Record<string, [en: string, zh: string]> = {
  "compile-error": ["Compile error", "编译错误"],
  "invalid-launch": ["Invalid launch", "无效的启动"],
  assert: ["Failed assertion", "断言失败"],
  trap: ["Trap", "运行时陷阱"],
  "stack-overflow": ["Stack overflow", "栈溢出"],
  timeout: ["Timeout", "超时"],
  stopped: ["Stopped", "已停止"],
  limit: ["Limit reached", "达到上限"],
  "out-of-bounds": ["Out of bounds", "越界访问"],
  "use-after-free": ["Use after free", "释放后使用"],
  "host-pointer": ["Host pointer on the device", "设备使用了主机指针"],
  "device-pointer": ["Device pointer on the host", "主机使用了设备指针"],
  misaligned: ["Misaligned access", "未对齐的访问"],
  uninitialized: ["Uninitialised value", "未初始化的值"],
  race: ["Race", "数据竞争"],
  "warp-misuse": ["Misused warp function", "线程束函数误用"],
  deadlock: ["Deadlock", "死锁"],
  "barrier-divergence": ["Barrier divergence", "屏障分歧"],
  "api-misuse": ["Misused ACL call", "ACL 调用误用"],
  leak: ["Leak", "内存泄漏"],
  "stale-read": ["Stale read", "读到旧值"],
  undefined: ["Undefined behaviour", "未定义行为"],
  nan: ["NaN", "产生 NaN"],
  mismatch: ["Wrong output", "输出与预期不符"],
  portability: ["Portability", "可移植性"],
};

/** What the page calls a kind of finding. */
export const kindName = (kind: string) => NAMES[kind]?.[language.value === "zh" ? 1 : 0] ?? kind;

/** The place where the user stopped a run comes as a timeout that is only a warning. */
export const findingName = ({ kind, severity }: Finding) =>
  kindName(kind === "timeout" && severity === "warning" ? "stopped" : kind);
