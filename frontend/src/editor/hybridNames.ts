// The names of hybrid kernels, which depend on what stands before them.
import { hybridNames } from "library";
import type { Builtin } from "./builtins";

type Help = [en: string, zh: string];

/** The most common names have an explanation. The rest are shown by their declarations. */
const explained: Record<string, Help> = {
  "AscendC::LocalTensor": ["A typed view of the core's Unified Buffer.", "本核统一缓冲区的带类型视图。"],
  "AscendC::GlobalTensor": ["A typed view of global memory.", "全局内存的带类型视图。"],
  "AscendC::TPipe": ["Divides the Unified Buffer among queues and TBufs.", "把统一缓冲区划分给各个队列和 TBuf。"],
  "AscendC::TQue": [
    "Hands buffers from one pipe to the next, and sets the flags for that.",
    "在流水线之间传递缓冲区，并自动设置所需的标志。",
  ],
  "AscendC::TBuf": ["One buffer for scratch values. It orders nothing.", "存放临时数据的单个缓冲区，不提供任何同步。"],
  "AscendC::DataCopy": [
    "Queues a copy: on pipe MTE2 into the Unified Buffer, on MTE3 out of it. A count is rounded down to 32 bytes.",
    "发出一次搬运：搬入统一缓冲区用 MTE2，搬出用 MTE3。长度向下取整到 32 字节。",
  ],
  "AscendC::DataCopyPad": [
    "Queues a copy that need not be a multiple of 32 bytes.",
    "发出一次搬运，长度不必是 32 字节的倍数。",
  ],
  "AscendC::SetFlag": [
    "The event's first pipe sets the flag once its earlier work is done.",
    "事件中的第一条流水线完成之前的工作后，设置此标志。",
  ],
  "AscendC::WaitFlag": [
    "The event's second pipe does nothing more until the flag is set.",
    "事件中的第二条流水线在标志被设置之前不再继续。",
  ],
  "AscendC::PipeBarrier": [
    "A pipe ends its earlier work first. With PIPE_ALL, scalar code waits for all pipes.",
    "流水线先完成之前的工作。使用 PIPE_ALL 时，标量代码等待所有流水线。",
  ],
  "AscendC::SyncAll": [
    "Waits for this core's pipes, and for all other blocks.",
    "等待本核的流水线以及所有其他线程块。",
  ],
  "AscendC::GetBlockIdx": ["This block's number, from 0.", "当前线程块的编号，从 0 开始。"],
  "AscendC::GetBlockNum": ["The number of blocks in the launch.", "本次启动的线程块数。"],
  "TPipe::InitBuffer": [
    "Gives a queue or a TBuf its buffers. The size is in bytes.",
    "为队列或 TBuf 分配缓冲区。大小以字节计。",
  ],
  "TQueBind::AllocTensor": [
    "Takes a free buffer, which is filled only once its last user is done.",
    "取一个空闲缓冲区；上一个使用者完成后才会向其写入。",
  ],
  "TQueBind::EnQue": ["Hands a filled buffer over to the next pipe.", "把已填充的缓冲区移交给下一条流水线。"],
  "TQueBind::DeQue": [
    "Takes over the oldest buffer. Later work waits until that is filled.",
    "接收最早入队的缓冲区。之后的工作会等待它填充完成。",
  ],
  "TQueBind::FreeTensor": ["Gives a buffer back to its queue.", "把缓冲区还给所属队列。"],
};
const UNEXPLAINED: Help = ["For hybrid kernels.", "用于混合核函数。"];

const ALIASES: Record<string, string> = { MicroAPI: "Reg", TQue: "TQueBind", QuePosition: "TPosition" };

/** By namespace, enumeration or class. The global names have the scope "". */
const scopes = new Map<string, Map<string, Builtin>>();
for (const [scope, name, kind, ...signatures] of hybridNames) {
  const [en, zh] = explained[`${scope}::${name}`] ?? UNEXPLAINED;
  const rare = en === UNEXPLAINED[0];
  const names = scopes.get(scope) ?? new Map();
  scopes.set(scope, names.set(name, { name, kind, signature: signatures.join("\n"), rare, help: { en, zh } }));
}

const namesIn = (scope = "") => scopes.get(Object.hasOwn(ALIASES, scope) ? (ALIASES[scope] ?? "") : scope);

export const globalNames = namesIn("") ?? new Map<string, Builtin>();

export const isHybridType = (name: string) => namesIn("AscendC")?.get(name)?.kind === "type";

/** The class that a variable was last declared with before the end of some text, or else first after it. */
function classOf(variable: string, before: string, source: string): string | undefined {
  const declaration = new RegExp(
    String.raw`\b([A-Z]\w*)\s*(?:<[^;{}()]*>)?[\s*&]+(?:\w+(?:\[[^\]]*\])?\s*,\s*)*${variable}\s*[;,=()[{]`,
    "g",
  );
  return ([...before.matchAll(declaration)].at(-1) ?? declaration.exec(source))?.[1];
}

/**
 * The names that may follow `Scope::`, `variable.` or `pointer->` at an offset.
 * Gives nothing where a name is not qualified, and no names where the qualifier is not the library's.
 */
export function qualifiedNames(source: string, offset: number): Map<string, Builtin> | undefined {
  const before = source.slice(0, offset);
  const [, owner = "", mark] = /(\w*)(?:\[[^\]]*\])?(::|\.|->)$/.exec(before.slice(-100)) ?? [];
  if (!mark || (mark === "::" && !owner)) return undefined;
  const scope = mark === "::" ? owner : owner && classOf(owner, before, source);
  return (scope && namesIn(scope)) || new Map();
}

/** The names of the namespaces that the source is using. */
export function usedNames(source: string): Map<string, Builtin> {
  const used = [...source.matchAll(/\busing\s+namespace\s+(?:\w*::)*(\w+)/g)];
  // An outer namespace is named first, and its meaning wins.
  return new Map(used.toReversed().flatMap(([, namespace]) => [...(namesIn(namespace) ?? [])]));
}
