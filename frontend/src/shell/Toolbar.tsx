import { messages, theme, toggleLanguage, toggleTheme } from "../state/preferences";
import { running } from "../state/run";
import { share } from "../state/share";
import { dialog } from "../state/view";
import { title } from "../state/workspace";
import { Button } from "../ui/controls";
import { commandNames, commands, keyNames } from "./commands";

const text = messages({
  examples: ["Examples", "示例"],
  share: ["Share", "分享"],
  help: ["Help", "帮助"],
  light: ["Light theme", "浅色主题"],
  dark: ["Dark theme", "深色主题"],
  otherLanguage: ["中文", "English"],
});

const show = (name: "gallery" | "help") => () => {
  dialog.value = name;
};

export function Toolbar() {
  const otherTheme = theme.value === "dark" ? "light" : "dark";
  return (
    <header class="toolbar">
      <h1>
        <span class="logo" aria-hidden="true">
          <i />
          <i />
          <i />
          <i />
        </span>
        simtbox
      </h1>
      <Button id="examples" icon="examples" label={text.examples} onClick={show("gallery")} />
      <span class="program-title muted">{title.value}</span>
      <div class="row actions">
        {(["run", "check", "profile", "stop"] as const).map((name) => (
          <Button
            key={name}
            id={`do-${name}`}
            icon={name}
            look={name === "run" ? "primary" : undefined}
            label={commandNames[name]}
            shortcut={keyNames(commands[name].keys)}
            disabled={name === "stop" && !running.value}
            onClick={commands[name].perform}
          />
        ))}
      </div>
      <div class="row extras">
        <Button id="share" look="quiet" icon="share" label={text.share} onClick={share} />
        <Button id="language" look="quiet" label={text.otherLanguage} onClick={toggleLanguage} />
        <Button id="theme" look="icon" icon={otherTheme} label={text[otherTheme]} onClick={toggleTheme} />
        <Button id="show-help" look="icon" icon="help" label={text.help} onClick={show("help")} />
      </div>
    </header>
  );
}
