import { api } from "../api/client";
import { formatCount } from "../lib/format";
import { messages } from "../state/preferences";
import { useResource } from "../ui/resource";

const text = messages({
  cut: [
    (most: string) => `The time limit is ${most} ms, the most that this server allows.`,
    (most) => `时限为 ${most} 毫秒，这是此服务器允许的上限。`,
  ],
});

/** The server's limit on a run in milliseconds, once it is known, and a note if it overrules the one that is wanted. */
export function useTimeLimit(wanted: number | undefined): { most?: number; note?: string } {
  const most = useResource("", api.info).value?.limits["max-run-time"];
  const overruled = most !== undefined && wanted !== undefined && (wanted > most || wanted === 0);
  return { most, note: overruled ? text.cut(formatCount(most)) : undefined };
}
