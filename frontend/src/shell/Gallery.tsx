import { sections } from "gallery";
import { useState } from "preact/hooks";
import { firstSource } from "../lib/source";
import { open } from "../state/actions";
import { language, messages } from "../state/preferences";
import { toProgram } from "../state/program";
import { type Draft, deleteDraft, example, exampleProgram, loadDrafts, restoreDraft } from "../state/workspace";
import { Button } from "../ui/controls";
import { Dialog } from "../ui/Dialog";

const text = messages({
  title: ["Examples", "示例"],
  drafts: ["Your work", "你的内容"],
  kept: ["Whatever you edit is kept here, in this browser.", "你编辑过的内容都保存在此浏览器中。"],
  blank: ["New program", "新建程序"],
  remove: [(name: string) => `Delete ${name}`, (name) => `删除 ${name}`],
  undo: ["Undo", "撤销"],
  deleted: ["Deleted", "已删除"],
});

export function Gallery() {
  const [drafts] = useState(loadDrafts);
  return (
    <Dialog id="gallery" title={text.title}>
      <section>
        <header>
          <h3>{text.drafts}</h3>
          <span class="muted grow">{text.kept}</span>
          <Button
            id="blank"
            icon="add"
            label={text.blank}
            onClick={() => open(toProgram({ files: { "main.asc": "" } }))}
          />
        </header>
        {drafts.length > 0 && (
          <ul class="cards" id="drafts">
            {drafts.map((draft) => (
              <DraftCard key={draft.id} draft={draft} />
            ))}
          </ul>
        )}
      </section>
      {sections.map((section) => (
        <section key={section.title.en}>
          <h3>{section.title[language.value]}</h3>
          <ul class="cards">
            {section.examples.map((entry) => (
              <li key={entry.file}>
                <button
                  type="button"
                  class="card"
                  data-example={entry.file}
                  aria-current={entry === example.value}
                  onClick={() => open(exampleProgram(entry))}
                >
                  <b>
                    <span class="muted">{/^\d+/.exec(entry.file)?.[0]}</span> {entry.title[language.value]}
                  </b>
                  <span class="muted">{entry.summary[language.value]}</span>
                </button>
              </li>
            ))}
          </ul>
        </section>
      ))}
    </Dialog>
  );
}

function DraftCard({ draft }: { draft: Draft }) {
  const [deleted, setDeleted] = useState(false);
  const name = firstSource(draft.program.files);
  const when = new Date(draft.saved).toLocaleString(language.value === "zh" ? "zh-CN" : undefined, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  const toggle = () => {
    if (deleted) restoreDraft(draft);
    else deleteDraft(draft.id);
    setDeleted(!deleted);
  };
  return (
    <li>
      <button type="button" class="card" disabled={deleted} onClick={() => open(draft.program, draft)}>
        <b>{name}</b>
        <span class="muted">{deleted ? text.deleted : when}</span>
      </button>
      {deleted ? (
        <Button look="quiet" label={text.undo} once onClick={toggle} />
      ) : (
        <Button look="icon" icon="close" label={text.remove(name)} once onClick={toggle} />
      )}
    </li>
  );
}
