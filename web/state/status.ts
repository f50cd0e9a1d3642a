/** Each state of the view, in plain words. */
import type { Control, ViewState } from '../porthole-view';
import type { StreamState } from './messages';

export interface Status {
  state: ViewState;
  message: string;
  detail: string;
}

const status = (state: ViewState, message: string, detail = ''): Status => ({
  state,
  message,
  detail,
});

const ASK_AGAIN = 'Ask whoever shared it for a new one.';

export const CONNECTING = status('connecting', 'Connecting…');
export const NOT_A_LINK = status(
  'invalid',
  'This is not a link',
  'src must be an http or https URL.',
);
export const NOT_SECURE = status(
  'invalid',
  'This link is not secure',
  'A page on https can only show a link on https.',
);

/** The close codes after which another attempt cannot help, and what the view says of each. */
const FINAL: Record<number, Status> = {
  4001: status('revoked', 'This link has been revoked', ASK_AGAIN),
  4002: status('expired', 'This link has expired', ASK_AGAIN),
  4003: status('ended', 'The stream has ended'),
  4004: status('ended', 'The stream has ended', 'Its window was closed.'),
  4007: status('ended', 'You have been removed from this stream'),
  4008: status('invalid', 'This link is wrong, or no longer valid', ASK_AGAIN),
  4009: status('ended', 'This view is now open somewhere else'),
};

/** The close codes that have words of their own, and after which the view tries again. */
const TEMPORARY: Record<number, Status> = {
  1001: status('reconnecting', 'Reconnecting…', 'The gateway has stopped.'),
  1013: status('waiting', 'Waiting for the stream', 'It has not started yet, or it is full.'),
  4005: status('waiting', 'Waiting for the stream', 'The display has gone away.'),
  4006: status('reconnecting', 'Reconnecting…', 'The connection was too slow.'),
};

export const isFinal = (code: number): boolean => code in FINAL;

/** What the view says after a socket has closed with this code. */
export function closedStatus(code: number, isOnline: boolean): Status {
  const offline = isOnline ? 'The gateway cannot be reached.' : 'You are offline.';
  return FINAL[code] ?? TEMPORARY[code] ?? status('reconnecting', 'Reconnecting…', offline);
}

/** What the view says while it is connected. */
export function openStatus({ curtain, control, minimised }: StreamState): Status {
  if (curtain && control) {
    return status('private', 'A private turn is under way', 'The picture returns when it ends.');
  }
  if (curtain) {
    return status(
      'waiting',
      'Waiting for the stream',
      'This link is for a window that is not being shown now.',
    );
  }
  return minimised
    ? status(
        'minimised',
        'The window is minimised',
        'The picture stands still until it is restored.',
      )
    : status('live', 'Live');
}

export function describeDriver({ driver, label, away }: Control): string {
  if (driver === 'agent') return 'The agent is driving';
  if (driver === 'you') return 'You are driving';
  return `${label ?? 'Someone else'} ${away ? 'has stepped away' : 'is driving'}`;
}
