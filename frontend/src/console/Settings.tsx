import { useState } from "preact/hooks";
import { formatCount } from "../lib/format";
import {
  formatArguments,
  formatDefines,
  hasOpenQuote,
  parseArguments,
  parseCount,
  parseDefines,
} from "../lib/settings";
import { messages } from "../state/preferences";
import { setUnread, unreadSettings } from "../state/settings";
import { edit, program } from "../state/workspace";
import { Field, TextInput } from "../ui/Field";
import { Inputs } from "./Inputs";
import { useTimeLimit } from "./timeLimit";

const text = messages({
  defines: ["Defines", "宏定义"],
  args: ["Arguments", "命令行参数"],
  seed: ["Seed", "种子"],
  seedHint: ["none; a seed fixes the order of blocks and warps", "无；种子可固定线程块和线程束的执行顺序"],
  timeout: ["Time limit (ms)", "时限（毫秒）"],
  timeoutHint: [(most: string) => `the server's ${most}`, (most) => `使用服务器的默认值 ${most}`],
  badSeed: [
    "A seed is a whole number in plain digits, up to 9007199254740991.",
    "种子须为只含数字的整数，最大 9007199254740991。",
  ],
  badTimeout: [
    "A time limit is a number of milliseconds in plain digits, such as 5000.",
    "时限须为只含数字的毫秒数，如 5000。",
  ],
  openQuote: ["A quote is not closed.", "引号没有闭合。"],
  stdin: ["Standard input", "标准输入"],
});

interface SettingProps {
  id: string;
  label: string;
  initial: string;
  placeholder: string;
  note?: string;
  isValid(typed: string): boolean;
  problem(): string;
  apply(typed: string): void;
}

/** A setting keeps its text as typed, while the program gets what the text means, or else nothing. */
function Setting({ id, label, initial, placeholder, note, isValid, problem, apply }: SettingProps) {
  const unread = unreadSettings.value[id];
  const [typed, setTyped] = useState(unread?.typed ?? initial);
  const take = (next: string) => {
    setTyped(next);
    setUnread(id, isValid(next) ? undefined : { typed: next, problem });
    apply(isValid(next) ? next : "");
  };
  return (
    <Field id={id} label={label} note={note} problem={unread?.problem()}>
      <TextInput id={id} value={typed} placeholder={placeholder} invalid={!!unread} onInput={take} />
    </Field>
  );
}

const isCount = (typed: string) => !typed.trim() || parseCount(typed) !== undefined;
const words = { isValid: (typed: string) => !hasOpenQuote(typed), problem: () => text.openQuote };

export function Settings() {
  const { defines, args, seed, timeout_ms, stdin } = program.value;
  const { most, note } = useTimeLimit(timeout_ms);
  return (
    <div class="pane form">
      <Setting
        id="defines"
        label={text.defines}
        initial={formatDefines(defines)}
        placeholder="N=1024 FAST"
        {...words}
        apply={(typed) => edit({ defines: parseDefines(typed) })}
      />
      <Setting
        id="arguments"
        label={text.args}
        initial={formatArguments(args)}
        placeholder="input.bin 100"
        {...words}
        apply={(typed) => edit({ args: parseArguments(typed) })}
      />
      <Setting
        id="seed"
        label={text.seed}
        initial={`${seed ?? ""}`}
        placeholder={text.seedHint}
        isValid={isCount}
        problem={() => text.badSeed}
        apply={(typed) => edit({ seed: parseCount(typed) })}
      />
      <Setting
        id="time-limit"
        label={text.timeout}
        initial={`${timeout_ms ?? ""}`}
        placeholder={text.timeoutHint(most ? formatCount(most) : "")}
        note={note}
        isValid={isCount}
        problem={() => text.badTimeout}
        apply={(typed) => edit({ timeout_ms: parseCount(typed) })}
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
