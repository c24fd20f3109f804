import assert from "node:assert/strict";
import { test } from "node:test";
import { rowsOf } from "./rows";

const MARK = "call $simt.mark_variable";

function listed(...texts) {
  const instructions = texts.map((text) => ({ text, depth: 0 }));
  return rowsOf({ functions: [{ name: "k", instructions }] })
    .slice(1, -1)
    .map(({ text }) => text.trim());
}

test("a variable's marker is left out only if no real work goes with it", () => {
  assert.deepEqual(listed("local.get 9", "i32.const 2", "local.get 0", "i64.extend_i32_u", "i32.const 0", MARK), [
    "local.get 9",
  ]);
  const working = ["i32.const 2", "local.get 0", "local.tee 4", "i64.extend_i32_u", "i32.const 0", MARK];
  assert.deepEqual(listed(...working), working);
});
