/** The key in the address of one of the gateway's pages. */
import { findKey, withoutKey } from '../connection/link';

/** Moves the key from the address bar into the history entry, where a reload finds it again. */
export function takeKey(): string | null {
  const url = new URL(location.href);
  const key = findKey(url) ?? (history.state as { key: string | null } | null)?.key ?? null;
  history.replaceState({ key }, '', withoutKey(url));
  return key;
}
