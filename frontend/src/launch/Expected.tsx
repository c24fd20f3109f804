import { messages } from "../state/preferences";
import type { ArgumentForm, LaunchForm } from "../state/program";
import { Button, Select } from "../ui/controls";
import { Field, TextInput } from "../ui/Field";
import { editArgument, editForm, GivenContent, patternNames, useVerdict } from "./Arguments";
import { expectationOf, type Field as ParamField } from "./defaults";
import { readTolerance } from "./numbers";
import { attempt } from "./problems";
import { describeProblem } from "./wording";

const text = messages({
  expected: [(name: string) => `Expected ${name}`, (name) => `${name} 的预期值`],
  add: ["Expected output", "预期输出"],
  choose: ["Compare a buffer…", "比较某个缓冲区…"],
  remove: [(name: string) => `Expect nothing of ${name}`, (name) => `不再比较 ${name}`],
  forAll: ["for every element", "用于所有元素"],
  byType: ["by type", "按类型"],
  rtol: ["Relative tolerance", "相对容差"],
  atol: ["Absolute tolerance", "绝对容差"],
});

/** What buffers should hold after the launch, and how closely. */
export function Expected({ fields, form }: { fields: ParamField[]; form: LaunchForm }) {
  const buffers = fields.filter(({ param }) => param.buffer);
  const others = buffers.filter(({ expected }) => !expected).map(({ path }): [string, string] => [path, path]);
  const expectations = buffers.flatMap((field) => expectationOf(field) ?? []);
  return (
    <>
      {expectations.map((field) => (
        <Expectation key={field.path} field={field} />
      ))}
      {expectations.length > 0 &&
        (["rtol", "atol"] as const).map((key) => <Tolerance key={key} name={key} typed={form[key]} />)}
      {others.length > 0 && (
        <Field id="expect" label={text.add}>
          <Select
            id="expect"
            label={text.add}
            options={[["", text.choose], ...others]}
            value=""
            onChange={(path) => path && editArgument(path, { expected: { pattern: "list", value: "0" } })}
          />
        </Field>
      )}
    </>
  );
}

function Expectation({ field }: { field: ParamField }) {
  const { path, pattern, value, file } = field;
  const id = `expected-${path}`;
  const { note, problem } = useVerdict(field, text.forAll);
  const set = (change: Partial<ArgumentForm["expected"]>) =>
    editArgument(path, { expected: { pattern: pattern === "file" ? "file" : "list", value, file, ...change } });
  return (
    <Field id={id} label={text.expected(path)} note={note} problem={problem}>
      <Select
        id={`${id}-pattern`}
        label={text.expected(path)}
        options={(["list", "file"] as const).map((name) => [name, patternNames[name]])}
        value={pattern === "file" ? "file" : "list"}
        onChange={(next) => set({ pattern: next })}
      />
      <GivenContent id={id} field={field} invalid={problem !== undefined} set={set} />
      <Button
        look="icon"
        icon="close"
        label={text.remove(path)}
        once
        onClick={() => editArgument(path, { expected: undefined })}
      />
    </Field>
  );
}

function Tolerance({ name, typed }: { name: "rtol" | "atol"; typed: string }) {
  const { problem } = attempt(() => readTolerance(typed));
  return (
    <Field id={name} label={text[name]} problem={problem && describeProblem(problem)}>
      <TextInput
        id={name}
        short
        value={typed}
        placeholder={text.byType}
        invalid={!!problem}
        onInput={(next) => editForm({ [name]: next })}
      />
    </Field>
  );
}
