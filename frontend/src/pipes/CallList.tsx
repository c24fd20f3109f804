import { useState } from "preact/hooks";
import { messages } from "../state/preferences";
import { Pager, PlaceLink } from "../ui/controls";
import type { Call } from "./calls";
import { callName } from "./wording";

const text = messages({
  call: ["Calls, as they are issued", "调用（按发出顺序）"],
  pipe: ["Pipe", "流水线"],
  source: ["Source", "源码"],
});

const PAGE = 12;

/** The timeline as text. It turns to the page of the chosen call. */
export function CallList({ calls, selected, select }: { calls: Call[]; selected?: Call; select(call: Call): void }) {
  const [turned, setTurned] = useState<{ from?: Call; first: number } | undefined>(undefined);
  const index = selected ? calls.indexOf(selected) : 0;
  const first = turned && turned.from === selected ? turned.first : index - (index % PAGE);
  return (
    <section id="calls">
      <table class="line-table">
        <thead>
          <tr>
            <th>{text.call}</th>
            <th>{text.pipe}</th>
            <th>{text.source}</th>
          </tr>
        </thead>
        <tbody>
          {calls.slice(first, first + PAGE).map((call) => (
            <tr key={call.call} class={call === selected ? "selected" : undefined} onClick={() => select(call)}>
              <th scope="row">
                <button type="button" class={call.stuck ? "bad" : undefined} aria-pressed={call === selected}>
                  {callName(call)}
                </button>
              </th>
              <td>{call.pipe}</td>
              <td>
                <PlaceLink place={call} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <Pager
        first={first}
        size={PAGE}
        total={calls.length}
        onChange={(next) => setTurned({ from: selected, first: next })}
      />
    </section>
  );
}
