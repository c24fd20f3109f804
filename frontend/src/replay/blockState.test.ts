import assert from "node:assert/strict";
import { test } from "node:test";
import { placeElements } from "../step/layout";
import { formatThreads } from "../threads/idle";
import { findStep, statesAt } from "./blockState";
import { formatElement } from "./bytes";
import { elementName, memoryAt, nameAt } from "./memory";
import { variablesAt } from "./variables";

const write = (offsets, values, size = 4) => ({ op: "write", object: 0, mask: 0b11, size, offsets, values });

// A window that starts at step 10, of a block whose second warp has two threads.
const recording = {
  block_dim: [34, 1, 1],
  first: 10,
  objects: [
    { name: "tile", space: "shared", dtype: "int32", element_size: 4, length: 4, initial: ["0", "0", "0", "0"] },
  ],
  variables: [
    { name: "i", function: "k" },
    { name: "x", function: "helper" },
  ],
  start: [{ warp: 0, exited: 0xfffffff0, waiting: 0, sets: [{ variable: 0, mask: 0b1111, values: ["7"] }] }],
  steps: [
    {
      warp: 0,
      mask: 0b0101,
      line: 1,
      function: "helper",
      callers: ["k"],
      sets: [{ variable: 1, mask: 0b0101, values: ["a", "b"] }],
    },
    { warp: 0, mask: 0b1111, line: 2, function: "k", barrier: true },
    { warp: 1, mask: 0b11, line: 3, function: "k", accesses: [write([0, 4], ["5", "6"])], exited: 0b11 },
    { warp: 0, mask: 0b0011, line: 3, function: "k", accesses: [write([1, 9], ["1"], 1)] },
  ],
};

test("lanes are active, masked, waiting, ready or finished", () => {
  const at = (step) => [0, 1, 4, 32].map((thread) => statesAt(recording, step, { shape: recording.block_dim })[thread]);
  assert.deepEqual(at(10), ["active", "masked", "finished", "ready"]);
  assert.deepEqual(at(12), ["waiting", "waiting", "finished", "active"]);
  assert.deepEqual(at(13), ["active", "active", "finished", "finished"]);
  assert.equal(statesAt(recording, 13, { shape: recording.block_dim })[2], "masked");
});

test("variables go to their lanes, and leave with their function", () => {
  const [i, x] = variablesAt(recording, 10, 0);
  assert.deepEqual([i.values[3], i.changed], ["7", 0]);
  assert.deepEqual([x.values[0], x.values[1], x.values[2], x.changed], ["a", undefined, "b", 0b0101]);
  assert.equal(variablesAt(recording, 11, 0).length, 1);
});

test("memory is that of the step, and a partly written element is unknown", () => {
  const at = (step) => [0, 1, 2, 3].map(memoryAt(recording, step, 0, 0));
  assert.deepEqual(at(11), ["0", "0", "0", "0"]);
  assert.deepEqual(at(12), ["5", "6", "0", "0"]);
  assert.deepEqual(at(13), [undefined, "6", undefined, "0"]);
});

test("a search skips the steps of others", () => {
  assert.equal(findStep(recording, 11, { line: 0, warp: 0 }), 13);
  assert.equal(findStep(recording, 11, { line: 0, thread: 2 }), undefined);
  assert.equal(findStep(recording, 14, { line: 3, thread: 33, backward: true }), 12);
});

test("elements are named as in the source", () => {
  assert.equal(elementName({ name: "t", shape: [2, 34], length: 68 }, 35), "t[1][1]");
  assert.equal(elementName({ name: "flag", length: 1 }, 0), "flag");
  assert.equal(elementName({ name: "flag", length: 1 }, 1), "flag[1]");
});

test("the elements of any access fit the row, in order", () => {
  for (const stride of [0, 1, -1, 2, 64]) {
    for (let lanes = 1; lanes <= 32; lanes++) {
      const parts = Array.from({ length: lanes }, (_, n) => ({ lane: 32 - lanes + n, element: n * stride }));
      const columns = [...placeElements(parts).values()];
      assert.ok(columns.every((column, n) => column < 32 && column > (columns[n - 1] ?? -1)));
      if (stride === 1) assert.equal(columns[0], parts[0].lane);
    }
  }
});

test("members are named, and a struct shows those that are known", () => {
  const members = [
    { name: ".x", offset: 0, dtype: "float32" },
    { name: ".n", offset: 4, dtype: "int32" },
  ];
  assert.equal(elementName({ name: "v", dtype: "float32", shape: [4, 2], length: 8, members }, 6), "v[3].x");
  const pairs = { name: "p", dtype: "Pair", element_size: 8, length: 4, members };
  assert.equal(nameAt(pairs, 12), "p[1].n");
  const steps = [{ warp: 0, accesses: [write([4, 8], ["5", "0.5"])] }];
  assert.deepEqual([0, 1, 2].map(memoryAt({ first: 0, objects: [pairs], steps }, 0, 0, 0)), [
    "…, 5",
    "0.5, …",
    undefined,
  ]);
});

test("bytes are written as the server writes values", () => {
  const bytesOf = (array) => [...new Uint8Array(array.buffer)];
  const floats = ["0", "-0", "0.1", "1.5", "16777216", "9.7514e-06", "1e+09", "3.4028235e+38", "1e-45", "NaN"];
  for (const text of floats) assert.equal(formatElement(bytesOf(Float32Array.of(Number(text))), "float32"), text);
  assert.equal(formatElement(bytesOf(Float64Array.of(0.1 + 0.2)), "float64"), "0.30000000000000004");
  assert.equal(formatElement([0x66, 0x2e], "float16"), "0.1");
  assert.equal(formatElement([0x00, 0xfc], "float16"), "-Inf");
  assert.equal(formatElement([0x49, 0x40], "bfloat16"), "3.14");
  assert.equal(formatElement(bytesOf(BigInt64Array.of(-(2n ** 63n))), "int64"), "-9223372036854775808");
  assert.equal(formatElement([255, 255], "uint16"), "65535");
});

test("threads are listed by their indices", () => {
  assert.equal(formatThreads([2, 3, 6, 7, 8, 9, 10, 11], [4, 3, 1]), "(2–3, 0–1), (0–3, 2)");
  assert.equal(formatThreads([3, 7], [2, 2, 2]), "(1, 1, 0–1)");
  assert.equal(formatThreads([1, 2, 5], [8, 1, 1]), "(1–2, 5)");
});
