import { useRef } from "preact/hooks";
import { base64Size } from "../lib/bytes";
import { isFileName, renamed } from "../lib/files";
import { formatBytes } from "../lib/format";
import { removeFile } from "../state/files";
import { addFiles, readUploads } from "../state/opening";
import { messages } from "../state/preferences";
import { setUnread, unreadSettings } from "../state/settings";
import { edit, program } from "../state/workspace";
import { Button, FileButton } from "../ui/controls";
import { Field, TextInput } from "../ui/Field";
import { useTyped } from "../ui/typed";

const text = messages({
  inputs: ["Input files", "输入文件"],
  add: ["Add files", "添加文件"],
  path: ["Path that the program opens", "程序打开的路径"],
  remove: [(name: string) => `Remove ${name}`, (name) => `删除 ${name}`],
  badPath: [
    (path: string) => `“${path}” cannot be an input's path. Give one of its own, such as input/x.bin.`,
    (path) => `“${path}”不能用作输入文件的路径。请给出不重复的相对路径，如 input/x.bin。`,
  ],
});

const idOf = (name: string) => `input:${name}`;
const toPath = (typed: string) => typed.trim().replace(/^\.\//, "");

export function Inputs() {
  const { inputs } = program.value;
  // The rows keep their places while a name is typed, though an object lists a name such as "1" first.
  const order = useRef<string[]>([]);
  const names = [...new Set([...order.current, ...Object.keys(inputs)])].filter((name) => Object.hasOwn(inputs, name));
  order.current = names;
  const unread = names.map((name) => unreadSettings.value[idOf(name)]).find(Boolean);
  return (
    <Field id="inputs" label={text.inputs} problem={unread?.problem()}>
      {names.map((name, n) => (
        <Input
          key={n}
          name={name}
          size={base64Size(inputs[name] ?? "")}
          onRename={(path) => names.splice(n, 1, path)}
        />
      ))}
      <FileButton
        id="inputs"
        icon="add"
        label={text.add}
        multiple
        onFiles={async (chosen) => addFiles("inputs", await readUploads(chosen))}
      />
    </Field>
  );
}

function Input({ name, size, onRename }: { name: string; size: number; onRename(path: string): unknown }) {
  const [shown, setShown] = useTyped(name, toPath);
  const unread = unreadSettings.value[idOf(name)];
  const rename = (typed: string) => {
    const [{ inputs }, path] = [program.value, toPath(typed)];
    const usable = path === name || (isFileName(path) && !Object.hasOwn(inputs, path));
    setUnread(idOf(name), usable ? undefined : { typed, problem: () => text.badPath(typed) });
    setShown(typed);
    if (!usable) return;
    onRename(path);
    edit({ inputs: renamed(inputs, name, path) });
  };
  const remove = () => {
    setUnread(idOf(name), undefined);
    removeFile(name, "inputs");
  };
  return (
    <span class="row input-file">
      <TextInput id={idOf(name)} label={text.path} value={unread?.typed ?? shown} invalid={!!unread} onInput={rename} />
      <span class="muted">{formatBytes(size)}</span>
      <Button look="icon" icon="close" label={text.remove(name)} once onClick={remove} />
    </span>
  );
}
