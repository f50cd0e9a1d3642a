// The life of the connection: what the view says, what it sends, and when.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  LINK,
  Machine,
  OTHER,
  closed,
  counters,
  handshake,
  live,
  open,
  settings,
  stream,
  typesOf,
  view,
  welcome,
} from './lib.mjs';

const says = ({ state }) => Object.values(view.statusOf(state)).filter(Boolean).join(' | ');
const delayOf = (effects) => effects.findLast(({ type }) => type === 'set-timer').delayMs;
const sent = (effects) => effects.filter(({ type }) => type === 'send').map((each) => each.message);

test('a link that cannot be used says why', () => {
  assert.equal(
    says(new Machine(open('malformed'), 'close', open('none'))),
    'connecting | Connecting… | The picture comes in a moment.',
  );
  assert.match(says(new Machine(open('malformed'))), /^invalid \| This is not a link/);
  const forbidden = new Machine(open(), 'socket-forbidden');
  assert.match(says(forbidden), /^invalid \| This link is not secure/);
  assert.equal(forbidden.state.link, null);
});

test('the welcome gives the token, the ticket and the rights', () => {
  const machine = new Machine();
  assert.deepEqual(machine.send(open())[2], { type: 'open-channel', link: LINK });
  const { message } = welcome({ role: 'view', may_paste: false });
  const effects = machine.send({ type: 'message', message });
  assert.deepEqual(effects[0], { type: 'set-token', token: 'TOKEN' });
  assert.deepEqual(effects.at(-1), { type: 'open-rfb', welcome: message });
  assert.deepEqual(sent(effects), [{ type: 'visibility', hidden: false }, { type: 'stats' }]);
  assert.deepEqual(machine.state.rights, { mayControl: false, mayPaste: false });
});

test('the view is live only with both the picture and a state, in either order', () => {
  for (const [first, second] of [
    [stream(), 'rfb-ready'],
    ['rfb-ready', stream()],
  ]) {
    const machine = new Machine(open(), welcome(), first);
    assert.equal(says(machine), 'connecting | Connecting… | The picture comes in a moment.');
    assert.equal(view.controlOf(machine.state), null);
    machine.send(second);
    assert.equal(says(machine), 'live | Live');
  }
});

test('a curtain or a minimised window is explained', () => {
  const machine = live();
  for (const [event, expected] of [
    [stream(OTHER, { curtain: true, minimised: true }), /^private \| A private turn/],
    [stream(null, { curtain: true }), /^waiting .* a window that is not being shown/],
    [stream(OTHER, { minimised: true }), /^minimised /],
    [stream(), /^live /],
  ]) {
    machine.send(event);
    assert.match(says(machine), expected);
  }
});

test('each close code has its words, and only some are final', () => {
  for (const [code, phase, expected] of [
    [1001, 'reconnecting', /^reconnecting .* The sandbox has stopped/],
    [1006, 'reconnecting', /^reconnecting .* cannot be reached/],
    [1013, 'reconnecting', /^waiting .* not started yet/],
    [4001, 'ended', /^revoked /],
    [4002, 'ended', /^expired /],
    [4003, 'ended', /^ended \| The stream has ended \| Try again/],
    [4004, 'ended', /^ended .* window was closed/],
    [4005, 'reconnecting', /^waiting .* display has gone/],
    [4006, 'reconnecting', /^reconnecting .* too slow/],
    [4007, 'ended', /^ended .* removed/],
    [4008, 'ended', /^invalid .* no longer valid/],
    [4009, 'ended', /^ended .* somewhere else/],
    [4999, 'reconnecting', /^reconnecting .* cannot be reached/],
  ]) {
    const machine = live();
    machine.send(closed(code));
    assert.equal(machine.state.phase, phase, String(code));
    assert.match(says(machine), expected);
  }
});

test('the cause of a lost connection stays up until the view is live again', () => {
  const machine = live();
  machine.env.isOnline = false;
  machine.send(closed(1006));
  machine.env.isOnline = true;
  for (const event of ['online', ...handshake()]) {
    assert.match(says(machine), /^reconnecting \| Reconnecting… \| You are offline\./);
    machine.send(event);
  }
  assert.equal(says(machine), 'live | Live');
});

test('retries back off from 0.25 to 6 s, and start over once an RFB socket opens', () => {
  const machine = new Machine(open());
  const fail = () => {
    const delayMs = delayOf(machine.send(closed(1006)));
    machine.send('timer');
    return delayMs;
  };
  assert.deepEqual(Array.from({ length: 6 }, fail), [250, 500, 1000, 2000, 4000, 4000]);
  machine.env.random = 1;
  machine.send(welcome());
  assert.equal(fail(), 6000);
  machine.send(welcome(), 'rfb-opened');
  assert.equal(fail(), 375);
});

test('the gateway has 8 s to answer the key or a probe, and is probed every 5 s', () => {
  assert.equal(delayOf(new Machine().send(open())), 8000);
  const machine = live();
  machine.env.now = 5000;
  assert.equal(delayOf(machine.send('timer')), 8000);
  machine.env.now = 5040;
  const effects = machine.send(counters());
  assert.equal(delayOf(effects), 5000);
  assert.equal(effects.at(-1).roundTripMs, 40);
  assert.equal(effects.at(-1).counters.frames, 3);
});

test('the stats overlay probes at once, and then every second', () => {
  const machine = live();
  assert.deepEqual(sent(machine.send(settings({ stats: true }))), [{ type: 'stats' }]);
  assert.deepEqual(sent(machine.send(settings({ stats: true }))), []);
  assert.equal(delayOf(machine.send(counters())), 1000);
  assert.equal(delayOf(machine.send(settings(), 'timer', counters())), 5000);
});

test('a hidden tab says so and saves its token, and does not hurry to reconnect', () => {
  const machine = new Machine(open());
  machine.env.isHidden = true;
  for (const event of [welcome(), 'visibility']) {
    const effects = machine.send(event);
    assert.deepEqual(sent(effects), [{ type: 'visibility', hidden: true }]);
    assert.ok(typesOf(effects).includes('save-token'));
  }
  assert.deepEqual(typesOf(machine.send(closed(1006), 'visibility')), ['save-token']);
});

test('a new link keeps the settings, and nothing of the old link', () => {
  const wanted = settings({ takeover: 'button' });
  const machine = live(OTHER);
  machine.send(wanted, closed(1013), 'close', open());
  assert.deepEqual(machine.state, new Machine(wanted, open()).state);
});
