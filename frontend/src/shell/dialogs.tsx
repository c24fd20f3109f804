import { useRef, useState } from "preact/hooks";
import type { LaneState } from "../replay/blockState";
import { messages } from "../state/preferences";
import { dialog, type Handout } from "../state/view";
import { stateMeanings, stateNames } from "../threads/lanes";
import { Button } from "../ui/controls";
import { Dialog } from "../ui/Dialog";
import { type Command, commandNames, commands, keyNames } from "./commands";
import { Gallery } from "./Gallery";

const text = messages({
  help: ["Help", "帮助"],
  about: [
    "simtbox runs Ascend C SIMT programs on a CPU. Run is fast, Check finds bugs, and Profile counts what each line costs. After any of them you can step through any thread.",
    "simtbox 在 CPU 上运行 Ascend C SIMT 程序。“运行”速度最快，“检查”查找错误，“性能分析”统计每一行的开销。之后都可以单步查看任意线程。",
  ],
  keys: ["Keys", "快捷键"],
  lanes: ["Lanes", "通道状态"],
  complete: ["Complete a name", "补全名称"],
  find: ["Find and replace", "查找与替换"],
  nextFinding: ["Next finding", "下一个问题"],
  leave: ["Leave the editor", "离开编辑器"],
  api: ["HTTP API", "HTTP API"],
  licences: ["Licences", "许可证"],
  copy: ["Copy", "复制"],
  copied: ["✓ Copied", "✓ 已复制"],
  byHand: [
    "The browser allows no copying here. The text is selected: copy it yourself.",
    "浏览器不允许在此自动复制。文本已选中，请手动复制。",
  ],
});

export function Dialogs() {
  const shown = dialog.value;
  if (shown === "gallery") return <Gallery />;
  if (shown === "help") return <Help />;
  return shown ? <HandoutDialog {...shown} /> : null;
}

function Help() {
  const keys = [
    ...(Object.keys(commands) as Command[]).map((name) => [commands[name].keys, commandNames[name]]),
    ["Ctrl+Space", text.complete],
    ["Mod+F", text.find],
    ["F8", text.nextFinding],
    ["Esc, Tab", text.leave],
  ];
  return (
    <Dialog id="help" title={text.help}>
      <p>{text.about}</p>
      <div class="help-columns">
        <section>
          <h3>{text.keys}</h3>
          {keys.map(([pressed = "", name]) => (
            <p key={pressed} class="row">
              <span class="grow">{name}</span> <kbd>{keyNames(pressed)}</kbd>
            </p>
          ))}
        </section>
        <section>
          <h3>{text.lanes}</h3>
          {(Object.keys(stateNames) as LaneState[]).map((state) => (
            <p key={state} class="lane-meaning">
              <span class={`lane ${state}`} /> <b>{stateNames[state]}</b>{" "}
              <span class="muted">{stateMeanings[state]}</span>
            </p>
          ))}
        </section>
      </div>
      <p>
        <a href="api/v1/openapi.json">{text.api}</a> · <a href="licenses.txt">{text.licences}</a>
      </p>
    </Dialog>
  );
}

function HandoutDialog({ title, explanation, content }: Handout) {
  const field = useRef<HTMLTextAreaElement>(null);
  const [outcome, setOutcome] = useState<"copied" | "byHand" | undefined>(undefined);
  const copy = async () => {
    field.current?.select();
    try {
      // A page that came over plain HTTP from another machine has no clipboard.
      await navigator.clipboard.writeText(content);
      setOutcome("copied");
    } catch {
      setOutcome("byHand");
    }
  };
  return (
    <Dialog id="handout" title={title}>
      <p>{explanation}</p>
      <textarea
        ref={field}
        readOnly
        rows={content.includes("\n") ? 8 : 2}
        value={content}
        aria-label={title}
        spellcheck={false}
      />
      <div class="row">
        <span class="grow" role="status">
          {outcome && text[outcome]}
        </span>
        <Button look="primary" label={text.copy} onClick={copy} />
      </div>
    </Dialog>
  );
}
