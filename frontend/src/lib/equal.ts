/** Compares plain data. A missing field equals one that is undefined. */
export function equal(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return false;
  return Object.keys({ ...a, ...b }).every((key) => equal(Reflect.get(a, key), Reflect.get(b, key)));
}
