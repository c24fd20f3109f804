import { formatCount } from "../lib/format";
import { language } from "../state/preferences";
import type { Problem } from "./problems";

function words(problem: Problem): [en: string, zh: string] {
  const count = "count" in problem ? formatCount(problem.count) : "";
  const limit = "limit" in problem ? formatCount(problem.limit) : "";
  switch (problem.is) {
    case "not-a-number":
      return problem.text
        ? [`“${problem.text}” is not a number.`, `“${problem.text}”不是数字。`]
        : ["A number is missing.", "缺少数字。"];
    case "not-an-integer":
      return [`“${problem.text}” is not a whole number.`, `“${problem.text}”不是整数。`];
    case "thousands":
      return [
        `“${problem.text}” may be one number or several. Write 1024 for one, and 2, 256 with a space for two.`,
        `“${problem.text}”可能是一个数，也可能是多个数。一个数请写成 1024，两个数请加空格，如 2, 256。`,
      ];
    case "unclear-comma":
      return [
        `“${problem.text}” may be one number or two. Use decimal points, no thousands marks, and a space after each comma.`,
        `“${problem.text}”可能是一个数，也可能是两个数。请使用小数点，不加千位分隔符，并在逗号后加空格。`,
      ];
    case "out-of-range":
      return [
        `${problem.text} does not fit into ${problem.dtype}.`,
        `${problem.text} 超出了 ${problem.dtype} 的范围。`,
      ];
    case "bad-length":
      return [`The length is a whole number from 1 to ${limit}.`, `长度须为 1 到 ${limit} 的整数。`];
    case "bad-file":
      return [`${problem.name}: ${problem.detail}`, `无法读取 ${problem.name}：${problem.detail}`];
    case "too-many-blocks":
      return [`${count} blocks: a grid has at most ${limit}.`, `${count} 个线程块：网格最多 ${limit} 个。`];
    case "too-many-threads":
      return [
        `${count} threads: this kernel allows ${limit}. __launch_bounds__ sets that, up to 2,048.`,
        `${count} 个线程：此核函数最多 ${limit} 个。可用 __launch_bounds__ 设置，上限 2,048。`,
      ];
    case "too-much-shared":
      return [`${count} bytes: a block has at most ${limit}.`, `${count} 字节：每个线程块最多 ${limit} 字节。`];
    case "no-file":
      return ["Choose a file, such as a .npy, .csv or .bin.", "请选择文件，如 .npy、.csv 或 .bin。"];
    case "no-numbers":
      return ["There are no numbers.", "没有任何数字。"];
    case "bad-extent":
      return ["Give one to three numbers from 1 up, such as 4 or 16, 16.", "请输入一到三个正整数，如 4 或 16, 16。"];
    case "bad-tolerance":
      return ["A tolerance is a number from 0 up, such as 1e-3.", "容差须为不小于 0 的数，如 1e-3。"];
    case "bad-bytes":
      return ["Give a whole number of bytes.", "请输入整数字节数。"];
  }
}

export const describeProblem = (problem: Problem) => words(problem)[language.value === "zh" ? 1 : 0];
