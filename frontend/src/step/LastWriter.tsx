// Goes from an element to what last wrote it, and says what that was.
import { effect, signal } from "@preact/signals";
import { api } from "../api/client";
import type { Touch } from "../api/types";
import { toDType } from "../launch/dtypes";
import { stepAt } from "../replay/blockState";
import { nameAt, opsOn, ownerOf, partAt } from "../replay/memory";
import { goTo } from "../replay/navigation";
import { focus, recording, step, thread } from "../replay/state";
import { notifyError } from "../state/notice";
import { messages } from "../state/preferences";
import { run } from "../state/run";
import { reveal } from "../state/view";
import { Busy, CalledFrom, PlaceLink } from "../ui/controls";
import { toucherName } from "./Sides";

const text = messages({
  hint: ["Click to go to its last writer", "点击跳转到最后写入它的位置"],
  searching: [
    (element: string) => `Looking for what wrote ${element}…`,
    (element) => `正在查找写入 ${element} 的位置…`,
  ],
  nothing: [
    (element: string) => `Nothing has written ${element} up to this step.`,
    (element) => `到这一步为止，${element} 从未被写入。`,
  ],
  written: [(element: string) => `${element} was last written by`, (element) => `${element} 的最后写入者：`],
});

export const writerHint = () => text.hint;

/** The writer is null if there is none, and undefined while it is sought. */
const answer = signal<{ element: string; writer?: Touch | null } | undefined>(undefined);

// An answer holds for one step only.
effect(() => {
  focus.value;
  step.value;
  answer.value = undefined;
});

export async function askWriter(index: number, offset: number): Promise<void> {
  const [id, window, at] = [run.value?.id, recording.value, step.value];
  const object = window?.objects[index];
  if (!id || !window || !object || at === undefined) return;
  const question = { element: nameAt(object, offset) };
  const dtype = partAt(object, offset)?.dtype ?? "";
  answer.value = question;
  // The writer of what this step reads comes before it, even if the step then writes the element too.
  const [first] = opsOn(window, stepAt(window, at), object, thread.value)(offset, 1);
  try {
    const { writer } = await api.lastWriter(id, {
      launch: window.launch,
      block: window.block,
      step: at,
      before: first && first !== "write",
      space: object.space,
      address: object.address + offset,
      dtype: toDType(dtype),
      thread: object.space === "local" ? ownerOf(window, object, thread.value) : 0,
      pipe: object.pipe,
    });
    if (answer.value !== question) return;
    if (writer?.host) reveal(writer.called_from ?? writer);
    else if (writer) await goTo(writer, writer.step, writer.thread);
    answer.value = { ...question, writer };
  } catch (error) {
    answer.value = undefined;
    notifyError(error);
  }
}

export function LastWriter() {
  if (!answer.value) return null;
  const { element, writer } = answer.value;
  return (
    <p class="callout" id="last-writer" role="status">
      {writer === undefined && <Busy label={text.searching(element)} />}
      {writer === null && text.nothing(element)}
      {writer && (
        <>
          {text.written(element)} <b>{toucherName(writer)}</b> <PlaceLink place={writer} />
          <CalledFrom place={writer} /> {writer.value && <code>← {writer.value}</code>}
        </>
      )}
    </p>
  );
}
