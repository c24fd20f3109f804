import { useEffect, useState } from "preact/hooks";
import type { ReadFile } from "../api/types";
import { formatCount } from "../lib/format";
import { describeError } from "../state/notice";
import { readUploads } from "../state/opening";
import { messages } from "../state/preferences";
import { type ArgumentForm, type LaunchForm, PATTERNS } from "../state/program";
import { edit, program } from "../state/workspace";
import { FileButton, Select } from "../ui/controls";
import { Field, TextInput } from "../ui/Field";
import { asksForType, type Field as ParamField } from "./defaults";
import { DTYPES } from "./dtypes";
import { readFile, readNumbers } from "./form";
import { readLength, readList } from "./numbers";
import { attempt } from "./problems";
import { describeProblem } from "./wording";

export const patternNames = messages<Record<(typeof PATTERNS)[number], string>>({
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
  count: [(count: string) => `${count} ${count === "1" ? "element" : "elements"}`, (count) => `${count} 个元素`],
  reading: ["Reading…", "正在读取…"],
  choose: ["Choose a file", "选择文件"],
});

export const editForm = (change: Partial<LaunchForm>) => edit({ launch: { ...program.value.launch, ...change } });

export function editArgument(path: string, change: ArgumentForm): void {
  const { args } = program.value.launch;
  editForm({ args: { ...args, [path]: { ...args[path], ...change } } });
}

interface Verdict {
  note?: string;
  problem?: string;
}

function checkTyped(entered: ParamField, ifSingle?: string): Verdict {
  const { value: note, problem } = attempt(() => {
    if (!entered.param.buffer) return void readNumbers(entered);
    if (entered.pattern !== "list") return void readLength(entered.length);
    const { length } = readList(entered.value, entered.dtype);
    return (length === 1 && ifSingle) || text.count(formatCount(length));
  });
  return { note, problem: problem && describeProblem(problem) };
}

/** What the server makes of the field's file, if it has the pattern "file". */
function useFileVerdict(entered: ParamField): Verdict | undefined {
  const [answer, setAnswer] = useState<{ read?: ReadFile; error?: unknown }>({});
  const isFile = entered.param.buffer && entered.pattern === "file";
  useEffect(() => {
    let current = true;
    setAnswer({});
    if (isFile) {
      readFile(entered).then(
        (read) => current && setAnswer({ read }),
        (error: unknown) => current && setAnswer({ error }),
      );
    }
    return () => {
      current = false;
    };
  }, [isFile, entered.file, entered.dtype, entered.param.dtype]);
  if (!isFile) return undefined;
  if (answer.error) return { problem: describeError(answer.error) };
  if (!answer.read) return { note: text.reading };
  const { shape, buffer, remark } = answer.read;
  return { note: [text.count(shape.map(formatCount).join(" × ")), buffer.dtype, remark].filter(Boolean).join(" · ") };
}

/** What is to be said of a field's content, with a note of its own for a list of one number. */
export const useVerdict = (field: ParamField, ifSingle?: string) =>
  useFileVerdict(field) ?? checkTyped(field, ifSingle);

interface ContentProps {
  id: string;
  field: ParamField;
  invalid: boolean;
  set(change: Pick<ArgumentForm, "value" | "file">): void;
}

/** The control for a number, a list or a file. */
export function GivenContent({ id, field: { param, pattern, value, file }, invalid, set }: ContentProps) {
  const upload = async (chosen: File[]) => {
    for (const [name, base64] of Object.entries(await readUploads(chosen))) set({ file: { name, base64 } });
  };
  if (param.buffer && pattern === "file")
    return <FileButton id={id} icon="open" label={file?.name ?? text.choose} onFiles={upload} />;
  return (
    <TextInput
      id={id}
      invalid={invalid}
      short={!param.buffer && !param.length}
      value={value}
      onInput={(next) => set({ value: next })}
    />
  );
}

/** The row of one parameter: a number, or a buffer and how to fill it. */
export function Argument({ field }: { field: ParamField }) {
  const { path, param, pattern, length, dtype } = field;
  const id = `arg-${path}`;
  const set = (change: ArgumentForm) => editArgument(path, change);
  const given = !param.buffer || pattern === "list" || pattern === "file";
  const { note, problem } = useVerdict(field);
  const label = (
    <code title={`${param.type} ${path}`}>
      <b>{path}</b> <span class="muted">{param.type}</span>
    </code>
  );
  const input = { id, invalid: problem !== undefined };
  return (
    <Field id={id} label={label} problem={problem} note={note}>
      {param.buffer && (
        <Select
          id={`${id}-pattern`}
          label={text.pattern(path)}
          options={PATTERNS.map((name) => [name, patternNames[name]])}
          value={pattern}
          onChange={(next) => set({ pattern: next })}
        />
      )}
      {given ? (
        <GivenContent {...input} field={field} set={set} />
      ) : (
        <>
          <TextInput {...input} short value={length} onInput={(next) => set({ length: next })} />
          <span class="muted">{text.elements}</span>
        </>
      )}
      {asksForType(field) && (
        <Select
          label={text.dtype(path)}
          options={DTYPES.map((name) => [name, name])}
          value={dtype}
          onChange={(next) => set({ dtype: next })}
        />
      )}
    </Field>
  );
}
