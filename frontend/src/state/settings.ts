// Settings whose text means nothing. Nothing runs while there is one, since it would run with another value than is shown.
import { signal } from "@preact/signals";

export interface Unread {
  typed: string;
  /** In the present language. */
  problem(): string;
}

/** By the id of the field. */
export const unreadSettings = signal<Record<string, Unread>>({});

export function setUnread(id: string, unread: Unread | undefined): void {
  const { [id]: _, ...others } = unreadSettings.value;
  unreadSettings.value = unread ? { ...others, [id]: unread } : others;
}
