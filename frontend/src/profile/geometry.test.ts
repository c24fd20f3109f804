import assert from "node:assert/strict";
import { test } from "node:test";
import { banksOf, cacheLinesOf, distinctBytes } from "./geometry";
import { counterpart } from "./metrics";

const floats = (stride, base = 0) => ({
  mask: 0xffffffff,
  size: 4,
  addresses: Array.from({ length: 32 }, (_, lane) => base + 4 * stride * lane),
});

test("conflicts follow 32 banks of 8 bytes", () => {
  const degree = (stride) => Math.max(...banksOf(floats(stride)).map((words) => words.length));
  assert.deepEqual([0, 1, 2, 4, 32, 34, 64].map(degree), [1, 1, 1, 2, 16, 1, 32]);
});

test("an access that is out of line touches one line more", () => {
  assert.deepEqual(
    [floats(1), floats(1, 4), floats(32)].map((access) => cacheLinesOf(access).length),
    [1, 2, 32],
  );
  assert.deepEqual([floats(0), floats(1)].map(distinctBytes), [4, 128]);
});

test("a launch is compared with the same kernel's", () => {
  const report = (...kernels) => ({ launches: kernels.map((kernel, n) => ({ kernel, n })) });
  assert.equal(counterpart(report("a", "b", "a"), 2, report("b", "b", "a", "a")).n, 3);
  assert.equal(counterpart(report("a"), 0, report("b")), undefined);
});
