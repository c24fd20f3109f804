import { dismiss, notices } from "../state/notice";
import { messages } from "../state/preferences";
import { Button } from "../ui/controls";

const text = messages({ undo: ["Undo", "撤销"], dismiss: ["Dismiss", "关闭"] });

export function Notices() {
  if (notices.value.length === 0) return null;
  const latestUndo = notices.value.findLast(({ undo }) => undo);
  return (
    <div class="notices" id="notice" role="alert">
      {notices.value.map((notice) => (
        <div class="notice row" key={notice}>
          <span class="grow">{notice.message()}</span>
          {notice.undo && (
            <Button
              id={notice === latestUndo ? "undo" : undefined}
              label={text.undo}
              once
              onClick={() => {
                dismiss(notice);
                notice.undo?.();
              }}
            />
          )}
          <Button look="icon" icon="close" label={text.dismiss} once onClick={() => dismiss(notice)} />
        </div>
      ))}
    </div>
  );
}
