import type { Launch } from "../api/types";
import { formatExtent } from "../lib/dim3";
import { messages } from "../state/preferences";
import { Select } from "../ui/controls";

const text = messages({ launch: ["Launch", "启动"] });

/** A list of more is no use, and slow to draw. The timeline reaches the rest. */
const MOST_LISTED = 500;

type Shape = Pick<Launch, "kernel" | "grid" | "block" | "hybrid">;

export const launchName = ({ kernel, grid, block, hybrid }: Shape) =>
  `${kernel}<<<${(hybrid ? [grid] : [grid, block]).map(formatExtent).join(", ")}>>>`;

export function LaunchChoice({
  launches,
  unlisted,
  value,
  onChange,
}: {
  launches: Launch[];
  /** The chosen launch, if it is not among them. */
  unlisted?: Shape;
  value: number;
  onChange(launch: number): unknown;
}) {
  if (launches.length === 1 && launches[0] && !unlisted)
    return <code class="launch-name">{launchName(launches[0])}</code>;
  const options = launches.flatMap((launch, index): [number, string][] =>
    index < MOST_LISTED || index === value ? [[index, `#${index} ${launchName(launch)}`]] : [],
  );
  if (unlisted) options.push([value, `#${value} ${launchName(unlisted)}`]);
  return (
    <span class="launch-name">
      <Select id="launch-choice" label={text.launch} options={options} value={value} onChange={onChange} />
    </span>
  );
}
