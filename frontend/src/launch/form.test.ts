import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { curlCommand } from "./curl";
import { readBlock, readGrid, readLaunch, readShared } from "./form";
import { readList, readScalar } from "./numbers";
import { attempt } from "./problems";

const problemOf = (read) => attempt(read).problem?.is;

const kernel = {
  name: "k",
  params: [
    { name: "x", type: "const float*", buffer: true, dtype: "float32" },
    { name: "y", type: "uint8_t*", buffer: true, dtype: "uint8" },
    { name: "n", type: "int", dtype: "int32" },
    { name: "p", type: "P", fields: [{ name: "w", type: "int[2]", dtype: "int32", length: 2 }] },
  ],
};
const form = { kernel: "", instance: "", grid: "2", block: "2", shared: "", args: {} };

test("a hybrid kernel is launched without a block", async () => {
  const launch = await readLaunch({ ...form, block: "not read" }, { name: "k", params: [], hybrid: true });
  assert.equal("block" in launch, false);
});

test("an untouched form gives each thread an element", async () => {
  assert.deepEqual((await readLaunch(form, kernel)).args, [
    { dtype: "float32", values: [0, 1, 2, 3] },
    { dtype: "uint8", length: 4 },
    4,
    { fields: { w: [0, 0] } },
  ]);
});

test("untouched counts and lengths fit what the user gave", async () => {
  const sizes = async (change, params = kernel.params) =>
    (await readLaunch({ ...form, ...change }, { ...kernel, params })).args.slice(1, 3).map((arg) => arg.length ?? arg);
  const list = (value) => ({ args: { x: { pattern: "list", value } } });
  assert.deepEqual(await sizes(list("1 2")), [4, 2]);
  assert.deepEqual(await sizes(list("1 2 3 4 5")), [5, 5]);
  assert.deepEqual(await sizes({ ...list("1 2"), sizedByThreads: true }), [4, 4]);
  assert.deepEqual(await sizes({ block: "2, 4" }), [16, 4]);
  assert.deepEqual(await sizes({}, kernel.params.with(1, { ...kernel.params[1], width: 4 })), [16, 4]);
});

test("a comma that may be part of a number is refused", () => {
  for (const grid of ["1,024", "16,384", "1 024", "２，２５６"])
    assert.equal(
      problemOf(() => readGrid({ grid })),
      "thousands",
    );
  for (const grid of ["16,16", "2, 256", "2x256", "10,10,10"])
    assert.equal(
      problemOf(() => readGrid({ grid })),
      undefined,
    );
  for (const list of ["1,5 2,5", "1,5; 2", "1,000", "1,200, 3,400"])
    assert.equal(
      problemOf(() => readList(list, "float32")),
      "unclear-comma",
    );
  assert.deepEqual(readList("[[1,0], [3,4]]\n5,6", "int32"), [1, 0, 3, 4, 5, 6]);
});

test("only an untyped buffer takes the chosen type", async () => {
  const { args } = await readLaunch({ ...form, args: { x: { dtype: "int8" }, y: { dtype: "float16" } } }, kernel);
  assert.deepEqual([args[0].dtype, args[1].dtype], ["float32", "float16"]);
});

test("the limits of a launch hold exactly", () => {
  const problem = (change, max_threads) =>
    problemOf(() => {
      const changed = { ...form, ...change };
      return [readGrid(changed), readBlock(changed, { ...kernel, max_threads }), readShared(changed, kernel)];
    });
  assert.equal(problem({ grid: "65535", block: "32, 32", shared: "221184" }), undefined);
  assert.equal(problem({ grid: "256, 256" }), "too-many-blocks");
  assert.equal(problem({ block: "1025" }), "too-many-threads");
  assert.equal(problem({ block: "2048" }, 2048), undefined);
  assert.equal(problem({ shared: "221185" }), "too-much-shared");
  assert.equal(problem({ grid: "0" }), "bad-extent");
});

test("numbers keep every digit, or are refused", () => {
  assert.equal(readScalar("18446744073709551615", "uint64"), "18446744073709551615");
  assert.equal(readScalar("-inf", "float32"), "-Infinity");
  assert.equal(readScalar("1.5f", "float32"), 1.5);
  assert.equal(
    problemOf(() => readScalar("128", "int8")),
    "out-of-range",
  );
  assert.equal(
    problemOf(() => readScalar("1.5", "int32")),
    "not-an-integer",
  );
  assert.equal(
    problemOf(() => readScalar("", "float32")),
    "not-a-number",
  );
});

test("a list with a gap is refused", () => {
  assert.deepEqual(readList("[[1, 2], [3, 4],]", "int32"), [1, 2, 3, 4]);
  for (const list of ["1,,3", ", 2", "1; ;3"])
    assert.equal(
      problemOf(() => readList(list, "int32")),
      "not-a-number",
    );
});

test("the shell passes a curl command's body on untouched", () => {
  const body = { files: { "a.asc": "'\"$HOME `pwd` \\\nJSON\n" } };
  const sent = execFileSync("sh", ["-c", `curl() { cat; }\n${curlCommand("http://127.0.0.1/", body)}`]);
  assert.deepEqual(JSON.parse(sent), body);
});
