// The commands that have a keyboard shortcut.
import { moveStep } from "../replay/navigation";
import { start } from "../state/actions";
import { downloadProgram } from "../state/files";
import { messages } from "../state/preferences";
import { run } from "../state/run";
import { dialog, pane } from "../state/view";

export const commandNames = messages({
  run: ["Run", "运行"],
  check: ["Check", "检查"],
  profile: ["Profile", "性能分析"],
  stop: ["Stop", "停止"],
  forward: ["Step forward", "前进一步"],
  back: ["Step back", "后退一步"],
  download: ["Download", "下载"],
});

export type Command = keyof typeof commandNames;

function stepping(backward: boolean): void {
  if (pane.value !== "threads") pane.value = "step";
  void moveStep(backward);
}

/** Mod is Ctrl, or Command on a Mac. */
export const commands: Record<Command, { keys: string; perform(): unknown }> = {
  run: { keys: "Mod+Enter", perform: () => start("run") },
  check: { keys: "Mod+Shift+Enter", perform: () => start("check") },
  profile: { keys: "Mod+Alt+Enter", perform: () => start("profile") },
  stop: { keys: "Mod+.", perform: () => run.value?.stop() },
  forward: { keys: "F10", perform: () => stepping(false) },
  back: { keys: "F9", perform: () => stepping(true) },
  download: { keys: "Mod+S", perform: downloadProgram },
};

export const keyNames = (keys: string) =>
  keys.replace("Mod", /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl");

export function performShortcut(event: KeyboardEvent): void {
  const held = [(event.ctrlKey || event.metaKey) && "Mod", event.shiftKey && "Shift", event.altKey && "Alt"];
  const pressed = [...held.filter(Boolean), event.key].join("+").toLowerCase();
  const command = Object.values(commands).find(({ keys }) => keys.toLowerCase() === pressed);
  if (!command || dialog.value) return;
  event.preventDefault();
  event.stopPropagation();
  // Leaving this field gives the file its name.
  document.getElementById("file-name")?.blur();
  command.perform();
}
