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
const RETRYING = 'Keep this page open, and it reconnects by itself.';
const WAITING = 'Keep this page open, and the picture comes by itself.';

export const CONNECTING = status('connecting', 'Connecting…', 'The picture comes in a moment.');
export const NOT_A_LINK = status(
  'invalid',
  'This is not a link',
  'Ask whoever shared it for one that starts with http or https.',
);
export const NOT_SECURE = status(
  'invalid',
  'This link is not secure',
  'This page can only show a link that starts with https, so ask whoever shared it for one.',
);

const INVALID = status('invalid', 'This link is wrong, or no longer valid', ASK_AGAIN);
const NO_KEY = 'It has no key. Open the whole link, with the part that begins with #key=.';

/** The close codes after which another attempt cannot help, and what the view says of each. */
const FINAL: Record<number, Status> = {
  4001: status('revoked', 'This link has been revoked', ASK_AGAIN),
  4002: status('expired', 'This link has expired', ASK_AGAIN),
  4003: status('ended', 'The stream has ended', 'Try again once it has been started again.'),
  4004: status(
    'ended',
    'The stream has ended',
    'Its window was closed. Try again once another is shown.',
  ),
  4007: status(
    'ended',
    'You have been removed from this stream',
    'Try again, or ask whoever shared it.',
  ),
  4008: INVALID,
  4009: status(
    'ended',
    'This view is now open somewhere else',
    'Try again to use it here instead.',
  ),
};

const reconnecting = (cause: string): Status =>
  status('reconnecting', 'Reconnecting…', `${cause} ${RETRYING}`);
const waiting = (cause: string): Status =>
  status('waiting', 'Waiting for the stream', `${cause} ${WAITING}`);

/** The close codes that have words of their own, and after which the view tries again. */
const TEMPORARY: Record<number, Status> = {
  1001: reconnecting('The sandbox has stopped.'),
  1013: waiting('It has not started yet, or it is full.'),
  4005: waiting('The display has gone away.'),
  4006: reconnecting('The connection was too slow.'),
};

export const isFinal = (code: number): boolean => code in FINAL;

/** What the view says after a socket has closed with this code. */
export function closedStatus(code: number, isOnline: boolean, hasKey: boolean): Status {
  if (code === 4008 && !hasKey) return { ...INVALID, detail: NO_KEY };
  const cause = isOnline ? 'The sandbox cannot be reached.' : 'You are offline.';
  return FINAL[code] ?? TEMPORARY[code] ?? reconnecting(cause);
}

/** The same, to a person whose turn is being kept. */
export function whileInputWaits(closed: Status): Status {
  const kept = 'Your turn is kept, and what you type is sent when the connection is back.';
  return { ...closed, detail: closed.detail.replace(RETRYING, kept) };
}

/** What the view says while it is connected. */
export function openStatus(
  { curtain, control, minimised }: StreamState,
  isOwnTurn: boolean,
): Status {
  if (isOwnTurn) {
    return status(
      curtain ? 'private' : 'live',
      'Your turn is open in another tab',
      'Go back to that tab, or continue here.',
    );
  }
  if (curtain && control) {
    return status(
      'private',
      'A private turn is under way',
      control.away
        ? 'Whoever has it is away. If that is you, open this link in the browser where you began.'
        : 'Keep this page open, and the picture returns when it ends.',
    );
  }
  if (curtain) return waiting('This link is for a window that is not being shown now.');
  return minimised
    ? status(
        'minimised',
        'The window is minimised',
        'Keep this page open, and the picture moves again when the window is restored.',
      )
    : status('live', 'Live');
}

export function describeDriver({ driver, label, away }: Control): string {
  if (driver === 'agent') return 'The agent is driving';
  if (driver === 'you') return 'You are driving';
  return `${label ?? 'Someone else'} ${away ? 'has stepped away' : 'is driving'}`;
}
