import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { focusEditor } from "../editor/Editor";
import { baseName } from "../lib/files";
import { nameFile, removeFile } from "../state/files";
import { notifyError } from "../state/notice";
import { openFiles } from "../state/opening";
import { messages } from "../state/preferences";
import { files, openFile } from "../state/workspace";
import { Button, FileButton } from "../ui/controls";
import { arrowKeys } from "../ui/keys";
import { commandNames, commands, keyNames } from "./commands";

const text = messages({
  files: ["Files", "文件"],
  name: ["File name", "文件名"],
  add: ["New file", "新建文件"],
  rename: ["Rename this file", "重命名此文件"],
  remove: ["Remove this file", "删除此文件"],
  open: ["Open files", "打开文件"],
});

export function FileBar() {
  const names = Object.keys(files.value);
  /** The file whose name is being typed; a new one has no old name. */
  const naming = useSignal<{ old?: string } | undefined>(undefined);
  const ask = (old?: string) => () => {
    naming.value = { old };
  };
  const select = (index: number) => {
    openFile.value = names[index] ?? openFile.value;
  };
  const labelOf = (name: string) =>
    names.filter((other) => baseName(other) === baseName(name)).length > 1 ? name : baseName(name);
  return (
    <div class="bar">
      <div class="tabs files" role="tablist" aria-label={text.files} onKeyDown={arrowKeys(0, select)}>
        {names.map((name, index) => (
          <button
            type="button"
            role="tab"
            key={name}
            title={name}
            data-cell={index}
            aria-selected={name === openFile.value}
            tabIndex={name === openFile.value ? 0 : -1}
            onClick={() => select(index)}
            onDblClick={ask(name)}
          >
            {labelOf(name)}
          </button>
        ))}
      </div>
      {naming.value && (
        <NameInput
          key={naming.value}
          old={naming.value.old}
          done={() => {
            naming.value = undefined;
          }}
        />
      )}
      <Button id="new-file" look="icon" icon="add" label={text.add} onClick={ask()} />
      <span class="grow" />
      <Button id="rename-file" look="icon" icon="rename" label={text.rename} onClick={ask(openFile.value)} />
      <Button
        id="remove-file"
        look="icon"
        icon="close"
        label={text.remove}
        disabled={names.length < 2}
        once
        onClick={() => removeFile(openFile.value)}
      />
      <FileButton
        id="open-files"
        look="icon"
        icon="open"
        label={text.open}
        multiple
        onFiles={(chosen) => openFiles(chosen).catch(notifyError)}
      />
      <Button
        id="download"
        look="icon"
        icon="download"
        label={commandNames.download}
        shortcut={keyNames(commands.download.keys)}
        onClick={commands.download.perform}
      />
    </div>
  );
}

function NameInput({ old, done }: { old?: string; done(): void }) {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    field.current?.focus();
    field.current?.select();
  }, []);
  const ended = useRef(false);
  const end = () => {
    ended.current = true;
    done();
  };
  /** Gives false if the name will not do. An empty one changes nothing. */
  const apply = () => {
    const name = field.current?.value.trim();
    return ended.current || !name || nameFile(old, name);
  };
  const leave = () => {
    end();
    focusEditor();
  };
  // A form is submitted once Enter is spent, so the key cannot reach the editor too.
  const submit = (event: Event) => {
    event.preventDefault();
    if (apply()) leave();
  };
  return (
    <form class="naming" onSubmit={submit}>
      <input
        id="file-name"
        ref={field}
        defaultValue={old}
        placeholder="helpers.h"
        aria-label={text.name}
        spellcheck={false}
        autocomplete="off"
        onKeyDown={({ key, isComposing }) => key === "Escape" && !isComposing && leave()}
        onBlur={() => apply() && end()}
      />
    </form>
  );
}
