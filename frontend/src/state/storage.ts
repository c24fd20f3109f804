// The browser's storage, which may be full or switched off.

const PREFIX = "simtbox.";

/** All tabs share localStorage. Each has a sessionStorage of its own, which outlasts a reload. */
type Area = "localStorage" | "sessionStorage";

export function load(key: string, area: Area = "localStorage"): unknown {
  try {
    return JSON.parse(window[area].getItem(PREFIX + key) ?? "null");
  } catch {
    return null;
  }
}

/** Gives whether the value was kept. Saving undefined removes it. */
export function save(key: string, value: unknown, area: Area = "localStorage"): boolean {
  try {
    if (value === undefined) window[area].removeItem(PREFIX + key);
    else window[area].setItem(PREFIX + key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** The rest of each key that starts with the group. */
export function keysIn(group: string): string[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX + group));
    return keys.map((key) => key.slice(PREFIX.length + group.length));
  } catch {
    return [];
  }
}
