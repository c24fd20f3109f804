import { clamp } from "../lib/format";

/**
 * Lets the arrow keys move through the cells of a grid, in which only one cell is a stop for Tab.
 * Cells carry their number as data-cell.
 */
export function arrowKeys(columns: number, onMove?: (cell: number) => unknown) {
  return (event: KeyboardEvent) => {
    const moves: Record<string, number> = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: -columns,
      ArrowDown: columns,
      Home: -Infinity,
      End: Infinity,
    };
    const move = moves[event.key];
    const cells = [...(event.currentTarget as Element).querySelectorAll<HTMLElement>("[data-cell]")];
    const from = cells.indexOf(event.target as HTMLElement);
    if (move === undefined || from < 0 || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const to = cells[clamp(from + move, 0, cells.length - 1)];
    to?.focus();
    if (to) onMove?.(Number(to.dataset.cell));
  };
}
