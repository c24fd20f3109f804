import type { Listing, Place } from "../api/types";

export interface Row extends Place {
  text: string;
  heading?: boolean;
}

/** Deeper blocks are not indented further, so that the text stays in sight. */
const DEEPEST_INDENT = 12;

export const rowsOf = ({ functions }: Listing): Row[] =>
  functions.flatMap(({ name, signature, instructions }) => [
    { text: `func ${name} ${signature}`.replace(/\s+/g, " "), heading: true },
    ...instructions.map(({ text, depth, file, line }) => ({
      text: "  ".repeat(Math.min(depth, DEEPEST_INDENT) + 1) + text,
      file,
      line,
    })),
    { text: "" },
  ]);
