import { signal } from "@preact/signals";
import { Refusal } from "../api/client";
import { FormError } from "../launch/problems";
import { describeProblem } from "../launch/wording";
import { messages } from "./preferences";

const text = messages({
  refused: [(detail: string) => `The server refused: ${detail}`, (detail) => `服务器拒绝了请求：${detail}`],
  retry: [(seconds: number) => ` Try again in ${seconds} s.`, (seconds) => ` 请在 ${seconds} 秒后重试。`],
  unreachable: [
    "The server cannot be reached. Your work is safe in this browser.",
    "无法连接服务器。你的内容仍保存在此浏览器中。",
  ],
});

/** A message that floats over the page until it is dismissed. */
export const notice = signal<{ message: string; undo?: () => void } | undefined>(undefined);

export function notify(message: string, undo?: () => void): void {
  notice.value = { message, undo };
}

export function describeError(error: unknown): string {
  if (error instanceof Refusal) {
    return text.refused(error.message) + (error.retryAfterSeconds ? text.retry(error.retryAfterSeconds) : "");
  }
  if (error instanceof FormError) return describeProblem(error.problem);
  // fetch rejects with a TypeError when the network fails.
  if (error instanceof TypeError) return text.unreachable;
  return error instanceof Error ? error.message : String(error);
}

export function notifyError(error: unknown): void {
  notify(describeError(error));
}
