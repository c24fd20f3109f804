// Highlighting, completion and hover help for Ascend C.
import {
  autocompletion,
  type CompletionContext,
  type CompletionResult,
  completeAnyWord,
  ifNotIn,
} from "@codemirror/autocomplete";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { cpp } from "@codemirror/legacy-modes/mode/clike";
import type { EditorState, Extension } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { AXES } from "../lib/dim3";
import { language } from "../state/preferences";
import { type Builtin, builtins } from "./builtins";
import { isHybridType, qualifiedNames, usedNames } from "./hybridNames";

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
    if (isHybridType(word)) return "type";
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

const optionsOf = (names: Map<string, Builtin>) =>
  [...names.values()].map((builtin) => ({
    label: builtin.name,
    type: builtin.kind,
    boost: builtin.rare ? -1 : 1,
    info: () => helpCard(builtin),
  }));

/** The library's names that a word may be, by what stands before it. */
function namesAt({ doc }: EditorState, from: number): { names: Map<string, Builtin>; qualified: boolean } {
  const source = doc.toString();
  const names = qualifiedNames(source, from);
  return { names: names ?? new Map([...usedNames(source), ...builtins]), qualified: names !== undefined };
}

async function completeName(context: CompletionContext): Promise<CompletionResult | null> {
  const from = context.matchBefore(/\w+/)?.from ?? context.pos;
  if (/\b(threadIdx|blockIdx|blockDim|gridDim)\.$/.test(context.state.sliceDoc(Math.max(from - 11, 0), from))) {
    return { from, options: AXES.map((label) => ({ label, type: "property" })) };
  }
  const { names, qualified } = namesAt(context.state, from);
  const options = optionsOf(names);
  if (qualified && options.length > 0) return { from, options, validFor: /^\w*$/ };
  const words = await completeAnyWord(context);
  const others = words?.options.filter(({ label }) => /^\D/.test(label) && !names.has(label)) ?? [];
  return words && { from, options: [...options, ...others], validFor: /^\w*$/ };
}

const hoverHelp = hoverTooltip(({ state }, position) => {
  const word = state.wordAt(position);
  const builtin = word && namesAt(state, word.from).names.get(state.sliceDoc(word.from, word.to));
  return builtin ? { pos: word.from, end: word.to, above: true, create: () => ({ dom: helpCard(builtin) }) } : null;
});

export const dialect: Extension = [
  ascendC,
  syntaxHighlighting(highlighting),
  autocompletion({
    override: [ifNotIn(["comment", "string"], completeName)],
    icons: false,
  }),
  hoverHelp,
];
