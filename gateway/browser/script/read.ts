// The text of one document.
import { canListen } from './gateway';
import { Redactor } from './redact';
import { knownSecrets } from './secrets';
import type { Area } from './sight';
import { elementOf, idOf } from './tree';
import { Walk } from './walk';

const MAX_FRAMES = 64;
const MAX_HOSTS_AT_ONCE = 500;

export interface Order {
  /** The part of the viewport to read; null for the whole document. */
  clip: Area | null;
  find: string;
  limit: number;

  /** Secrets from other documents of this site. */
  secrets: string[];
}

export interface Reading {
  text: string;
  url: string;
  title: string;
  origin: string;
  truncated: boolean;
  frames: { element: number; clip: Area }[];

  /** The elements that `nodes` should be asked for: those of the frames, and then possible hosts. */
  unknown: number[];

  /** How many viewports of the document lie above and below. */
  above: number;
  below: number;
}

const askedAbout = new WeakSet<Element>();

export function read({ clip, find, limit, secrets }: Order): Reading {
  const redactor = new Redactor([...secrets, ...knownSecrets()]);
  const walk = new Walk(clip, find ? 20 * limit : limit);
  const { text, isCut } = walk.lines.write(redactor, find, limit);
  const frames = walk.frames
    .slice(0, MAX_FRAMES)
    .map(({ element, clip }) => ({ element: idOf(element), clip }));
  const hosts = walk.mayHost
    .filter((element) => !askedAbout.has(element))
    .slice(0, MAX_HOSTS_AT_ONCE);
  const { scrollTop = 0, scrollHeight = 0 } = document.scrollingElement ?? {};
  const screens = (pixels: number): number =>
    pixels < 8 ? 0 : Math.ceil(pixels / Math.max(innerHeight, 1));
  return {
    text,
    url: redactor.url(location.href),
    title: redactor.short(document.title, 300),
    origin,
    truncated: isCut || walk.isCut || walk.frames.length > MAX_FRAMES,
    frames,
    unknown: [...frames.map(({ element }) => element), ...hosts.map(idOf)],
    above: screens(scrollTop),
    below: screens(scrollHeight - scrollTop - innerHeight),
  };
}

/** The elements themselves, whose frames and closed shadow roots the browser then tells of. */
export const nodes = (ids: number[]): (Element | undefined)[] => ids.map(elementOf);

/** Notes that these elements have no closed shadow root that is still to be found. */
export function ruleOutHosts(ids: number[]): void {
  for (const element of nodes(ids)) if (element) askedAbout.add(element);
}

/** Resolves to true once nothing has changed or loaded for a while, or to false at the timeout. */
export function settle(quietMs: number, timeoutMs: number): Promise<boolean> | boolean {
  if (!canListen()) return true;
  return new Promise((resolve) => {
    let quiet = setTimeout(end, quietMs, true);
    const late = setTimeout(end, timeoutMs, false);
    const onChange = (): void => {
      clearTimeout(quiet);
      quiet = setTimeout(end, quietMs, true);
    };
    const changes = new MutationObserver(onChange);
    const loads = new PerformanceObserver(onChange);
    changes.observe(document, { subtree: true, childList: true, characterData: true });
    loads.observe({ type: 'resource' });
    function end(isQuiet: boolean): void {
      changes.disconnect();
      loads.disconnect();
      clearTimeout(quiet);
      clearTimeout(late);
      resolve(isQuiet);
    }
  });
}
