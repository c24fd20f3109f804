import "./styles/theme.css";
import "./styles/controls.css";
import "./styles/layout.css";
import "./styles/editor.css";
import "./styles/threads.css";
import "./styles/step.css";
import "./styles/charts.css";
import "./styles/pipes.css";
import "./styles/console.css";
import "./styles/dialogs.css";
import "./styles/phone.css";
import { effect } from "@preact/signals";
import { render } from "preact";
import { App } from "./shell/App";
import { performShortcut } from "./shell/commands";
import { notifyError } from "./state/notice";
import { openFiles } from "./state/opening";
import { language, theme } from "./state/preferences";
import { openShared } from "./state/share";

effect(() => {
  document.documentElement.dataset.theme = theme.value;
  document.documentElement.lang = language.value === "zh" ? "zh-CN" : "en";
});

function takeFiles(event: DragEvent): void {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.type === "drop") openFiles([...event.dataTransfer.files]).catch(notifyError);
}

// These come before the editor's own handlers.
addEventListener("keydown", performShortcut, { capture: true });
addEventListener("dragover", takeFiles, { capture: true });
addEventListener("drop", takeFiles, { capture: true });

render(<App />, document.getElementById("app") as HTMLElement);
void openShared();
