import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { messages } from "../state/preferences";
import { dialog } from "../state/view";
import { Button } from "./controls";

const text = messages({ close: ["Close", "关闭"] });

export function Dialog({ id, title, children }: { id: string; title: string; children: ComponentChildren }) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const shown = element.current;
    shown?.showModal();
    // Closing it, rather than only removing it, gives the focus back.
    return () => shown?.close();
  }, []);
  const close = () => {
    dialog.value = undefined;
  };
  return (
    <dialog
      id={id}
      ref={element}
      aria-label={title}
      onCancel={close}
      onPointerDown={(event) => event.target === element.current && close()}
    >
      <header>
        <h2>{title}</h2>
        <Button look="icon" icon="close" label={text.close} onClick={close} />
      </header>
      <div class="dialog-body">{children}</div>
    </dialog>
  );
}
