// The server words findings and advice in both languages, so that a change of language needs no new run.
import type { Launch } from "../api/types";
import { language } from "./preferences";

/** What has no translation, such as the compiler's own text or an older report, stays English. */
function choose(english: string, chinese?: string) {
  return language.value === "zh" && chinese ? { text: chinese, lang: "zh" } : { text: english, lang: "en" };
}

export const said = ({ message, message_zh }: { message: string; message_zh?: string }) => choose(message, message_zh);

export const adviceOf = ({ advice = [], advice_zh }: { advice?: string[]; advice_zh?: string[] }) =>
  advice.map((tip, n) => choose(tip, advice_zh?.[n]));

export const whyInterpreted = ({ interpreted = "", interpreted_zh }: Launch) => choose(interpreted, interpreted_zh);

export const doubtOf = ({ unrepeatable = "", unrepeatable_zh }: { unrepeatable?: string; unrepeatable_zh?: string }) =>
  choose(unrepeatable, unrepeatable_zh);
