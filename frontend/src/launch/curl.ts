import { quote } from "../lib/settings";

/** A command for a POSIX shell. The body is one line within a quoted here-document, so nothing in it is expanded. */
export const curlCommand = (url: string, body: unknown) =>
  `curl -sS ${quote(url)} -H 'Content-Type: application/json' --data-binary @- <<'JSON'\n${JSON.stringify(body)}\nJSON\n`;
