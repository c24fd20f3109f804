// localStorage, which may be full or switched off.

const PREFIX = "simtbox.";

export function load(key: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key) ?? "null");
  } catch {
    return null;
  }
}

/** Gives whether the value was kept. Saving undefined removes it. */
export function save(key: string, value: unknown): boolean {
  try {
    if (value === undefined) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify(value));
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
