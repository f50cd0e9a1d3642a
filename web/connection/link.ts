/** Reads links: Porthole's own, and those in the style of noVNC and E2B Desktop. */
import type { Link } from '../state/types';

export const KEY_NAMES = ['key', 'password', 'token'];

/** Reads a link's parameter from the fragment, which no server sees, or else from the query. */
export function parameter(url: URL, name: string): string | null {
  return new URLSearchParams(url.hash.slice(1)).get(name) ?? url.searchParams.get(name);
}

export function findKey(url: URL): string | null {
  return KEY_NAMES.map((name) => parameter(url, name)).find(Boolean) ?? null;
}

/** Parses a link. Returns null if the text is not an http or https URL. */
export function parseLink(text: string): Link | null {
  if (!URL.canParse(text, document.baseURI)) return null;
  const url = new URL(text, document.baseURI);
  if (!['http:', 'https:'].includes(url.protocol)) return null;
  const resize = parameter(url, 'resize');
  return {
    base: new URL(url.origin + url.pathname.replace(/(\/[^/]*\.html|\/)?$/, '/')).href,
    key: findKey(url),
    viewOnly: ['true', '1'].includes(parameter(url, 'view_only') ?? ''),
    scale: resize === 'off' ? 'actual' : resize === 'remote' ? 'remote' : 'fit',
  };
}
