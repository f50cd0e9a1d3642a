/**
 * The view's state machine: the life of the connection, and this person's part in the turn. It is
 * pure. `transition` takes an event, and returns the next state with the effects for others to run.
 *
 *   idle ──open──► connecting ──welcome──► handshaking ──rfb-ready and state──► live
 *                      ▲
 *                      └──timer, online or visible── reconnecting
 *
 * A closed socket or an unanswered probe leads from `connecting`, `handshaking` and `live` to
 * `reconnecting`, or to `ended` if the close code is final. `close` leads from anywhere to `idle`.
 */
import type { GatewayMessage, Welcome } from './messages';
import {
  canControl,
  controlOf,
  holdsTurn,
  inputRefusal,
  isDriving,
  mayCarryOn,
  takeoverRefusal,
} from './selectors';
import { CONNECTING, NOT_A_LINK, NOT_SECURE, closedStatus, isFinal } from './status';
import type { Effect, Environment, Link, MachineEvent, Phase, State, Step } from './types';

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 4000;
/** A browser can take minutes to notice that the network has gone, so the view probes the gateway. */
const PROBE_INTERVAL_MS = 5000;
/** The probe's answer also feeds the stats overlay, which is refreshed this often. */
const STATS_INTERVAL_MS = 1000;
/** How long the gateway has to answer the key or a probe before the connection counts as lost. */
const ANSWER_TIMEOUT_MS = 8000;
/** WebSocket's close code for a connection that ended without a close frame. */
const NO_CLOSE_FRAME = 1006;

/** The part of the state that ends with the sockets. */
const DISCONNECTED = { isRfbReady: false, stream: null, probedAt: null, hasPressed: false };

export const INITIAL_STATE: State = {
  ...DISCONNECTED,
  phase: 'idle',
  settings: { takeover: 'click', viewOnly: false, stats: false },
  link: null,
  idleStatus: CONNECTING,
  closedStatus: CONNECTING,
  rights: { mayControl: false, mayPaste: true },
  filesToken: null,
  retryMs: FIRST_RETRY_MS,
  lastTurn: null,
  isReturning: true,
};

const WELCOMED: Phase[] = ['handshaking', 'live'];
const WITH_SOCKETS: Phase[] = ['connecting', ...WELCOMED];
const WITH_LINK: Phase[] = [...WITH_SOCKETS, 'reconnecting', 'ended'];
const ANY: Phase[] = ['idle', ...WITH_LINK];

/** The phases in which each event counts. In any other it is ignored. */
const ACCEPTED_IN: Record<MachineEvent['type'], Phase[]> = {
  open: ['idle'],
  close: ANY,
  settings: ANY,
  'take-over': ['live'],
  'carry-on': ['live'],
  'hand-back': ['live'],
  decline: ['live'],
  'input-pressed': ['live'],
  message: WITH_SOCKETS,
  'rfb-opened': ['handshaking'],
  'rfb-ready': ['handshaking'],
  'socket-closed': WITH_SOCKETS,
  'socket-forbidden': ['connecting'],
  timer: [...WITH_SOCKETS, 'reconnecting'],
  online: WITH_LINK,
  visibility: WITH_LINK,
  'page-hide': WITH_LINK,
};

const step = (state: State, ...effects: Effect[]): Step => ({ state, effects });

/** Continues from a step's state, and keeps the effects of both steps in order. */
function chain(first: Step, next: (state: State) => Step): Step {
  const second = next(first.state);
  return step(second.state, ...first.effects, ...second.effects);
}

export function transition(state: State, event: MachineEvent, env: Environment): Step {
  if (!ACCEPTED_IN[event.type].includes(state.phase)) return step(state);
  switch (event.type) {
    case 'open':
      return chain(open(state, event.link, !!event.wasInTurn), followTurn);
    case 'close':
      return close(state);
    case 'settings':
      return applySettings({ ...state, settings: event.settings }, env);
    case 'take-over':
      if (takeoverRefusal(state)) return step(state);
      return step(state, { type: 'send', message: { type: 'take_over', private: event.private } });
    case 'carry-on':
      return carryOn(state);
    case 'hand-back':
      return isDriving(state) ? endTurn(state, 'done') : step(state);
    case 'decline':
      if (takeoverRefusal(state) || !controlOf(state)?.request) return step(state);
      return endTurn(state, 'decline');
    case 'input-pressed':
      return step({ ...state, hasPressed: true });
    case 'message':
      return receive(state, event.message, env);
    case 'rfb-opened':
      return step({ ...state, retryMs: FIRST_RETRY_MS });
    case 'rfb-ready':
      return chain(liveIfReady({ ...state, isRfbReady: true }), (next) =>
        followTurn(next, { type: 'show-picture' }),
      );
    case 'socket-closed':
      return loseConnection(state, event.code, env);
    case 'socket-forbidden':
      return chain(closeSockets({ ...withoutLink(state), idleStatus: NOT_SECURE }), followTurn);
    case 'timer':
      if (state.phase === 'connecting' || state.probedAt !== null)
        return loseConnection(state, NO_CLOSE_FRAME, env);
      return retryOrProbe(state, env);
    case 'online':
      return retryOrProbe(state, env);
    case 'visibility':
      return followVisibility(state, env);
    case 'page-hide':
      return step(state, saveToken(state));
  }
}

function open(state: State, link: Link | 'none' | 'malformed', wasInTurn: boolean): Step {
  if (link === 'none') return step({ ...state, idleStatus: CONNECTING });
  if (link === 'malformed') return step({ ...state, idleStatus: NOT_A_LINK });
  const lastTurn = wasInTurn ? ({ turn: 'held', request: null } as const) : null;
  return chain(step({ ...state, link, lastTurn }, { type: 'restore-token' }), connect);
}

function saveToken(state: State): Effect {
  return { type: 'save-token', isInTurn: holdsTurn(state) };
}

/** Leaves the link. It does not ask for a render, since an `open` always follows. */
function close(state: State): Step {
  return chain(closeSockets(withoutLink(state)), (idle) =>
    step(idle, saveToken(state), { type: 'drop-input' }, { type: 'reset-view' }),
  );
}

function withoutLink({ settings }: State): State {
  return { ...INITIAL_STATE, settings };
}

function connect(state: State): Step {
  if (!state.link) return step(state);
  return step(
    { ...state, phase: 'connecting' },
    { type: 'set-timer', delayMs: ANSWER_TIMEOUT_MS },
    { type: 'open-channel', link: state.link },
  );
}

function closeSockets(state: State): Step {
  return step({ ...state, ...DISCONNECTED }, { type: 'clear-timer' }, { type: 'close-sockets' });
}

function loseConnection(state: State, code: number, env: Environment): Step {
  const status = closedStatus(code, env.isOnline, Boolean(state.link?.key));
  const closed = closeSockets({ ...state, closedStatus: status });
  return chain(closed, (next) => (isFinal(code) ? end(next) : scheduleRetry(next, env)));
}

function end(state: State): Step {
  return followTurn(
    { ...state, phase: 'ended', lastTurn: null },
    { type: 'drop-input' },
    { type: 'reset-view' },
  );
}

/** Backs off, with jitter so that viewers who were dropped together do not all return together. */
function scheduleRetry(state: State, env: Environment): Step {
  return followTurn(
    { ...state, phase: 'reconnecting', retryMs: Math.min(2 * state.retryMs, MAX_RETRY_MS) },
    { type: 'set-timer', delayMs: state.retryMs * (1 + env.random / 2) },
  );
}

function receive(state: State, message: GatewayMessage, env: Environment): Step {
  if (state.phase === 'connecting')
    return message.type === 'welcome' ? acceptWelcome(state, message, env) : step(state);
  switch (message.type) {
    case 'state':
      return chain(
        chain(carryOnIfLeft({ ...state, stream: message }, env), liveIfReady),
        followTurn,
      );
    case 'stats':
      return step({ ...state, probedAt: null }, probeTimer(state), {
        type: 'show-stats',
        counters: message,
        roundTripMs: env.now - (state.probedAt ?? 0),
      });
    default:
      return step(state);
  }
}

function acceptWelcome(state: State, welcome: Welcome, env: Environment): Step {
  const rights = { mayControl: welcome.role === 'control', mayPaste: welcome.may_paste };
  const welcomed = step(
    { ...state, phase: 'handshaking', rights, filesToken: welcome.files_token ?? null },
    { type: 'set-token', token: welcome.resume },
    probeTimer(state),
  );
  return chain(
    chain(welcomed, (next) => followVisibility(next, env)),
    (next) => step(next, { type: 'open-rfb', welcome }),
  );
}

function liveIfReady(state: State): Step {
  if (state.phase === 'live' || !state.isRfbReady || !state.stream) return step(state);
  const live: State = { ...state, phase: 'live' };
  return step(live, { type: 'resume-input', isSameTurn: holdsTurn(state) && isDriving(live) });
}

function carryOn(state: State): Step {
  if (!mayCarryOn(state)) return step(state);
  return step({ ...state, isReturning: true }, { type: 'send', message: { type: 'carry_on' } });
}

/** A page that is opened in mid-turn picks the turn up by itself, if the page that had it has gone. */
function carryOnIfLeft(state: State, env: Environment): Step {
  const isLeft = state.isReturning && state.stream?.control?.away && !env.isHidden;
  return isLeft ? carryOn(state) : step(state);
}

function probeTimer({ settings }: State): Effect {
  return { type: 'set-timer', delayMs: settings.stats ? STATS_INTERVAL_MS : PROBE_INTERVAL_MS };
}

/** Asks the gateway for a sign of life, if it has sent `welcome` and no probe awaits an answer. */
function probe(state: State, env: Environment): Step {
  if (!WELCOMED.includes(state.phase) || state.probedAt !== null) return step(state);
  return step(
    { ...state, probedAt: env.now },
    { type: 'send', message: { type: 'stats' } },
    { type: 'set-timer', delayMs: ANSWER_TIMEOUT_MS },
  );
}

function retryOrProbe(state: State, env: Environment): Step {
  return state.phase === 'reconnecting' ? connect(state) : probe(state, env);
}

/** Tells the gateway whether the view can be seen. A tab that shows again checks its connection. */
function followVisibility(state: State, env: Environment): Step {
  const report: Effect[] = WELCOMED.includes(state.phase)
    ? [{ type: 'send', message: { type: 'visibility', hidden: env.isHidden || env.isOffScreen } }]
    : [];
  // A phone may discard a hidden tab with no further event, so the token is saved now.
  if (env.isHidden) return step(state, ...report, saveToken(state));
  const shown = chain(step(state, ...report, { type: 'restore-token' }), (next) =>
    carryOnIfLeft(next, env),
  );
  return chain(shown, (next) => retryOrProbe(next, env));
}

/** Acts on new settings. The stats overlay is filled at once, and `viewOnly` ends a turn. */
function applySettings(state: State, env: Environment): Step {
  const probed = state.settings.stats ? probe(state, env) : step(state);
  if (isDriving(state) && !canControl(state)) probed.effects.push({ type: 'start-hand-back' });
  return chain(probed, followTurn);
}

function endTurn(state: State, answer: 'done' | 'decline'): Step {
  return step(state, { type: 'flush-input' }, { type: 'end-turn', answer });
}

/**
 * Ends every step that the person could notice: compares the turn with the last one that was seen,
 * and asks for a render. The given effects run just before that render. While the view is not live,
 * the trays are left as they are, since the turn may go on after a reconnect.
 */
function followTurn(state: State, ...beforeRender: Effect[]): Step {
  if (state.phase !== 'live') return step(state, ...beforeRender, { type: 'render' });
  const driving = isDriving(state);
  const hasEnded = !!state.lastTurn && !driving;
  const effects: Effect[] = [];
  if (driving !== !!state.lastTurn) effects.push({ type: 'turn-changed' });
  if (hasEnded) effects.push({ type: 'drop-input' });
  if (hasEnded && holdsTurn(state)) effects.push({ type: 'leave-keyboard' });
  if (hasEnded || inputRefusal(state)) effects.push({ type: 'close-trays' });
  if (driving && state.isReturning) effects.push({ type: 'take-keyboard' });
  const next: State = {
    ...state,
    lastTurn: driving ? controlOf(state) : null,
    isReturning: state.isReturning && mayCarryOn(state),
    hasPressed: state.hasPressed && !state.lastTurn && controlOf(state)?.driver === 'agent',
  };
  return step(next, ...effects, ...beforeRender, { type: 'render' });
}
