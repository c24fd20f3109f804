import assert from "node:assert/strict";
import { test } from "node:test";
import { RunLog } from "../state/log";
import { moved, ticksOf, tracksOf } from "./tracks";

test("a launch has one bar in its stream, while it runs and afterwards", () => {
  const log = new RunLog();
  const rows = () => tracksOf(log).map(({ kind, number, bars }) => [kind, number, bars.map(({ end }) => end)]);
  log.add({ type: "launch", launch: 0, kernel: "k", stream: 1, start: 1 });
  log.add({ type: "blocks", launch: 0, done: 1, spans: [{ core: 1, first: 0, last: 0, count: 1, start: 1, end: 2 }] });
  assert.deepEqual(rows(), [
    ["stream", 1, [2]],
    ["core", 1, [2]],
  ]);
  log.add({ type: "tasks", tasks: [{ name: "k", launch: 0, stream: 1, start: 1, end: 3 }] });
  assert.deepEqual(rows()[0], ["stream", 1, [3]]);
});

test("zooming keeps the point under the pointer, and stays within the run", () => {
  assert.deepEqual(moved([0, 100], [0, 100], 0.5, 0.2), [10, 60]);
  assert.deepEqual(moved([10, 60], [0, 100], 1, 0, 5), [50, 100]);
  assert.deepEqual(moved([10, 60], [0, 100], 10, 0.5), [0, 100]);
});

test("ticks are round", () => assert.deepEqual(ticksOf([3, 97], 5), [20, 40, 60, 80]));
