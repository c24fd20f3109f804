import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { Recording } from "../api/types";
import { formatCount } from "../lib/format";
import { stepAt } from "../replay/blockState";
import { following, follows, goTo, goToEdge, moveStep, study } from "../replay/navigation";
import { catchingUp, loading, step } from "../replay/state";
import { messages } from "../state/preferences";
import { Button, Select } from "../ui/controls";
import { kindName } from "../ui/kinds";

const text = messages({
  first: ["First step", "第一步"],
  back: ["Step back", "后退一步"],
  play: ["Play", "播放"],
  pause: ["Pause", "暂停"],
  forward: ["Step forward", "前进一步"],
  last: ["Last step", "最后一步"],
  step: ["Step", "步骤"],
  follow: ["Whose steps to stop at", "在谁的步骤处停下"],
  thread: ["This thread", "此线程"],
  warp: ["This warp", "此线程束"],
  scalar: ["Scalar code", "标量代码"],
  block: ["All warps", "所有线程束"],
});

const PLAY_MS = 500;
/** Outside the window, a step costs a replay, so the scrubber must come to rest first. */
const SCRUB_REST_MS = 150;

function usePlayback() {
  const playing = useSignal(false);
  useEffect(() => {
    if (!playing.value) return undefined;
    const timer = setInterval(async () => {
      if (!loading.value && !(await moveStep(false))) playing.value = false;
    }, PLAY_MS);
    return () => clearInterval(timer);
  }, [playing.value]);
  return playing;
}

export function Stepper({ recording }: { recording: Recording }) {
  const playing = usePlayback();
  const dragged = useSignal<number | undefined>(undefined);
  const rest = useRef<ReturnType<typeof setTimeout> | undefined>(undefined);
  useEffect(() => () => clearTimeout(rest.current), []);

  const scrub = (to: number) => {
    const arrive = async () => {
      await goTo(recording, to);
      if (dragged.value === to) dragged.value = undefined;
    };
    clearTimeout(rest.current);
    dragged.value = to;
    if (stepAt(recording, to)) void arrive();
    else rest.current = setTimeout(arrive, SCRUB_REST_MS);
  };
  const [shown, last] = [dragged.value ?? step.value ?? 0, recording.total - 1];
  return (
    <div class="stepper" aria-busy={loading.value || catchingUp.value}>
      <Button id="step-first" look="icon" icon="first" label={text.first} onClick={() => goToEdge(false)} />
      <Button
        id="step-back"
        look="icon"
        icon="previous"
        label={text.back}
        shortcut="F9"
        onClick={() => moveStep(true)}
      />
      <Button
        id="step-play"
        look="icon"
        icon={playing.value ? "pause" : "run"}
        label={playing.value ? text.pause : text.play}
        onClick={() => {
          playing.value = !playing.value;
        }}
      />
      <Button
        id="step-forward"
        look="icon"
        icon="next"
        label={text.forward}
        shortcut="F10"
        onClick={() => moveStep(false)}
      />
      <Button id="step-last" look="icon" icon="last" label={text.last} onClick={() => goToEdge(true)} />
      <div class="scrubber">
        <input
          id="scrubber"
          type="range"
          min={0}
          max={last}
          value={shown}
          aria-label={text.step}
          onInput={(event) => scrub(event.currentTarget.valueAsNumber)}
        />
        {recording.marks.map((mark) => (
          <button
            type="button"
            class="mark"
            key={mark}
            title={kindName(mark.kind)}
            aria-label={kindName(mark.kind)}
            style={{ "--at": mark.step / Math.max(last, 1) }}
            onClick={() => study(recording, mark)}
          />
        ))}
      </div>
      <output id="step-number">
        {formatCount(shown + 1)} / {formatCount(recording.total)}
        {recording.more && "+"}
      </output>
      <Select
        id="follow"
        label={text.follow}
        options={[
          ["thread", text.thread],
          ["warp", text.warp],
          ["block", text.block],
          ...(recording.hybrid ? [["scalar", text.scalar] satisfies ["scalar", string]] : []),
        ]}
        value={follows()}
        onChange={(value) => {
          following.value = value;
        }}
      />
    </div>
  );
}
