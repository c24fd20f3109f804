// The program that calls an exercise's host function in place of the learner's main().
import type { RunRequest } from "../api/types";
import type { Answer } from "./harnesses";

const JUDGE_FILE = "simtbox-judge/main.cpp";
const RESULT = "simtbox-judge:";

export const hostSignature = (name: string) =>
  `std::vector<int> ${name}(const std::vector<int>& values, aclrtStream stream)`;

const source = (name: string) => `
#include <cstdio>
#include <vector>
#include <acl/acl.h>

${hostSignature(name)};

int main() {
    aclrtStream stream = nullptr;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtCreateStream(&stream);
    for (int count; std::scanf("%d", &count) == 1;) {
        std::vector<int> values(count);
        for (int& value : values) std::scanf("%d", &value);
        std::vector<int> result = ${name}(values, stream);
        std::printf("\\n${RESULT}");
        for (int value : result) std::printf(" %d", value);
        std::printf("\\n");
    }
    aclrtDestroyStream(stream);
    aclrtResetDevice(0);
    aclFinalize();
}
`;

/** Calls the function once for each input. The learner's macros end where the judge's file begins. */
export function hostProgram(name: string, { files, defines }: Answer, inputs: number[][]): RunRequest {
  const all = { ...defines, main: "main_of_the_answer" };
  const undefine = Object.keys(all).map((macro) => `#undef ${macro.replace(/\(.*/, "")}\n`);
  return {
    files: { ...files, [JUDGE_FILE]: undefine.join("") + source(name) },
    defines: all,
    stdin: inputs.map((values) => `${values.length} ${values.join(" ")}\n`).join(""),
    mode: "check",
  };
}

/** What each call returned, among whatever else the program printed. */
export const hostResults = (stdout: string) =>
  stdout
    .split("\n")
    .filter((line) => line.startsWith(RESULT))
    .map((line) => line.split(" ").slice(1).map(Number));
