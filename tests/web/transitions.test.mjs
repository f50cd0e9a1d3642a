// Every event in every phase: the phase that follows, and the effects in their order.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  ASKING,
  Machine,
  YOU,
  closed,
  counters,
  handshake,
  message,
  open,
  settings,
  stream,
  typesOf,
  welcome,
} from './lib.mjs';

const DRIVING = { ...YOU, request: { ...ASKING.request, state: 'active' } };

/** The events that lead to each starting point. Its phase is its first word. */
const STARTS = {
  idle: [],
  connecting: [open()],
  handshaking: [open(), welcome(), counters()],
  'handshaking with a state': [open(), welcome(), counters(), stream(DRIVING)],
  'handshaking with RFB ready': [open(), welcome(), counters(), 'rfb-ready'],
  'handshaking and probing': [open(), welcome()],
  live: [open(), ...handshake(DRIVING)],
  'live and probing': [open(), ...handshake(DRIVING), 'timer'],
  reconnecting: [open(), ...handshake(DRIVING), closed(1006)],
  ended: [open(), ...handshake(DRIVING), closed(4003)],
};

const EVENTS = {
  open: open(),
  'open nothing': open('none'),
  'open a malformed link': open('malformed'),
  close: 'close',
  settings: settings(),
  'take-over': 'take-over',
  'carry-on': 'carry-on',
  'hand-back': 'hand-back',
  decline: 'decline',
  'input-pressed': 'input-pressed',
  welcome: welcome(),
  state: stream(DRIVING),
  stats: counters(),
  'an unknown message': message({ type: 'close' }),
  'rfb-opened': 'rfb-opened',
  'rfb-ready': 'rfb-ready',
  'a temporary close': closed(1006),
  'a final close': closed(4001),
  'socket-forbidden': 'socket-forbidden',
  timer: 'timer',
  online: 'online',
  visibility: 'visibility',
  'page-hide': 'page-hide',
};

// An outcome is "phase: effects", where = is the same phase. An event with no outcome is ignored.
const RETRY = 'reconnecting: clear-timer close-sockets set-timer render';
const CONNECT = 'connecting: set-timer open-channel';
const ALWAYS = {
  close: 'idle: clear-timer close-sockets save-token drop-input reset-view',
  settings: '=: render',
};
const WITH_LINK = { ...ALWAYS, visibility: '=: restore-token', 'page-hide': '=: save-token' };
const WITH_SOCKETS = {
  ...WITH_LINK,
  'a temporary close': RETRY,
  'a final close': 'ended: clear-timer close-sockets drop-input reset-view render',
};
const WELCOMED = {
  ...WITH_SOCKETS,
  state: '=: render',
  stats: '=: set-timer show-stats',
  timer: '=: send set-timer',
  online: '=: send set-timer',
  visibility: '=: send restore-token send set-timer',
};
const PROBING = { timer: RETRY, online: undefined, visibility: '=: send restore-token' };
const HANDSHAKING = { ...WELCOMED, 'rfb-opened': '=:', 'rfb-ready': '=: show-picture render' };
const LIVE = {
  ...WELCOMED,
  'take-over': '=: send',
  'hand-back': '=: flush-input end-turn',
  decline: '=: flush-input end-turn',
  'input-pressed': '=:',
};

const OUTCOMES = {
  idle: {
    ...ALWAYS,
    open: 'connecting: restore-token set-timer open-channel render',
    'open nothing': '=: render',
    'open a malformed link': '=: render',
  },
  connecting: {
    ...WITH_SOCKETS,
    welcome: 'handshaking: set-token set-timer send restore-token send set-timer open-rfb',
    'socket-forbidden': 'idle: clear-timer close-sockets render',
    timer: RETRY,
  },
  handshaking: HANDSHAKING,
  'handshaking with a state': {
    ...HANDSHAKING,
    'rfb-ready': 'live: resume-input turn-changed take-keyboard show-picture render',
  },
  'handshaking with RFB ready': {
    ...HANDSHAKING,
    state: 'live: resume-input turn-changed take-keyboard render',
  },
  'handshaking and probing': { ...HANDSHAKING, ...PROBING },
  live: LIVE,
  'live and probing': { ...LIVE, ...PROBING },
  reconnecting: {
    ...WITH_LINK,
    timer: CONNECT,
    online: CONNECT,
    visibility: 'connecting: restore-token set-timer open-channel',
  },
  ended: WITH_LINK,
};

for (const [start, history] of Object.entries(STARTS)) {
  test(`every event while ${start}`, () => {
    for (const [name, event] of Object.entries(EVENTS)) {
      const machine = new Machine(...history);
      const before = machine.state;
      assert.equal(before.phase, start.split(' ')[0]);
      const effects = typesOf(machine.send(event));
      const outcome = [`${machine.state.phase}:`, ...effects].join(' ');
      const expected = OUTCOMES[start][name];
      assert.equal(outcome, (expected ?? '=:').replace('=', before.phase), name);
      if (!expected) assert.equal(machine.state, before, `${name} is ignored`);
    }
  });
}
