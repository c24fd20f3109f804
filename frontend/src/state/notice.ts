import { signal } from "@preact/signals";
import { Refusal } from "../api/client";
import { FormError } from "../launch/problems";
import { describeProblem } from "../launch/wording";
import { formatWait } from "../lib/format";
import { messages } from "./preferences";

const text = messages({
  refused: [(detail: string) => `The server refused: ${detail}`, (detail) => `服务器拒绝了请求：${detail}`],
  retry: [
    (seconds: number) => ` Try again in ${formatWait(seconds, "en")}.`,
    (seconds) => ` 请在 ${formatWait(seconds, "zh")}后重试。`,
  ],
  unreachable: [
    "The server cannot be reached. Your work is safe in this browser.",
    "无法连接服务器。你的内容仍保存在此浏览器中。",
  ],
});

/** A message that floats over the page until it is dismissed. */
export interface Notice {
  /** Asked again when the language changes. */
  message: () => string;
  undo?: () => void;
}

/** The latest last. */
export const notices = signal<Notice[]>([]);

/** Takes the place of earlier notices, except those that hold the only way to undo something. */
export function notify(message: () => string, undo?: () => void): void {
  notices.value = [...notices.value.filter((notice) => notice.undo), { message, undo }];
}

export function dismiss(notice: Notice): void {
  notices.value = notices.value.filter((other) => other !== notice);
}

/** An error of the page's own, which is worded in the language of the moment. */
export class Complaint extends Error {
  constructor(readonly words: () => string) {
    super(words());
  }
}

export function describeError(error: unknown): string {
  if (error instanceof Refusal) {
    return text.refused(error.message) + (error.retryAfterSeconds ? text.retry(error.retryAfterSeconds) : "");
  }
  if (error instanceof Complaint) return error.words();
  if (error instanceof FormError) return describeProblem(error.problem);
  // fetch rejects with a TypeError when the network fails.
  if (error instanceof TypeError) return text.unreachable;
  return error instanceof Error ? error.message : String(error);
}

export function notifyError(error: unknown): void {
  notify(() => describeError(error));
}
