import assert from "node:assert/strict";
import { test } from "node:test";
import { labelOf, levelsOf, type Range, shareOf } from "./axis";

test("labels tell the levels apart, and invent no zeros", () => {
  const labels = (range: Range) => levelsOf(range).map((level) => labelOf(level, range));
  assert.deepEqual(labels([0, 123456]), ["0", "61728", "123456"]);
  assert.deepEqual(labels([1000000, 1000001]), ["1000000", "1000000.5", "1000001"]);
  assert.deepEqual(labels([1.0001, 1.0003]), ["1.0001", "1.0002", "1.0003"]);
  assert.deepEqual(labels([-0.123456, 0.98765432]), ["-0.1235", "0.4321", "0.9877"]);
  assert.deepEqual(labels([-1.2345e-6, 0]), ["-1.234e-6", "-6.172e-7", "0"]);
  assert.deepEqual(labels([7.6543215, 7.6543215]), ["7.6543215"]);
  assert.deepEqual(labels([-1.5e308, 1.5e308]), ["-1.5e+308", "0", "1.5e+308"]);
});

test("the widest range has shares", () => assert.equal(shareOf(1.5e308, [-1.5e308, 1.5e308]), 1));
