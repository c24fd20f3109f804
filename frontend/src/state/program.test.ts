import assert from "node:assert/strict";
import { test } from "node:test";
import { RunLog } from "./log";
import { isProgram, toProgram, toViewpoint } from "./program";
import shareV1 from "./testdata/share-v1.json";
import shareV2 from "./testdata/share-v2.json";

test("a share of format 1 opens with all that it holds", () => {
  const { view, ...program } = shareV1;
  const launch = { ...program.launch, rtol: "", atol: "", sizedByThreads: true };
  assert.deepEqual(toProgram(shareV1), { ...program, version: 2, launch });
  assert.deepEqual(toViewpoint(shareV1), view);
});

test("a form of format 1 keeps its meaning", () => {
  const args = { x: { pattern: "list", value: "1,200 3,0" }, y: { file: { name: "y.f32", base64: "" } } };
  const { launch } = toProgram({ ...shareV1, launch: { grid: "4,256", block: "1,024", args } });
  assert.deepEqual(
    [launch.grid, launch.block, launch.args.x.value, launch.args.y.file.name],
    ["4, 256", "1,024", "1, 200 3, 0", "y.f32.bin"],
  );
});

test("a share of format 2 opens as it is", () => {
  const { view, ...program } = shareV2;
  assert.deepEqual(toProgram(shareV2), program);
  assert.deepEqual(toViewpoint(shareV2), view);
});

test("a share made through the API needs only files", () => {
  const share = { files: { "a.asc": "" }, defines: null };
  assert.deepEqual(toProgram(share).defines, {});
  assert.deepEqual(toViewpoint(share), {});
});

test("a damaged viewpoint is dropped, and a damaged or newer program is refused", () => {
  assert.deepEqual(toViewpoint({ ...shareV1, view: { pane: 7 } }), {});
  for (const content of [null, {}, { files: {} }, { files: { a: 1 } }, { ...shareV1, version: 3 }]) {
    assert.equal(isProgram(content), false);
  }
});

test("the report supplies output whose events were lost", () => {
  const log = new RunLog();
  log.add({ type: "stdout", text: "b" });
  log.add({ type: "report", report: { stdout: "ab", stderr: "", findings: [] } });
  assert.equal(log.output.map(({ text }) => text).join(""), "ab");
});

test("a block is found in its narrowest span", () => {
  const log = new RunLog();
  const span = (core, first, last, count) => ({ core, first, last, count, start: 0, end: 1 });
  log.add({ type: "blocks", launch: 0, done: 7, spans: [span(0, 0, 9, 5), span(1, 4, 5, 2)] });
  assert.equal(log.spanOf(0, 4).core, 1);
  assert.equal(log.spanOf(0, 10), undefined);
});
