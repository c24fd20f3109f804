// Highlighting, completion and hover help for Ascend C.
import {
  autocompletion,
  type CompletionContext,
  completeAnyWord,
  completeFromList,
  ifNotIn,
} from "@codemirror/autocomplete";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { cpp } from "@codemirror/legacy-modes/mode/clike";
import type { Extension } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { AXES } from "../lib/dim3";
import { language } from "../state/preferences";
import { type Builtin, builtins } from "./builtins";

const TOKEN_OF_KIND = { keyword: "keyword", type: "type", variable: "builtin", function: "builtin" };

const ascendC = StreamLanguage.define({
  ...cpp,
  token(stream, state) {
    const token = cpp.token(stream, state);
    if (token === "comment" || token === "string") return token;
    const word = stream.current();
    if (word === "<<<" || word === ">>>") return "keyword";
    const builtin = builtins.get(word);
    if (builtin) return TOKEN_OF_KIND[builtin.kind];
    return /^(asc_|aclrt|ACL_)/.test(word) ? "builtin" : token;
  },
});

const highlighting = HighlightStyle.define([
  { tag: [tags.keyword, tags.meta], class: "token-keyword" },
  { tag: tags.typeName, class: "token-type" },
  { tag: tags.standard(tags.variableName), class: "token-builtin" },
  { tag: [tags.number, tags.atom], class: "token-number" },
  { tag: tags.string, class: "token-string" },
  { tag: tags.comment, class: "token-comment" },
]);

function helpCard({ signature, help }: Builtin): HTMLElement {
  const element = (tag: string, textContent: string) => Object.assign(document.createElement(tag), { textContent });
  const card = Object.assign(document.createElement("div"), { className: "help-card" });
  card.append(element("code", signature), element("p", help[language.value]));
  return card;
}

const completeBuiltin = completeFromList(
  [...builtins.values()].map((builtin) => ({
    label: builtin.name,
    type: builtin.kind,
    boost: builtin.rare ? -1 : 1,
    info: () => helpCard(builtin),
  })),
);

async function completeOtherWord(context: CompletionContext) {
  const result = await completeAnyWord(context);
  return (
    result && { ...result, options: result.options.filter(({ label }) => /^\D/.test(label) && !builtins.has(label)) }
  );
}

function completeAxis(context: CompletionContext) {
  const member = context.matchBefore(/\b(threadIdx|blockIdx|blockDim|gridDim)\./);
  return member && { from: member.to, options: AXES.map((label) => ({ label, type: "property" })) };
}

const hoverHelp = hoverTooltip((view, position) => {
  const word = view.state.wordAt(position);
  const builtin = word && builtins.get(view.state.sliceDoc(word.from, word.to));
  return builtin ? { pos: word.from, end: word.to, above: true, create: () => ({ dom: helpCard(builtin) }) } : null;
});

export const dialect: Extension = [
  ascendC,
  syntaxHighlighting(highlighting),
  autocompletion({
    override: [completeAxis, completeBuiltin, completeOtherWord].map((source) =>
      ifNotIn(["comment", "string"], source),
    ),
    icons: false,
  }),
  hoverHelp,
];
