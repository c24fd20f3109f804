import { messages } from "../state/preferences";

const text = messages({
  unrepeatable: [
    (why: string) => `A replay may differ from the run: ${why}`,
    (why) => `回放可能与原运行不一致：${why}`,
  ],
});

/** Warns that a run, or a recording of it, cannot be repeated faithfully. */
export const Doubt = ({ of: { unrepeatable } }: { of: { unrepeatable?: string } }) =>
  unrepeatable ? <p class="hint doubt">{text.unrepeatable(unrepeatable)}</p> : null;
