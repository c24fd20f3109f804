import { useMemo } from "preact/hooks";
import { formatCount } from "../lib/format";
import { readUploads } from "../state/files";
import { messages } from "../state/preferences";
import { type ArgumentForm, type LaunchForm, PATTERNS } from "../state/program";
import { edit, program } from "../state/workspace";
import { FileButton, Select } from "../ui/controls";
import { Field, TextInput } from "../ui/Field";
import { DTYPES, elementsOf, isBytes } from "./dtypes";
import { filled, type Field as ParamField, readBuffer, readField, readLength } from "./form";
import { attempt } from "./problems";
import { describeProblem } from "./wording";

const patternNames = messages<Record<(typeof PATTERNS)[number], string>>({
  zeros: ["Zeros", "全 0"],
  ones: ["Ones", "全 1"],
  index: ["0, 1, 2, …", "0, 1, 2, …"],
  random: ["Random", "随机数"],
  list: ["A list", "列表"],
  file: ["A file", "文件"],
});

const text = messages({
  pattern: [(name: string) => `Content of ${name}`, (name) => `${name} 的内容`],
  dtype: [(name: string) => `Element type of ${name}`, (name) => `${name} 的元素类型`],
  elements: ["elements", "个元素"],
  count: [(count: string) => `${count} elements`, (count) => `${count} 个元素`],
  choose: ["Choose a file", "选择文件"],
});

export const editForm = (change: Partial<LaunchForm>) => edit({ launch: { ...program.value.launch, ...change } });

/** The row of one parameter: a number, or a buffer and how to fill it. */
export function Argument({ field, form }: { field: ParamField; form: LaunchForm }) {
  const { path, param } = field;
  const id = `arg-${path}`;
  const entered = filled(field, form);
  const { pattern, value, length, dtype, file } = entered;
  const set = (change: ArgumentForm) => {
    const { args } = program.value.launch;
    editForm({ args: { ...args, [path]: { ...args[path], ...change } } });
  };
  const upload = async (chosen: File[]) => {
    for (const [name, base64] of Object.entries(await readUploads(chosen))) set({ file: { name, base64 } });
  };
  const given = pattern === "list" || pattern === "file";
  // A file takes a while to read, and the form is drawn on every key.
  const { value: count, problem } = useMemo(
    () =>
      attempt(() => {
        if (!param.buffer) return void readField(field, form);
        return given ? elementsOf(readBuffer(entered, path)).length : readLength(length);
      }),
    [param.buffer, param.length, pattern, value, length, dtype, file],
  );
  const label = (
    <code title={`${param.type} ${path}`}>
      <b>{path}</b> <span class="muted">{param.type}</span>
    </code>
  );
  const input = { id, invalid: problem !== undefined };
  return (
    <Field
      id={id}
      label={label}
      problem={problem && describeProblem(problem)}
      note={given && count ? text.count(formatCount(count)) : undefined}
    >
      {param.buffer && (
        <Select
          id={`${id}-pattern`}
          label={text.pattern(path)}
          options={PATTERNS.map((name) => [name, patternNames[name]])}
          value={pattern}
          onChange={(next) => set({ pattern: next })}
        />
      )}
      {(!param.buffer || pattern === "list") && (
        <TextInput
          {...input}
          short={!param.buffer && !param.length}
          value={value}
          onInput={(next) => set({ value: next })}
        />
      )}
      {param.buffer && pattern === "file" && (
        <FileButton id={id} icon="open" label={file?.name ?? text.choose} onFiles={upload} />
      )}
      {param.buffer && !given && (
        <>
          <TextInput {...input} short value={length} onInput={(next) => set({ length: next })} />
          <span class="muted">{text.elements}</span>
        </>
      )}
      {param.buffer && (!param.dtype || isBytes(param.dtype)) && (
        <Select
          label={text.dtype(path)}
          options={[...DTYPES.keys()].map((name) => [name, name])}
          value={dtype}
          onChange={(next) => set({ dtype: next })}
        />
      )}
    </Field>
  );
}
