import { useState } from "preact/hooks";
import { base64Size } from "../lib/bytes";
import { isFileName } from "../lib/files";
import { formatBytes } from "../lib/format";
import { formatArguments, formatDefines, parseArguments, parseDefines } from "../lib/settings";
import { readUploads } from "../state/files";
import { messages } from "../state/preferences";
import { edit, program } from "../state/workspace";
import { Button, FileButton } from "../ui/controls";
import { Field, TextInput } from "../ui/Field";

const text = messages({
  defines: ["Defines", "宏定义"],
  args: ["Arguments", "命令行参数"],
  seed: ["Seed", "种子"],
  seedHint: ["none; a seed fixes the order of blocks and warps", "无；种子可固定线程块和线程束的执行顺序"],
  timeout: ["Time limit (ms)", "时限（毫秒）"],
  timeoutHint: ["the server's", "使用服务器的默认值"],
  notWhole: ["Give a whole number, or nothing.", "请输入整数，或留空。"],
  stdin: ["Standard input", "标准输入"],
  inputs: ["Input files", "输入文件"],
  add: ["Add files", "添加文件"],
  path: ["Path that the program opens", "程序打开的路径"],
  remove: [(name: string) => `Remove ${name}`, (name) => `删除 ${name}`],
});

interface SettingProps {
  id: string;
  label: string;
  initial: string;
  placeholder: string;
  /** Gives what is wrong with a text, which is then not applied. */
  validate?(typed: string): string | undefined;
  apply(typed: string): void;
}

/** A setting keeps its text as typed, while the program gets what the text means. */
function Setting({ id, label, initial, placeholder, validate, apply }: SettingProps) {
  const [typed, setTyped] = useState(initial);
  const problem = validate?.(typed);
  const take = (next: string) => {
    setTyped(next);
    if (!validate?.(next)) apply(next);
  };
  return (
    <Field id={id} label={label} problem={problem}>
      <TextInput id={id} value={typed} placeholder={placeholder} invalid={!!problem} onInput={take} />
    </Field>
  );
}

const toCount = (typed: string) => (typed.trim() ? Number(typed.normalize("NFKC")) : undefined);

function validateCount(typed: string): string | undefined {
  const count = toCount(typed) ?? 0;
  return Number.isSafeInteger(count) && count >= 0 ? undefined : text.notWhole;
}

export function Settings() {
  const { defines, args, seed, timeout_ms, stdin } = program.value;
  return (
    <div class="pane form">
      <Setting
        id="defines"
        label={text.defines}
        initial={formatDefines(defines)}
        placeholder="N=1024 FAST"
        apply={(typed) => edit({ defines: parseDefines(typed) })}
      />
      <Setting
        id="arguments"
        label={text.args}
        initial={formatArguments(args)}
        placeholder="input.bin 100"
        apply={(typed) => edit({ args: parseArguments(typed) })}
      />
      <Setting
        id="seed"
        label={text.seed}
        initial={`${seed ?? ""}`}
        placeholder={text.seedHint}
        validate={validateCount}
        apply={(typed) => edit({ seed: toCount(typed) })}
      />
      <Setting
        id="time-limit"
        label={text.timeout}
        initial={`${timeout_ms ?? ""}`}
        placeholder={text.timeoutHint}
        validate={validateCount}
        apply={(typed) => edit({ timeout_ms: toCount(typed) })}
      />
      <Field id="stdin" label={text.stdin}>
        <textarea
          id="stdin"
          class="grow"
          rows={2}
          spellcheck={false}
          value={stdin}
          onInput={(event) => edit({ stdin: event.currentTarget.value })}
        />
      </Field>
      <Inputs />
    </div>
  );
}

function Inputs() {
  const { inputs } = program.value;
  const entries = Object.entries(inputs);
  const add = async (chosen: File[]) => {
    const added = await readUploads(chosen);
    edit({ inputs: { ...program.value.inputs, ...added } });
  };
  const rename = (old: string, field: HTMLInputElement) => {
    const name = field.value.trim().replace(/^\.\//, "");
    if (!isFileName(name) || Object.hasOwn(inputs, name)) field.value = old;
    else edit({ inputs: Object.fromEntries(entries.map(([key, content]) => [key === old ? name : key, content])) });
  };
  return (
    <Field id="inputs" label={text.inputs}>
      {entries.map(([name, base64]) => (
        <span key={name} class="row input-file">
          <input
            class="grow"
            defaultValue={name}
            aria-label={text.path}
            title={text.path}
            onChange={(event) => rename(name, event.currentTarget)}
          />
          <span class="muted">{formatBytes(base64Size(base64))}</span>
          <Button
            look="icon"
            icon="close"
            label={text.remove(name)}
            onClick={() => edit({ inputs: Object.fromEntries(entries.filter(([key]) => key !== name)) })}
          />
        </span>
      ))}
      <FileButton id="inputs" icon="add" label={text.add} multiple onFiles={add} />
    </Field>
  );
}
