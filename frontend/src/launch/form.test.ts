import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { toBase64 } from "../lib/bytes";
import { curlCommand } from "./curl";
import { readFile, readScalar, readTable } from "./data";
import { elementsOf } from "./dtypes";
import { readLaunch } from "./form";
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

test("an untouched form gives each thread an element", () => {
  assert.deepEqual(readLaunch(form, kernel).args, [
    { dtype: "float32", values: [0, 1, 2, 3] },
    { dtype: "uint8", length: 4 },
    4,
    { fields: { w: [0, 0] } },
  ]);
});

test("only an untyped buffer takes the chosen type", () => {
  const { args } = readLaunch({ ...form, args: { x: { dtype: "int8" }, y: { dtype: "float16" } } }, kernel);
  assert.deepEqual([args[0].dtype, args[1].dtype], ["float32", "float16"]);
});

test("the limits of a launch hold exactly", () => {
  const problem = (change, max_threads) =>
    problemOf(() => readLaunch({ ...form, ...change }, { ...kernel, params: [], max_threads }));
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

test("tables are read as spreadsheets save them", () => {
  assert.deepEqual(readTable('"a","b"\n1,2\n3,4\n', "int32"), [1, 2, 3, 4]);
  assert.deepEqual(readTable("1,5;2\n", "float32"), [1.5, 2]);
  for (const table of ["1,,3\n", "1,2,\n4,5,6\n", ",a,b\n0,1,2\n"]) {
    assert.equal(
      problemOf(() => readTable(table, "int32")),
      "not-a-number",
    );
  }
  assert.equal(
    problemOf(() => readTable('"1,234",5\n', "float32")),
    "decimal-comma",
  );
});

function npy(descr, shape, data, fortran = "False") {
  const header = `{'descr': '${descr}', 'fortran_order': ${fortran}, 'shape': (${shape}), }\n`;
  return Uint8Array.from([0x93, ...Buffer.from("NUMPY"), 1, 0, header.length, 0, ...Buffer.from(header), ...data]);
}

const upload = (name, bytes, dtype) => readFile({ name, base64: toBase64(bytes) }, dtype);

test(".npy files are read in either byte order, and checked", () => {
  assert.equal(elementsOf(upload("a.npy", npy(">i2", "1,", [1, 2]), "int16")).text(0), "258");
  assert.equal(elementsOf(upload("a.npy", npy("<f2", "", [0, 0x3e]), "float16")).text(0), "1.5");
  assert.equal(
    problemOf(() => upload("a.npy", npy("<i2", "1,", [1, 2]), "float32")),
    "wrong-dtype",
  );
  assert.equal(
    problemOf(() => upload("a.npy", npy("<i2", "2,", [1, 2]), "int16")),
    "bad-npy",
  );
  assert.equal(
    problemOf(() => upload("a.npy", npy("|u1", "2, 2", [1, 2, 3, 4], "True"), "uint8")),
    "fortran-order",
  );
});

test("a damaged upload gives a buffer or a named problem, never a crash", () => {
  let seed = 1;
  const random = (limit) => {
    seed = (seed * 48271) % 0x7fffffff;
    return seed % limit;
  };
  const originals = { "a.npy": npy("<i2", "2,", [1, 2, 3, 4]), "a.csv": Buffer.from('x;"y"\n1;0x2\n-3;4\n') };
  const outcomes = new Set();
  for (let round = 0; round < 4000; round++) {
    const [name, original] = Object.entries(originals)[round % 2];
    const bytes = Uint8Array.from(original).slice(0, random(4) ? undefined : random(original.length));
    for (let n = random(3); n > 0; n--) bytes[random(bytes.length || 1)] = random(128);
    outcomes.add(problemOf(() => upload(name, bytes, "int16")));
  }
  assert.ok(outcomes.has(undefined) && outcomes.has("bad-npy") && outcomes.has("not-an-integer"));
});

test("the shell passes a curl command's body on untouched", () => {
  const body = { files: { "a.asc": "'\"$HOME `pwd` \\\nJSON\n" } };
  const sent = execFileSync("sh", ["-c", `curl() { cat; }\n${curlCommand("http://127.0.0.1/", body)}`]);
  assert.deepEqual(JSON.parse(sent), body);
});
