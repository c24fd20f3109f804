import { messages } from "../state/preferences";
import { doubtOf } from "../state/wording";

const text = messages({
  unrepeatable: [
    (why: string) => `A replay may differ from the run: ${why}`,
    (why) => `回放可能与原运行不一致：${why}`,
  ],
});

/** Warns that a run, or a recording of it, cannot be repeated faithfully. */
export const Doubt = ({ of }: { of: Parameters<typeof doubtOf>[0] }) =>
  of.unrepeatable ? <p class="hint doubt">{text.unrepeatable(doubtOf(of).text)}</p> : null;
