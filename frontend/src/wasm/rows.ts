import type { Listing, Place } from "../api/types";

export interface Row extends Place {
  text: string;
  /** What to colour it as. */
  kind?: "heading" | "marker" | "call" | "memory" | "control";
}

type Instruction = Listing["functions"][number]["instructions"][number];

/** Deeper blocks are not indented further, so that the text stays in sight. */
const DEEPEST_INDENT = 12;

const KINDS: [RegExp, Row["kind"]][] = [
  [/^call \$simt\.mark_/, "marker"],
  [/^call/, "call"],
  [/^\w+\.(load|store|atomic)|^memory\./, "memory"],
  [/^(block|loop|if|else|end|br\w*|return|unreachable)\b/, "control"],
];

/**
 * Leaves out the markers that only tell the debugger a variable's value, which would outnumber the code.
 * One stays if any of its operands does more than push a value.
 */
function withoutVariableMarkers(instructions: Instruction[]): Instruction[] {
  const kept: Instruction[] = [];
  for (const instruction of instructions) {
    const operands = instruction.text === "call $simt.mark_variable" ? plainOperands(kept, 3) : undefined;
    if (operands) kept.length -= operands;
    else kept.push(instruction);
  }
  return kept;
}

/** How many instructions at the end push that many values, and do nothing else. */
function plainOperands(instructions: Instruction[], values: number): number | undefined {
  let length = 0;
  for (let missing = values; missing > 0; length++) {
    const text = instructions.at(-1 - length)?.text ?? "";
    if (/^(\w+\.const|local\.get) /.test(text)) missing--;
    else if (!/^\w+\.(extend|reinterpret)_/.test(text)) return undefined;
  }
  return length;
}

export const rowsOf = ({ functions }: Listing): Row[] =>
  functions.flatMap(({ name, instructions }): Row[] => [
    { text: `func ${name}`.replace(/\s+/g, " "), kind: "heading" },
    ...withoutVariableMarkers(instructions).map(({ text, depth, file, line }) => ({
      text: "  ".repeat(Math.min(depth, DEEPEST_INDENT) + 1) + text.replace(/\s+/g, " "),
      kind: KINDS.find(([pattern]) => pattern.test(text))?.[1],
      file,
      line,
    })),
    { text: "" },
  ]);
