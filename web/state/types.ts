/** The state machine's vocabulary: its state, the events that it takes and the effects it asks for. */
import type { Scale } from '../porthole-view';
import type { Counters, GatewayMessage, PageMessage, StreamState } from './messages';
import type { Status } from './status';

/** What a link's URL says. */
export interface Link {
  /** The gateway's URL. It ends in a slash, and keeps a proxy's path prefix. */
  base: string;
  key: string | null;
  viewOnly: boolean;
  scale: Scale;
}

/** The element's attributes that the machine depends on. */
export interface Settings {
  takeover: 'click' | 'button';
  viewOnly: boolean;
  stats: boolean;
}

export type Phase =
  /** There is no link to connect to. */
  | 'idle'
  /** The channel is opening, and the gateway has yet to send `welcome`. */
  | 'connecting'
  /** The gateway has sent `welcome`. The RFB handshake or the first `state` is still to come. */
  | 'handshaking'
  /** Both sockets work. The picture may still be curtained. */
  | 'live'
  /** The sockets have closed, and the timer runs until the next attempt. */
  | 'reconnecting'
  /** The gateway has closed the sockets with a code after which another attempt cannot help. */
  | 'ended';

export interface State {
  readonly phase: Phase;
  readonly settings: Settings;
  /** The link in use. It is null exactly while the phase is `idle`. */
  readonly link: Link | null;
  /** What the view says while the phase is `idle`. */
  readonly idleStatus: Status;
  /** What the view says from one connection's end until the next is live. */
  readonly closedStatus: Status;
  /** What the link allows, by the latest `welcome`. It outlasts the connection. */
  readonly rights: { mayControl: boolean; mayPaste: boolean };
  /** Whether this connection's RFB handshake is complete. */
  readonly isRfbReady: boolean;
  /** This connection's latest `state` message. */
  readonly stream: StreamState | null;
  /** When the `stats` probe that awaits its answer was sent, or null if none does. */
  readonly probedAt: number | null;
  /** The least time between the next lost connection and the attempt after it. */
  readonly retryMs: number;
  /** Whether this person was driving when the view was last live. A turn outlasts a lost connection. */
  readonly wasDriving: boolean;
  /** Whether a key or button has gone down, which may begin a turn that no `state` has shown yet. */
  readonly hasPressed: boolean;
}

/** What the machine may know of its surroundings, read at the moment of an event. */
export interface Environment {
  /** Milliseconds on a clock that never goes back. */
  now: number;
  /** A random number from 0 up to 1. */
  random: number;
  isOnline: boolean;
  isHidden: boolean;
}

export type MachineEvent =
  // From the element and the person.
  | { type: 'open'; link: Link | 'none' | 'malformed' }
  | { type: 'close' }
  | { type: 'settings'; settings: Settings }
  | { type: 'take-over'; private?: boolean }
  | { type: 'hand-back' }
  | { type: 'decline' }
  | { type: 'input-pressed' }
  // From the sockets.
  | { type: 'message'; message: GatewayMessage }
  | { type: 'rfb-opened' }
  | { type: 'rfb-ready' }
  | { type: 'socket-closed'; code: number }
  | { type: 'socket-forbidden' }
  // From the browser.
  | { type: 'timer' }
  | { type: 'online' }
  | { type: 'visibility' }
  | { type: 'page-hide' };

/** The effects on the sockets, the timer and the resume token. */
export type ConnectionEffect =
  | { type: 'open-channel'; link: Link }
  | { type: 'open-rfb'; ticket: string }
  | { type: 'close-sockets' }
  | { type: 'send'; message: PageMessage }
  /** Sends `done` or `decline`, to take effect after the input that has been sent so far. */
  | { type: 'end-turn'; answer: 'done' | 'decline' }
  /** There is one timer. Setting it replaces whatever it was set for. */
  | { type: 'set-timer'; delayMs: number }
  | { type: 'clear-timer' }
  | { type: 'set-token'; token: string }
  | { type: 'save-token' }
  | { type: 'restore-token' };

/** The effects on what the person sees and types. */
export type ViewEffect =
  | { type: 'render' }
  | { type: 'show-picture' }
  /** Drops the picture, and all else that came from the sandbox or was meant for it. */
  | { type: 'reset-view' }
  | { type: 'show-stats'; counters: Counters; roundTripMs: number }
  | { type: 'close-trays' }
  /** This person's turn has begun or ended. */
  | { type: 'turn-changed' }
  /** Sends the input that the keyboard still holds back. */
  | { type: 'flush-input' }
  /** Does what the element's `handBack()` does. */
  | { type: 'start-hand-back' };

export type Effect = ConnectionEffect | ViewEffect;

/** The outcome of an event: the next state, and the effects to run in order once it is in place. */
export interface Step {
  state: State;
  effects: Effect[];
}
