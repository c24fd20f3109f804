// The names that the editor completes and explains.
import { declarations } from "library";
import { globalNames } from "./hybridNames";

export interface Builtin {
  name: string;
  kind: "keyword" | "variable" | "type" | "function";
  signature: string;
  rare?: boolean;
  help: { en: string; zh: string };
}

type Row = [signature: string, en: string, zh: string];

const keywords: Row[] = [
  [
    "__global__",
    "Marks a kernel: it returns void, and the host launches it with <<<grid, block, bytes, stream>>>.",
    "标记核函数：返回 void，由主机用 <<<grid, block, bytes, stream>>> 启动。",
  ],
  [
    "__aicore__",
    "Marks a function that kernels may call and host code may not.",
    "标记设备函数：核函数可以调用，主机代码不可以。",
  ],
  ["__host__", "Marks a host function, which is the default.", "标记主机函数（默认即是）。"],
  [
    "__ubuf__",
    "Shared memory: one copy for each block. With extern, the launch gives its size.",
    "共享内存：每个线程块一份。加 extern 时，大小由启动参数决定。",
  ],
  ["__gm__", "Says that a pointer or variable is in global memory.", "表示指针或变量位于全局内存。"],
  [
    "__launch_bounds__(threads)",
    "The most threads in a block of this kernel: 1024 by default, 2048 at most.",
    "此核函数每个线程块的线程数上限：默认 1024，最大 2048。",
  ],
  [
    "__maxnreg__(registers)",
    "Caps each thread's registers, and so bounds the block.",
    "限制每个线程的寄存器数，从而限定线程块大小。",
  ],
  [
    "__vector__",
    "Marks a hybrid kernel: scalar code, run once for each block of <<<blocks, bytes, stream>>>.",
    "标记混合核函数：标量代码，按 <<<blocks, bytes, stream>>> 每个块运行一次。",
  ],
  [
    "__simt_vf__",
    "Marks a function of threads, which scalar code starts with asc_vf_call<f>(dim3(threads), ...).",
    "标记线程函数：由标量代码用 asc_vf_call<f>(dim3(threads), ...) 启动。",
  ],
  ["__simt_callee__", "Marks a function that __simt_vf__ functions may call.", "标记可由 __simt_vf__ 函数调用的函数。"],
  [
    "__simd_vf__",
    "Marks a function of vector registers, which scalar code starts with asc_vf_call<f>(...).",
    "标记向量寄存器函数：由标量代码用 asc_vf_call<f>(...) 启动。",
  ],
  ["__simd_callee__", "Marks a function that __simd_vf__ functions may call.", "标记可由 __simd_vf__ 函数调用的函数。"],
  ["__align__(bytes)", "Aligns a variable or type.", "指定变量或类型的对齐。"],
];

const variables: Row[] = [
  ["dim3 threadIdx", "This thread's index within its block.", "当前线程在线程块内的索引。"],
  ["dim3 blockIdx", "This block's index within the grid.", "当前线程块在网格内的索引。"],
  ["dim3 blockDim", "The number of threads in a block, along each axis.", "线程块在各维度上的线程数。"],
  ["dim3 gridDim", "The number of blocks in the grid, along each axis.", "网格在各维度上的线程块数。"],
  ["int warpSize", "The number of lanes in a warp: 32.", "一个线程束的通道数：32。"],
];

const types: Row[] = [
  ["dim3(x, y = 1, z = 1)", "An extent or index in three dimensions.", "三维的大小或索引。"],
  [
    "half",
    "A 16-bit float with 10 bits of mantissa. Its functions are in simt_api/asc_fp16.h.",
    "16 位浮点数（10 位尾数），相关函数见 simt_api/asc_fp16.h。",
  ],
  ["half2", "Two halves that one instruction handles together.", "两个 half，可由一条指令同时处理。"],
  [
    "bfloat16_t",
    "A 16-bit float with the range of float. Its functions are in simt_api/asc_bf16.h.",
    "与 float 范围相同的 16 位浮点数，相关函数见 simt_api/asc_bf16.h。",
  ],
  ...["float", "int", "uint"].flatMap((element): Row[] => [
    [`${element}2`, "A vector of x and y, aligned to 8 bytes.", "含 x、y 的向量，按 8 字节对齐。"],
    [`${element}4`, "A vector of x, y, z and w, aligned to 16 bytes.", "含 x、y、z、w 的向量，按 16 字节对齐。"],
  ]),
  ["aclrtStream", "A queue of device work that runs in order.", "按顺序执行的设备任务队列。"],
  ["aclrtEvent", "A point in a stream that can be waited for or timed.", "流中的一个位置，可用于等待或计时。"],
  ["aclError", "ACL_SUCCESS, or the code of a failure.", "ACL_SUCCESS 或错误码。"],
];

const atomic = (name: string, en: string, zh: string, operands = "T value"): Row => [
  `T asc_atomic_${name}(T* address, ${operands})`,
  `In one indivisible step, ${en}. Gives the old value.`,
  `以不可分割的方式${zh}，并返回旧值。`,
];

const shuffle = (name: string, operand: string, en: string, zh: string): Row => [
  `T ${name}(T value, ${operand}, int width = warpSize)`,
  `The value of ${en}, which must be active.`,
  `读取${zh}的 value，该通道必须处于活跃状态。`,
];

const reduction = (name: string, en: string, zh: string): Row => [
  `T asc_reduce_${name}(T value)`,
  `The ${en} over the warp's active lanes, given to each of them.`,
  `对线程束的活跃通道求${zh}，结果返回给每个活跃通道。`,
];

const math = (name: string, formula: string, operands = "float x"): Row => [
  `float ${name}(${operands})`,
  formula,
  formula,
];

const deviceFunctions: Row[] = [
  [
    "void asc_syncthreads()",
    "Waits for the whole block, and makes its earlier writes visible. Every thread must reach the same call.",
    "等待整个线程块，并使此前的写入可见。所有线程都必须到达同一处调用。",
  ],
  [
    "void asc_threadfence()",
    "Orders this thread's earlier accesses before its later ones, for the whole device. It waits for nobody.",
    "在整个设备范围内，保证本线程此前的访存先于此后的访存。不等待其他线程。",
  ],
  [
    "void asc_threadfence_block()",
    "Orders this thread's earlier accesses before its later ones, for its block.",
    "在线程块范围内，保证本线程此前的访存先于此后的访存。",
  ],
  [
    "int asc_all(int predicate)",
    "1 if the predicate holds in every active lane.",
    "所有活跃通道的条件都成立时返回 1。",
  ],
  ["int asc_any(int predicate)", "1 if the predicate holds in any active lane.", "任一活跃通道的条件成立时返回 1。"],
  [
    "uint32_t asc_ballot(int predicate)",
    "One bit for each active lane in which the predicate holds.",
    "条件成立的每个活跃通道对应一个置位。",
  ],
  ["uint32_t asc_activemask()", "One bit for each active lane.", "每个活跃通道对应一个置位。"],
  shuffle("asc_shfl", "int lane", "the given lane", "指定通道"),
  shuffle("asc_shfl_up", "uint32_t delta", "the lane delta below", "编号小 delta 的通道"),
  shuffle("asc_shfl_down", "uint32_t delta", "the lane delta above", "编号大 delta 的通道"),
  shuffle("asc_shfl_xor", "int mask", "the lane whose number is this one's XOR mask", "编号为本通道异或 mask 的通道"),
  reduction("add", "sum", "和"),
  reduction("max", "maximum", "最大值"),
  reduction("min", "minimum", "最小值"),
  ["int laneid()", "This thread's lane, from 0 to 31.", "当前线程的通道号（0 到 31）。"],
  ["int lanemask_lt()", "One bit for each lane below this one.", "编号小于本通道的每个通道对应一个置位。"],
  ["int lanemask_gt()", "One bit for each lane above this one.", "编号大于本通道的每个通道对应一个置位。"],
  atomic("add", "adds the value", "加上 value"),
  atomic("sub", "subtracts the value", "减去 value"),
  atomic("exch", "stores the value", "写入 value"),
  atomic("max", "keeps the larger value", "保留较大值"),
  atomic("min", "keeps the smaller value", "保留较小值"),
  atomic("inc", "counts up, from value round to 0", "加一（达到 value 后回到 0）"),
  atomic("dec", "counts down, from 0 round to value", "减一（达到 0 后回到 value）"),
  atomic("and", "applies a bitwise AND", "按位与"),
  atomic("or", "applies a bitwise OR", "按位或"),
  atomic("xor", "applies a bitwise XOR", "按位异或"),
  atomic(
    "cas",
    "stores the value if the old one equals expected",
    "在旧值等于 expected 时写入 value",
    "T expected, T value",
  ),
  [
    "T asc_ldcg(T* address)",
    "Loads past this core's data cache, so never a stale value.",
    "绕过本核的数据缓存读取，不会读到过期值。",
  ],
  ["T asc_ldca(T* address)", "Loads through this core's data cache.", "经由本核的数据缓存读取。"],
  [
    "void asc_stcg(T* address, T value)",
    "Stores without keeping the line in the data cache.",
    "写入，但不在数据缓存中保留该行。",
  ],
  [
    "void asc_stwt(T* address, T value)",
    "Stores, and keeps the line in the data cache.",
    "写入，并在数据缓存中保留该行。",
  ],
  ["int __popc(uint32_t x)", "The number of set bits.", "置位的个数。"],
  ["int __clz(int x)", "The number of leading zero bits.", "前导零的个数。"],
  ["int __ffs(int x)", "The place of the lowest set bit, from 1; or 0.", "最低置位的位置（从 1 起），没有则为 0。"],
  ["uint32_t __brev(uint32_t x)", "The bits in reverse order.", "按位反转。"],
  ["half __float2half(float x)", "Rounds to the nearest half.", "舍入为最接近的 half。"],
  ["float __half2float(half x)", "Widens to float, exactly.", "无损转换为 float。"],
  ["void printf(const char* format, ...)", "Prints from each active thread.", "每个活跃线程各打印一次。"],
  [
    "void assert(condition)",
    "Ends the kernel with a message if the condition is false.",
    "条件不成立时，打印消息并终止核函数。",
  ],
  ["uint64_t clock()", "In a kernel, a count of cycles.", "在核函数中返回周期计数。"],
  math("expf", "eˣ"),
  math("logf", "ln x"),
  math("sqrtf", "√x"),
  math("rsqrtf", "1 / √x"),
  math("sinf", "sin x"),
  math("cosf", "cos x"),
  math("tanhf", "tanh x"),
  math("erff", "erf x"),
  math("fabsf", "|x|"),
  math("floorf", "⌊x⌋"),
  math("ceilf", "⌈x⌉"),
  math("powf", "xʸ", "float x, float y"),
  math("fmaxf", "max(x, y)", "float x, float y"),
  math("fminf", "min(x, y)", "float x, float y"),
  math("fmaf", "x · y + z", "float x, float y, float z"),
];

const hostFunctions: Row[] = [
  [
    "aclInit(const char* config)",
    "Comes before every other ACL call. Pass nullptr for the defaults.",
    "须在其他 ACL 调用之前调用。传 nullptr 使用默认配置。",
  ],
  ["aclFinalize()", "Ends the use of ACL.", "结束使用 ACL。"],
  ["aclrtSetDevice(int id)", "Opens a device. There is one, number 0.", "打开设备。只有一个设备，编号为 0。"],
  ["aclrtResetDevice(int id)", "Waits for the device, then closes it.", "等待设备完成任务后将其关闭。"],
  [
    "aclrtMalloc(void** pointer, size_t bytes, policy)",
    "Allocates uninitialised device memory.",
    "分配未初始化的设备内存。",
  ],
  [
    "aclrtMallocHost(void** pointer, size_t bytes)",
    "Allocates pinned host memory, for asynchronous copies.",
    "分配锁页主机内存，用于异步拷贝。",
  ],
  [
    "aclrtFree(void* pointer)",
    "Frees device memory at once, without waiting for kernels.",
    "立即释放设备内存，不等待核函数。",
  ],
  ["aclrtFreeHost(void* pointer)", "Frees pinned host memory.", "释放锁页主机内存。"],
  [
    "aclrtMemcpy(void* to, size_t capacity, const void* from, size_t bytes, kind)",
    "Copies at once. It does not wait for kernels: synchronise first.",
    "立即拷贝，不等待核函数，请先同步。",
  ],
  [
    "aclrtMemcpyAsync(void* to, size_t capacity, const void* from, size_t bytes, kind, stream)",
    "Copies in the stream's order.",
    "按流的顺序拷贝。",
  ],
  ["aclrtMemset(void* to, size_t capacity, int value, size_t bytes)", "Fills bytes at once.", "立即按字节填充。"],
  ["aclrtCreateStream(aclrtStream* stream)", "Makes a stream.", "创建流。"],
  ["aclrtDestroyStream(aclrtStream stream)", "Waits for a stream, then destroys it.", "等待流完成后将其销毁。"],
  [
    "aclrtSynchronizeStream(aclrtStream stream)",
    "Waits for a stream, and gives any kernel's fault.",
    "等待流完成，并返回核函数的错误。",
  ],
  ["aclrtSynchronizeDevice()", "Waits for every stream.", "等待所有流完成。"],
  ["aclrtCreateEvent(aclrtEvent* event)", "Makes an event.", "创建事件。"],
  ["aclrtDestroyEvent(aclrtEvent event)", "Destroys an event.", "销毁事件。"],
  [
    "aclrtRecordEvent(aclrtEvent event, aclrtStream stream)",
    "Marks the work that the stream has so far.",
    "标记流中目前已提交的任务。",
  ],
  [
    "aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event)",
    "Makes a stream wait for an event.",
    "让流等待某个事件。",
  ],
  [
    "aclrtEventElapsedTime(float* ms, aclrtEvent start, aclrtEvent end)",
    "The time between two completed events.",
    "两个已完成事件之间的时间。",
  ],
  ["aclGetRecentErrMsg()", "The recent errors as text, or nullptr.", "最近的错误信息，没有则为 nullptr。"],
];

const ofKind = (kind: Builtin["kind"], rows: Row[]) =>
  rows.map(([signature, en, zh]): [string, Builtin] => {
    const name = signature.replace(/\(.*/, "").replace(/.* /, "");
    return [name, { name, kind, signature, help: { en, zh } }];
  });

const MOST_OVERLOADS = 4;

/** The rest of the library follows C and CUDA, and is shown by its declarations. */
const declared = Object.entries(declarations).map(([name, { header, kind, signatures }]): [string, Builtin] => {
  const signature = signatures.slice(0, MOST_OVERLOADS).join("\n") + (signatures.length > MOST_OVERLOADS ? "\n…" : "");
  const help = header.endsWith(".h")
    ? { en: `Declared in ${header}.`, zh: `声明于 ${header}。` }
    : { en: "Built in.", zh: "内置。" };
  return [name, { name, kind, signature, rare: true, help }];
});

export const builtins = new Map([
  ...globalNames,
  ...declared,
  ...ofKind("keyword", keywords),
  ...ofKind("variable", variables),
  ...ofKind("type", types),
  ...ofKind("function", [...deviceFunctions, ...hostFunctions]),
]);
