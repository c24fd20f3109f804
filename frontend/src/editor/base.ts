import { search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap } from "@codemirror/view";
import { clamp } from "../lib/format";
import { language } from "../state/preferences";

const nonce = document.querySelector<HTMLMetaElement>("meta[name=csp-nonce]")?.content ?? "";

const CHINESE_PHRASES = {
  Find: "查找",
  Replace: "替换",
  next: "下一个",
  previous: "上一个",
  all: "全部",
  "match case": "区分大小写",
  regexp: "正则表达式",
  "by word": "全词匹配",
  replace: "替换",
  "replace all": "全部替换",
  close: "关闭",
  "Go to line": "跳转到行",
  go: "跳转",
  Completions: "补全",
};

/** Scrolls only the text. On a phone the page would scroll too, away from the pane in use, at each step. */
const scrollInPlace = EditorView.scrollHandler.of((view, range, { y, yMargin }) => {
  const isCursor = !view.state.readOnly && range.head === view.state.selection.main.head;
  if (view.hasFocus || isCursor) return false;
  const { scrollDOM, documentPadding } = view;
  const { top, bottom } = view.lineBlockAt(range.head);
  const [least, most] = [bottom + documentPadding.top + yMargin - scrollDOM.clientHeight, top - yMargin];
  scrollDOM.scrollTop = y === "start" ? most : clamp(scrollDOM.scrollTop, least, most);
  return true;
});

/** What the editor shares with the panes that show long text. */
export const base: Extension = [
  EditorView.cspNonce.of(nonce),
  scrollInPlace,
  highlightSpecialChars(),
  search({ top: true }),
  keymap.of(searchKeymap),
];

/** The parts of a text view that depend on the language. */
export const wording = (label: string): Extension => [
  EditorView.contentAttributes.of({ "aria-label": label }),
  EditorState.phrases.of(language.value === "zh" ? CHINESE_PHRASES : {}),
];
