import type { Finding } from "../api/types";
import { baseName } from "../lib/files";
import { formatCount } from "../lib/format";
import { messages } from "../state/preferences";
import { revealPresent } from "../state/view";
import { files } from "../state/workspace";
import { findingName } from "../ui/kinds";
import { Said } from "../ui/Said";
import { type Harness, RUBBISH } from "./harnesses";
import type { Verdict } from "./judge";

const text = messages({
  noKernel: [(name: string) => `There is no kernel named ${name}.`, (name) => `没有名为 ${name} 的核函数。`],
  signature: [(name: string) => `The signature of ${name} has changed.`, (name) => `${name} 的函数签名被改动了。`],
  noLaunch: [
    (host: string, kernel: string) => `${host} does not launch ${kernel} each time.`,
    (host, kernel) => `${host} 没有每次都启动 ${kernel}。`,
  ],
  noFunction: [
    (name: string) => `There is no function ${name} with the signature below.`,
    (name) => `没有与下方签名一致的函数 ${name}。`,
  ],
  volatile: [
    "Blocks run side by side on the chip, and volatile or uncached accesses do not make their updates atomic.",
    "在芯片上各线程块同时运行，volatile 或绕过缓存的访问不能让它们的更新成为原子操作。",
  ],
  noCompile: ["The program does not compile.", "程序无法编译。"],
  unfinished: ["A trial did not get to its end.", "有一次测试没有运行完。"],
  size: [
    (sizes: string[]) => `With ${sizes.join(", ")} ${sizes.join() === "1" ? "value" : "values"}: `,
    (sizes) => `输入 ${sizes.join("、")} 个值时：`,
  ],
  silenced: [
    "a simtbox:ignore comment hides a finding. Take the comment out to see it.",
    "simtbox:ignore 注释屏蔽了一个问题。删掉该注释即可看到它。",
  ],
  noResult: ["the program ended without a result.", "程序没有给出结果就结束了。"],
  length: [(got: number) => `the result has ${got}.`, (got) => `结果却有 ${got} 个。`],
  element: [
    (element: string, got: string, wanted: number) => `${element} is ${got}, and should be ${wanted}.`,
    (element, got, wanted) => `${element} 是 ${got}，应为 ${wanted}。`,
  ],
  unwritten: [
    (element: string, wanted: number) => `nothing wrote ${element}, which should be ${wanted}.`,
    (element, wanted) => `${element} 没有被写入，应为 ${wanted}。`,
  ],
});

function reason(verdict: Verdict, { kernel, hostFunction = "" }: Harness): string {
  switch (verdict.kind) {
    case "solved":
    case "finding":
      return "";
    case "no-kernel":
      return text.noKernel(kernel);
    case "signature":
      return text.signature(kernel);
    case "volatile":
      return text.volatile;
    case "no-function":
      return text.noFunction(hostFunction);
    case "no-launch":
      return text.noLaunch(hostFunction, kernel);
    case "compile-error":
      return text.noCompile;
    case "unfinished":
      return text.unfinished;
    case "silenced":
      return text.silenced;
    case "no-result":
      return text.noResult;
    case "length":
      return text.length(verdict.got);
    case "element":
      return verdict.got === RUBBISH
        ? text.unwritten(verdict.element, verdict.wanted)
        : text.element(verdict.element, `${verdict.got}`, verdict.wanted);
  }
}

/** Why an answer is not accepted. It is shown only beside the text that was judged. */
export const Refusal = ({ verdict, harness }: { verdict: Verdict; harness: Harness }) => (
  <p id="refusal">
    {"sizes" in verdict && text.size(verdict.sizes.map(formatCount))}
    {reason(verdict, harness)}
    {"finding" in verdict && verdict.finding && <Evidence finding={verdict.finding} />}
  </p>
);

const Evidence = ({ finding }: { finding: Finding }) => (
  <>
    {" "}
    <b>{findingName(finding)}</b>{" "}
    {finding.file && Object.hasOwn(files.value, finding.file) && (
      <button type="button" class="link place" onClick={() => revealPresent(finding)}>
        {baseName(finding.file)}:{finding.line}
      </button>
    )}{" "}
    <Said of={finding} />
  </>
);
