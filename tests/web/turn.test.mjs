// This person's part in the turn: what they may do, and what follows when the driver changes.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  AGENT,
  ASKING,
  LINK,
  Machine,
  OTHER,
  REQUEST,
  YOU,
  closed,
  handshake,
  live,
  open,
  settings,
  stream,
  typesOf,
  view,
  welcome,
} from './lib.mjs';

const refusals = ({ state }) => [view.takeoverRefusal(state), view.inputRefusal(state)];

test('who may take over, and whose input is sent', () => {
  const button = { takeover: 'button' };
  for (const [control, wanted, takeover, input = takeover] of [
    [AGENT, {}],
    [ASKING, {}],
    [YOU, {}],
    [YOU, button],
    [AGENT, button, undefined, 'Take over first.'],
    [{ ...OTHER, turn: 'casual' }, {}, undefined, 'Ada is driving.'],
    [OTHER, {}, 'Ada is driving.'],
    [{ ...OTHER, label: null, away: true }, {}, 'Someone else has stepped away.'],
    [YOU, { viewOnly: true }, 'This view can only watch.'],
    [null, {}, 'The view is not live: Live'],
  ]) {
    const machine = live(control);
    machine.send(settings(wanted));
    assert.deepEqual(refusals(machine), [takeover, input]);
    assert.deepEqual(
      machine.send({ type: 'take-over', private: false }),
      takeover ? [] : [{ type: 'send', message: { type: 'take_over', private: false } }],
    );
  }
});

test("the link's role, its URL and the attribute each make a view that only watches", () => {
  for (const events of [
    [open(), welcome({ role: 'view' })],
    [open({ ...LINK, viewOnly: true }), welcome()],
    [settings({ viewOnly: true }), open(), welcome()],
  ]) {
    const machine = new Machine(...events, stream(ASKING), 'rfb-ready');
    assert.equal(view.canControl(machine.state), false);
    assert.equal(view.requestToAnswer(machine.state), undefined);
    assert.deepEqual(machine.send('decline'), []);
  }
});

test('only a pending request calls for an answer', () => {
  assert.deepEqual(view.requestToAnswer(live(ASKING).state), REQUEST);
  const active = { ...YOU, request: { ...REQUEST, state: 'active' } };
  assert.equal(view.requestToAnswer(live(active).state), undefined);
});

test('Done needs the turn and Decline a request, and both follow the input', () => {
  const ending = (answer) => [{ type: 'flush-input' }, { type: 'end-turn', answer }];
  assert.deepEqual(live(YOU).send('hand-back'), ending('done'));
  assert.deepEqual(live(ASKING).send('decline'), ending('decline'));
  assert.deepEqual(live(ASKING).send('hand-back'), []);
  assert.deepEqual(live(OTHER).send('hand-back'), []);
  assert.deepEqual(live(YOU).send('decline'), []);
  assert.deepEqual(live({ ...OTHER, request: REQUEST }).send('decline'), []);
});

test('the trays close when the turn ends, or when input is refused', () => {
  for (const [from, event, expected] of [
    [AGENT, stream(AGENT), ''],
    [AGENT, stream(YOU), 'turn-changed'],
    [AGENT, stream(OTHER), 'close-trays'],
    [AGENT, settings({ takeover: 'button' }), 'close-trays'],
    [AGENT, settings({ viewOnly: true }), 'close-trays'],
    [YOU, stream(AGENT), 'turn-changed drop-input leave-keyboard close-trays'],
    [{ ...YOU, turn: 'casual' }, stream(AGENT), 'turn-changed drop-input close-trays'],
    [YOU, settings({ viewOnly: true }), 'start-hand-back close-trays'],
    [OTHER, stream(AGENT), ''],
  ])
    assert.equal(typesOf(live(from).send(event)).join(' '), `${expected} render`.trim());
});

test('a driver keeps the input controls through a reconnect, but not past the end', () => {
  const machine = live(YOU);
  for (const event of [closed(1006), 'timer', ...handshake(YOU)]) {
    const effects = typesOf(machine.send(event));
    assert.ok(!effects.includes('close-trays') && !effects.includes('turn-changed'));
    assert.ok(view.showsInputControls(machine.state));
  }
  machine.send(closed(4003));
  assert.ok(!view.showsInputControls(machine.state));

  const watching = live();
  watching.send(closed(1006));
  assert.ok(!view.showsInputControls(watching.state));
  assert.deepEqual(refusals(watching), Array(2).fill('The view is not live: Reconnecting…'));
});

test('a turn that ended during a reconnect is noticed afterwards', () => {
  const effects = live(YOU).send(closed(1006), 'timer', ...handshake(AGENT));
  assert.deepEqual(effects[0], { type: 'resume-input', isSameTurn: false });
  assert.equal(
    typesOf(effects.slice(1)).join(' '),
    'turn-changed drop-input leave-keyboard close-trays show-picture render',
  );
});

test('input waits through a reconnect or a reload only for a held turn', () => {
  for (const [machine, waits] of [
    [live(YOU), true],
    [live({ ...YOU, turn: 'casual' }), false],
    [live(AGENT), false],
    [new Machine({ ...open(), wasInTurn: true }), true],
  ]) {
    machine.send(closed(1006));
    assert.equal(view.inputWaits(machine.state), waits);
    assert.deepEqual(machine.send('page-hide'), [{ type: 'save-token', isInTurn: waits }]);
    const effects = machine.send('timer', ...handshake(YOU));
    assert.deepEqual(effects[0], { type: 'resume-input', isSameTurn: waits });
  }
});

test('a turn in another tab is picked up by a new page that shows, once that tab has gone', () => {
  const elsewhere = (away) => stream({ ...OTHER, away }, { own_turn: true });
  const carriesOn = (effects) => effects.some(({ message }) => message?.type === 'carry_on');
  const arrive = (...events) =>
    new Machine(...events, open(), welcome(), 'rfb-ready', elsewhere(false));

  const machine = arrive();
  assert.ok(!carriesOn(machine.send(elsewhere(false))));
  machine.env.isHidden = true;
  assert.ok(!carriesOn(machine.send(elsewhere(true))));
  machine.env.isHidden = false;
  assert.ok(carriesOn(machine.send('visibility')));
  assert.ok(typesOf(machine.send(stream(YOU))).includes('take-keyboard'));

  assert.ok(!carriesOn(arrive(settings({ viewOnly: true })).send(elsewhere(true))));
  const older = live(AGENT);
  assert.ok(!carriesOn(older.send(elsewhere(true))));
  assert.ok(carriesOn(older.send('carry-on')));
});

test('leaving a link does not call the next one invalid', () => {
  const machine = live();
  machine.send('close', settings());
  assert.equal(view.statusOf(machine.state).state, 'connecting');
});

test('a press is remembered until the gateway names a driver, or the connection goes', () => {
  for (const [from, event, expected] of [
    [AGENT, stream(AGENT, { viewers: 2 }), true],
    [AGENT, stream(YOU), false],
    [AGENT, stream(OTHER), false],
    [AGENT, closed(1006), false],
    [YOU, stream(AGENT), false],
  ]) {
    const machine = live(from);
    machine.send('input-pressed', event);
    assert.equal(machine.state.hasPressed, expected);
  }
});
