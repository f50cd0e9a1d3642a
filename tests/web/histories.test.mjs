// Seeded random histories, in any order at all, against a model of the sockets and the timer.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  AGENT,
  ASKING,
  FINAL_CODES,
  LINK,
  Machine,
  OTHER,
  TEMPORARY_CODES,
  YOU,
  closed,
  counters,
  handshake,
  open,
  settings,
  stream,
  typesOf,
  view,
  welcome,
} from './lib.mjs';

const SEEDS = 200;
const STEPS = 400;

/** A linear congruential generator of numbers from 0 up to 1. */
function seededRandom(seed) {
  let value = Math.imul(seed, 0x9e3779b1);
  return () => (value = (Math.imul(value, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

function randomEvent(random) {
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  const rarely = () => random() < 0.2;
  if (random() < 0.04) return pick('close', 'socket-forbidden', closed(pick(...FINAL_CODES)));
  return pick(
    open(pick(LINK, LINK, LINK, { ...LINK, viewOnly: true }, 'none', 'malformed')),
    settings({ takeover: pick('click', 'button'), viewOnly: rarely(), stats: rarely() }),
    welcome({ role: rarely() ? 'view' : 'control' }),
    stream(pick(AGENT, ASKING, YOU, YOU, OTHER, null), {
      curtain: rarely(),
      minimised: rarely(),
      own_turn: rarely(),
    }),
    counters(),
    rarely() ? closed(pick(...TEMPORARY_CODES)) : 'rfb-opened',
    'rfb-ready',
    pick('take-over', 'carry-on', 'hand-back', 'decline', 'input-pressed'),
    pick('timer', 'online', 'visibility', 'page-hide'),
  );
}

/** Applies an effect to the model, and fails if a browser could not run it. */
function runEffect(model, effect, state) {
  switch (effect.type) {
    case 'open-channel':
      assert.equal(model.sockets++, 0, 'the old sockets are closed first');
      break;
    case 'open-rfb':
      assert.equal(model.sockets++, 1, 'a channel has one RFB socket');
      break;
    case 'close-sockets':
      model.sockets = 0;
      break;
    case 'send':
      assert.ok(['handshaking', 'live'].includes(state.phase), 'nothing is sent before welcome');
      if (effect.message.type === 'take_over') assert.ok(view.canControl(state));
      break;
    case 'end-turn':
      assert.ok(effect.answer === 'done' ? view.isDriving(state) : view.canControl(state));
      break;
    case 'set-timer':
      assert.ok(effect.delayMs >= 250 && effect.delayMs <= 8000);
      model.hasTimer = true;
      break;
    case 'clear-timer':
      model.hasTimer = false;
      break;
    case 'show-picture':
    case 'reset-view':
      model.hasPicture = effect.type === 'show-picture';
  }
}

function checkInvariants(model, state) {
  const { phase } = state;
  const isAtRest = phase === 'idle' || phase === 'ended';
  assert.equal(model.sockets, { connecting: 1, handshaking: 2, live: 2 }[phase] ?? 0);
  assert.equal(model.hasTimer, !isAtRest, 'the view never waits without a timer');
  assert.equal(state.link === null, phase === 'idle');
  assert.equal(state.isRfbReady && state.stream !== null, phase === 'live');
  if (phase === 'live') assert.ok(model.hasPicture && !!state.lastTurn === view.isDriving(state));
  if (phase === 'ended') assert.ok(!model.hasPicture);
  if (isAtRest) assert.ok(!view.showsInputControls(state));
  if (model.sockets < 2) assert.ok(state.probedAt === null && !state.hasPressed);
  if (!view.inputRefusal(state)) {
    assert.ok(phase === 'live' && view.canControl(state) && !view.takeoverRefusal(state));
    assert.notEqual(view.controlOf(state).driver, 'other');
  }
}

/** What the element's events tell the host page. */
const published = (state) => JSON.stringify([view.statusOf(state), view.streamOf(state)]);

function playHistory(seed, phasesSeen) {
  const random = seededRandom(seed);
  const machine = new Machine();
  const model = { sockets: 0, hasTimer: false, hasPicture: false };
  for (let i = 0; i < STEPS; i++) {
    machine.env = { now: i, random: random(), isOnline: random() < 0.9, isHidden: random() < 0.3 };
    const [before, event] = [machine.state, randomEvent(random)];
    if (event === 'timer') model.hasTimer = false;
    const effects = machine.send(event);
    const { state } = machine;
    for (const effect of effects) runEffect(model, effect, state);
    checkInvariants(model, state);
    if (event !== 'close') {
      if (before.phase === 'ended') assert.equal(state.phase, 'ended');
      if (published(state) !== published(before)) assert.equal(typesOf(effects).at(-1), 'render');
    }
    phasesSeen.add(state.phase);
  }
  machine.send('close', open(), ...handshake());
  assert.equal(view.statusOf(machine.state).state, 'live', 'a new link always works');
}

test(`${SEEDS} random histories keep the invariants`, () => {
  const phasesSeen = new Set();
  for (let seed = 1; seed <= SEEDS; seed++) {
    try {
      playHistory(seed, phasesSeen);
    } catch (cause) {
      throw new Error(`the history of seed ${seed} failed`, { cause });
    }
  }
  assert.equal(phasesSeen.size, 6);
});
