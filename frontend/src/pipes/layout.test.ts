import assert from "node:assert/strict";
import { test } from "node:test";
import type { UbPart } from "../api/types";
import { covered, freeBytes, lanesOf, ownerIn } from "./layout";

const part = (kind: UbPart["kind"], start: number, size: number): UbPart => ({ kind, start, size });
const parts = [part("dynamic", 32, 96), part("static", 0, 32), part("buffer", 32, 64), part("buffer", 64, 128)];

test("bytes that parts share count once", () => {
  assert.equal(covered({ start: 16, size: 1000 }, parts), 176);
  assert.equal(freeBytes({ usable: 200, reserved: 300, size: 400, parts }, parts), 8);
  assert.equal(freeBytes({ usable: 100, reserved: 300, size: 400, parts }, parts), 0);
});

test("parts that overlap get lanes of their own", () => {
  const lanes = lanesOf(parts).map((lane) => lane.map((each) => parts.indexOf(each)));
  assert.deepEqual(lanes, [[1, 2], [3], [0]]);
});

test("a queue is named only where its line leaves no doubt", () => {
  assert.equal(ownerIn("pipe->InitBuffer(this->in[i], 2, f(a, b)); // InitBuffer(old, 1)"), "this->in[i]");
  assert.equal(ownerIn("pipe.InitBuffer(a, 32); pipe.InitBuffer(b, 32);"), undefined);
  assert.equal(ownerIn("tensor.InitBuffer(0, 32);"), undefined);
});
