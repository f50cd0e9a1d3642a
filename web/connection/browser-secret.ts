/**
 * A secret by which a gateway knows this browser again, in any tab and before its first answer.
 *
 * It opens nothing without a link, so it may stay on the disk. Each gateway gets one of its own, or
 * one sandbox could pose as this browser to another.
 */
import { inStorage } from './storage';

const PREFIX = 'porthole browser ';
/** An app may show a new sandbox every few minutes, so old secrets have to go. */
const KEEP_MS = 7 * 24 * 3600 * 1000;

/** The secrets of this page, which may be denied storage. */
const inMemory = new Map<string, string>();

function makeSecret(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

export function browserSecret(gatewayUrl: string): string {
  const name = PREFIX + gatewayUrl;
  let secret = inMemory.get(name) ?? makeSecret();
  inStorage('localStorage', (storage) => {
    secret = storage.getItem(name)?.split(' ')[1] ?? secret;
    storage.setItem(name, `${Date.now()} ${secret}`);
    for (const each of Object.keys(storage).filter((key) => key.startsWith(PREFIX)))
      if (Date.now() - parseInt(storage.getItem(each) ?? '') > KEEP_MS) storage.removeItem(each);
  });
  inMemory.set(name, secret);
  return secret;
}
