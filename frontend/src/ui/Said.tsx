import { said } from "../state/wording";

/** The message of a finding, a note or a mark. */
export function Said({ of }: { of: Parameters<typeof said>[0] }) {
  const { text, lang } = said(of);
  return <span lang={lang}>{text}</span>;
}
