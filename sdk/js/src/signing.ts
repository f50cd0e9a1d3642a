/** Links that a backend makes with no call to the sandbox. */
import type { Role, WindowId } from './models.js';

const MIN_SECRET_BYTES = 32;
const MAX_TTL_S = 24 * 3600;
const MAX_LABEL_BYTES = 200;

export interface SignedLink {
  /** What `links.revoke` takes. */
  id: string;
  key: string;
  /** Null unless the gateway's URL was given. */
  url: string | null;
}

/** Node 18 has Web Crypto, but not as a global. */
async function webCrypto(): Promise<Crypto> {
  const nodes = 'node:crypto';
  return 'crypto' in globalThis
    ? crypto
    : ((await import(nodes)) as { webcrypto: Crypto }).webcrypto;
}

const utf8 = (text: string): Uint8Array<ArrayBuffer> => new TextEncoder().encode(text);

const base64url = (bytes: Uint8Array): string =>
  btoa(String.fromCharCode(...bytes))
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replaceAll('=', '');

async function sign(secret: string, message: string): Promise<Uint8Array> {
  const bytes = utf8(secret.trim());
  if (bytes.length < MIN_SECRET_BYTES)
    throw new RangeError(`a secret needs ${MIN_SECRET_BYTES} bytes or more`);
  const { subtle } = await webCrypto();
  const key = await subtle.importKey('raw', bytes, { name: 'HMAC', hash: 'SHA-256' }, false, [
    'sign',
  ]);
  return new Uint8Array(await subtle.sign('HMAC', key, utf8(message)));
}

/** What goes into that sandbox's --link-secret-file. The master cannot be worked out from it. */
export async function deriveLinkSecret(masterSecret: string, name: string): Promise<string> {
  const digest = await sign(masterSecret, `porthole-link-secret:${name}`);
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** With `files`, the person of a control link may move files while they drive. */
export async function signLink(
  linkSecret: string,
  name: string,
  {
    role = 'view',
    ttlS = 3600,
    url,
    label,
    windowId,
    files,
  }: {
    role?: Role;
    ttlS?: number;
    url?: string;
    label?: string;
    windowId?: WindowId;
    files?: boolean;
  } = {},
): Promise<SignedLink> {
  if (!['view', 'control'].includes(role)) throw new RangeError('role must be view or control');
  if (files && role !== 'control') throw new RangeError('only a control link can allow files');
  if (!(ttlS > 0 && ttlS <= MAX_TTL_S))
    throw new RangeError('a signed link lives for at most a day');
  if (utf8(label ?? '').length > MAX_LABEL_BYTES)
    throw new RangeError(`a label has at most ${MAX_LABEL_BYTES} bytes`);
  const id = (await webCrypto()).randomUUID();
  const claims = {
    aud: name,
    role,
    exp: Math.ceil(Date.now() / 1000 + ttlS),
    jti: id,
    label,
    window: windowId,
    files: files || undefined,
  };
  const body = [{ alg: 'HS256', typ: 'JWT' }, claims]
    .map((part) => base64url(utf8(JSON.stringify(part))))
    .join('.');
  const key = `${body}.${base64url(await sign(linkSecret, body))}`;
  return { id, key, url: url ? `${url.replace(/\/$/, '')}/#key=${key}` : null };
}
