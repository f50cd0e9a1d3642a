/** Reads links: Porthole's own, and those in the style of noVNC and E2B Desktop. */
import type { Link } from '../state/types';

const KEY_NAMES = ['key', 'password', 'token'];

/** Reads a link's parameter from the fragment, which no server sees, or else from the query. */
export function parameter(url: URL, name: string): string | null {
  return new URLSearchParams(url.hash.slice(1)).get(name) ?? url.searchParams.get(name);
}

/** The query within noVNC's `path`, which is where links for websockify keep their token. */
function socketQuery(url: URL): URLSearchParams {
  return new URLSearchParams(/\?(.*)/s.exec(parameter(url, 'path') ?? '')?.[1]);
}

export function findKey(url: URL): string | null {
  const candidates = [
    ...KEY_NAMES.map((name) => parameter(url, name)),
    ...KEY_NAMES.map((name) => socketQuery(url).get(name)),
  ];
  // No key has a space, so one stands for a + that was not escaped.
  return candidates.find(Boolean)?.replaceAll(' ', '+') ?? null;
}

/** The link without the parameters that may hold a key. */
export function withoutKey(link: URL): URL {
  const url = new URL(link);
  const fragment = new URLSearchParams(url.hash.slice(1));
  for (const name of [...KEY_NAMES, 'path']) {
    fragment.delete(name);
    url.searchParams.delete(name);
  }
  url.hash = fragment.toString();
  return url;
}

/** Reads a switch as noVNC does: any value turns it on, except these. */
const isOn = (value: string | null): boolean => !/^(0|no|false|)$/i.test(value ?? '');

/** Parses a link. Returns null if the text is not an http or https URL. */
export function parseLink(text: string): Link | null {
  if (!URL.canParse(text, document.baseURI)) return null;
  const url = new URL(text, document.baseURI);
  if (!['http:', 'https:'].includes(url.protocol)) return null;
  const resize = parameter(url, 'resize');
  return {
    base: new URL(url.origin + url.pathname.replace(/(\/[^/]*\.html|\/)?$/, '/')).href,
    key: findKey(url),
    viewOnly: isOn(parameter(url, 'view_only')),
    scale:
      resize === 'off' ? 'actual' : resize === 'remote' || resize === 'true' ? 'remote' : 'fit',
  };
}
