import { useState } from "preact/hooks";
import type { Scalar } from "../api/types";
import { range } from "../lib/lanes";
import { notifyError } from "../state/notice";
import { Pager } from "../ui/controls";
import { describeWrong } from "./Comparison";
import type { Elements } from "./elements";

const TABLE_COLUMNS = 8;
const TABLE_PAGE = 8 * TABLE_COLUMNS;

interface Props {
  name: string;
  elements: Elements;
  /** What each wrong element should be. */
  wrong?: Map<number, Scalar>;
  /** An element of the page to open at. */
  start: number;
  openWriter(index: number, wanted: Scalar): Promise<void>;
}

export function Table({ name, elements, wrong, start: opening, openWriter }: Props) {
  const [wanted, setFirst] = useState(opening - (opening % TABLE_PAGE));
  const [sought, setSought] = useState<number | undefined>(undefined);
  const cell = (index: number) => {
    const [got, expected] = [elements.text(index), wrong?.get(index)];
    if (expected === undefined) return got;
    const open = async () => {
      setSought(index);
      await openWriter(index, expected).catch(notifyError);
      setSought(undefined);
    };
    return (
      <button
        type="button"
        class={index === sought ? "wrong busy" : "wrong"}
        data-index={index}
        title={describeWrong(`${name}[${index}]`, got, expected)}
        disabled={sought !== undefined}
        onClick={open}
      >
        {got}
      </button>
    );
  };
  const first = wanted < elements.length ? wanted : 0;
  const rows = range(Math.ceil(Math.min(TABLE_PAGE, elements.length - first) / TABLE_COLUMNS)).map(
    (row) => first + row * TABLE_COLUMNS,
  );
  return (
    <>
      <div class="scroller">
        <table class="values">
          <thead>
            <tr>
              <th />
              {range(TABLE_COLUMNS).map((column) => (
                <th key={column} scope="col">
                  +{column}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((start) => (
              <tr key={start}>
                <th scope="row">{start}</th>
                {range(TABLE_COLUMNS, start).map((index) => (
                  <td key={index}>{index < elements.length && cell(index)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <Pager first={first} size={TABLE_PAGE} total={elements.length} onChange={setFirst} />
    </>
  );
}
