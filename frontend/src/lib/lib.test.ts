import assert from "node:assert/strict";
import { test } from "node:test";
import { base64Size, fromBase64, toBase64 } from "./bytes";
import { indexAt, linear, parseDim3 } from "./dim3";
import { isFileName } from "./files";
import { formatWait } from "./format";
import { formatRanges, lanesOf } from "./lanes";
import { formatArguments, formatDefines, parseArguments, parseCount, parseDefines } from "./settings";
import { indexOfColumn, lineMapper, needsLaunchForm } from "./source";

test("an extent may be written in the usual ways", () => {
  for (const text of ["4,2", "(4, 2)", "4x2", "4 × 2", "４，２", " 4 2 1 "])
    assert.deepEqual(parseDim3(text), [4, 2, 1]);
  for (const text of ["", "1,2,3,4", "-1", "1.5", "a"]) assert.equal(parseDim3(text), undefined);
});

test("an index and its number give each other", () => {
  for (let n = 0; n < 60; n++) assert.equal(linear(indexAt(n, [3, 4, 5]), [3, 4, 5]), n);
  assert.deepEqual(indexAt(13, [3, 4, 5]), [1, 0, 1]);
});

test("a mask's top bit is lane 31, signed or not", () => {
  assert.deepEqual(lanesOf(0x80000001), [0, 31]);
  assert.deepEqual(lanesOf(0x80000001 | 0), [0, 31]);
  assert.equal(formatRanges([0, 1, 2, 5, 7, 8], 2), "0–2, 5, …");
});

test("any arguments survive being written and read", () => {
  let seed = 1;
  const random = (limit) => {
    seed = (seed * 48271) % 0x7fffffff;
    return seed % limit;
  };
  const word = () => Array.from({ length: random(6) }, () => `a '"\\=$汉-`[random(9)]).join("");
  for (let round = 0; round < 2000; round++) {
    const words = Array.from({ length: random(4) }, word);
    assert.deepEqual(parseArguments(formatArguments(words)), words);
  }
});

test("defines are read as a compiler reads them", () => {
  const defines = parseDefines("-DN=4 -D FAST 'T=unsigned int' EQ=a==b");
  assert.deepEqual(defines, { N: "4", FAST: "1", T: "unsigned int", EQ: "a==b" });
  assert.deepEqual(parseDefines(formatDefines(defines)), defines);
});

test("base64 holds a large file", () => {
  const bytes = Uint8Array.from({ length: 200_000 }, (_, n) => n);
  assert.deepEqual(fromBase64(toBase64(bytes)), bytes);
  assert.equal(base64Size(toBase64(bytes)), bytes.length);
});

test("a file's name stays inside the run's folder", () => {
  for (const name of ["a.h", "in/数据 1.bin"]) assert.ok(isFileName(name));
  for (const name of ["", "/a", "../a", "a//b", "a\\b", "a\n"]) assert.ok(!isFileName(name));
});

test("only a real main() makes a whole program", () => {
  assert.ok(needsLaunchForm({ a: "// main() is elsewhere\n__global__ void k() {}" }));
  assert.ok(!needsLaunchForm({ a: "__global__ void k() {}", b: "int main () {}" }));
  assert.ok(!needsLaunchForm({ a: "" }));
});

test("any sign of host code leaves the question of main() to the server", () => {
  const kernel = "__aicore__ int f() { return 1; }\n__global__ void k() {}\n";
  assert.ok(needsLaunchForm({ kernel }));
  for (const host of [
    "int mian() {}",
    "int Main(int n, char** v)\n{}",
    "void go() { k<<<1, 1>>>(); }",
    "#define GO main",
  ])
    assert.ok(!needsLaunchForm({ a: kernel + host }), host);
});

test("a count is digits alone", () => {
  assert.deepEqual([" ５０ ", "0"].map(parseCount), [50, 0]);
  for (const text of ["5s", "10,000", "10.000", "1e3", "-1", "", "9007199254740993"])
    assert.equal(parseCount(text), undefined);
});

test("lines are followed through edits, and a changed one is lost", () => {
  const follow = lineMapper("a\nb\nc\nd\ne", "a\nnew\n  b\nC\nd\ne");
  assert.deepEqual([1, 2, 3, 4, 5].map(follow), [1, 3, undefined, 5, 6]);
});

test("a column counts bytes, and an index UTF-16 units", () => {
  const line = "/* 和😀é */ sum";
  assert.equal(line.slice(indexOfColumn(line, 17)), "sum");
  assert.equal(indexOfColumn(line, 1), 0);
  assert.equal(indexOfColumn(line, 99), line.length);
});

test("a long wait is told in minutes and hours, and never too short", () => {
  const waits = [5, 119, 121, 3599, 7201].map((seconds) => formatWait(seconds, "en"));
  assert.deepEqual(waits, ["5 s", "119 s", "3 min", "1 h", "2 h 1 min"]);
  assert.equal(formatWait(5400, "zh"), "1 小时 30 分钟");
});
