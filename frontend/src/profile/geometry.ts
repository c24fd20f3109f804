// Where the lanes of one access fall among shared memory's banks and global memory's lines.
import type { Sample } from "../api/types";
import { lanesOf, range } from "../lib/lanes";

export const BANKS = 32;
export const BANK_BYTES = 8;
export const LINE_BYTES = 128;

type Footprint = Pick<Sample, "mask" | "size" | "addresses">;

/** The aligned units of memory that an access overlaps, in ascending order, each with its lanes. */
function units({ mask, size, addresses }: Footprint, bytes: number) {
  const found = new Map<number, { lane: number; address: number }[]>();
  for (const [n, lane] of lanesOf(mask).entries()) {
    const address = addresses[n] ?? 0;
    for (let unit = Math.floor(address / bytes); unit * bytes < address + size; unit++) {
      found.set(unit, [...(found.get(unit) ?? []), { lane, address }]);
    }
  }
  return [...found].sort(([a], [b]) => a - b).map(([unit, parts]) => ({ address: unit * bytes, parts }));
}

/** For each bank, the words that queue at it, each as the lanes that share it. */
export function banksOf(access: Footprint): number[][][] {
  const words = units(access, BANK_BYTES);
  return range(BANKS).map((bank) =>
    words
      .filter(({ address }) => (address / BANK_BYTES) % BANKS === bank)
      .map(({ parts }) => parts.map(({ lane }) => lane)),
  );
}

/** Each line, with the bytes of it that each lane uses. */
export function cacheLinesOf(access: Footprint) {
  return units(access, LINE_BYTES).map(({ address: start, parts }) => ({
    start,
    parts: parts.map(({ lane, address }) => ({
      lane,
      from: Math.max(address - start, 0),
      to: Math.min(address + access.size - start, LINE_BYTES),
    })),
  }));
}

export const distinctBytes = (access: Footprint) => units(access, 1).length;
