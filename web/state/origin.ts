/** What the view makes of the gateway's word on the site that a person types into. */
import type { Origin, OriginWarning } from '../porthole-view';
import type { Origins } from './messages';

/**
 * How long an origin may be unknown before that is a warning. The gateway asks the browser every
 * 150 ms, and loses track for a round or two whenever a page, a frame or a window is replaced.
 */
export const UNKNOWN_GRACE_MS = 700;

const isPunycode = (origin: string): boolean => /[/.]xn--/i.test(origin);

/** The warnings that the origins deserve, the gravest first. */
function warningsOf({ page, field, first }: Origins, isPatient: boolean): OriginWarning[] {
  const known = [page, field].filter((origin) => origin !== null);
  const checks: [OriginWarning, boolean][] = [
    ['unknown', known.length < 2 && !isPatient],
    ['changed', !!page && !!first && page !== first],
    ['other_frame', !!page && !!field && field !== page],
    ['not_https', known.some((origin) => !origin.startsWith('https://'))],
    ['punycode', known.some(isPunycode)],
  ];
  return checks.filter(([, applies]) => applies).map(([warning]) => warning);
}

export const isComplete = ({ page, field }: Origins): boolean => !!page && !!field;

/**
 * The origins to show, with their warnings. `held` is given during the grace, and is what was shown
 * before: it fills the gaps, unless it is of another page.
 */
export function judgeOrigins(told: Origins, held?: Origins): Origin {
  const page = told.page ?? held?.page ?? null;
  const field = told.field ?? (held?.page === page ? held.field : null);
  const origins = { page, field, first: told.first };
  return { ...origins, warnings: warningsOf(origins, !!held) };
}

/** A few words for each warning, which fit any view, and then a sentence for each. */
export function describeWarnings({ page, first, warnings }: Origin): [string, string] {
  const words: Record<OriginWarning, [string, string]> = {
    offline: ['Not connected', 'The site may have changed.'],
    unknown: [page ? 'Field not known' : 'Site not known', 'Your keys may go anywhere.'],
    changed: ['Site changed', `It was ${first ?? ''}.`],
    other_frame: ['Field of another site', 'That site gets what you type.'],
    not_https: ['Not HTTPS', 'Others may read or alter the page.'],
    punycode: ['Punycode', 'A name with xn-- can imitate another.'],
  };
  return [
    warnings.map((warning) => words[warning][0].replaceAll(' ', '\u00a0')).join(' · '),
    warnings.map((warning) => words[warning][1]).join(' '),
  ];
}
