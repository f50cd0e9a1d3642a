/** The state machine's vocabulary: its state, the events that it takes and the effects it asks for. */
import type { Control, Scale } from '../porthole-view';
import type { Counters, GatewayMessage, PageMessage, StreamState, Welcome } from './messages';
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
  /** What opens the routes for files, if the link allows them. It too outlasts the connection. */
  readonly filesToken: string | null;
  /** Whether this connection's RFB handshake is complete. */
  readonly isRfbReady: boolean;
  /** This connection's latest `state` message. */
  readonly stream: StreamState | null;
  /** When the `stats` probe that awaits its answer was sent, or null if none does. */
  readonly probedAt: number | null;
  /** The least time between the next lost connection and the attempt after it. */
  readonly retryMs: number;
  /** This person's turn as it was when the view was last live, or null. It may outlast a connection. */
  readonly lastTurn: Pick<Control, 'turn' | 'request'> | null;
  /** Whether a turn that this person turns out to have is one that they are coming back to. */
  readonly isReturning: boolean;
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
  /** The tab is hidden. */
  isHidden: boolean;
  /** The view is out of sight within its page. */
  isOffScreen: boolean;
}

export type MachineEvent =
  // From the element and the person.
  /** `wasInTurn` if the view held a turn when it last left this link, as before a reload. */
  | { type: 'open'; link: Link | 'none' | 'malformed'; wasInTurn?: boolean }
  | { type: 'close' }
  | { type: 'settings'; settings: Settings }
  | { type: 'take-over'; private?: boolean }
  | { type: 'carry-on' }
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
  | { type: 'open-rfb'; welcome: Welcome }
  | { type: 'close-sockets' }
  | { type: 'send'; message: PageMessage }
  /** Sends `done` or `decline`, to take effect after the input that has been sent so far. */
  | { type: 'end-turn'; answer: 'done' | 'decline' }
  /** Sends the input that a lost connection has left over, or drops it if its turn has ended. */
  | { type: 'resume-input'; isSameTurn: boolean }
  /** Lets go of every key and button, and forgets the input that was kept to be sent again. */
  | { type: 'drop-input' }
  /** There is one timer. Setting it replaces whatever it was set for. */
  | { type: 'set-timer'; delayMs: number }
  | { type: 'clear-timer' }
  | { type: 'set-token'; token: string }
  | { type: 'save-token'; isInTurn: boolean }
  | { type: 'restore-token' };

/** The effects on what the person sees and types. */
export type ViewEffect =
  | { type: 'render' }
  /** Shows this connection's blank canvas, unless the last one's picture is still there. */
  | { type: 'show-picture' }
  /** Drops the picture, and all else that came from the sandbox or was meant for it. */
  | { type: 'reset-view' }
  | { type: 'show-stats'; counters: Counters; roundTripMs: number }
  | { type: 'close-trays' }
  /** This person's turn has begun or ended. */
  | { type: 'turn-changed' }
  /** This person has come back to their turn, and will go on typing. */
  | { type: 'take-keyboard' }
  /** This person's held turn has ended, so what they go on typing must not begin another. */
  | { type: 'leave-keyboard' }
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
