// One driver at a time: turns, requests, and what each side may do meanwhile.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openPage } from './lib/channel.mjs';
import { startInputSandbox } from './lib/gateway.mjs';
import { seededRandom } from './lib/painter.mjs';
import { until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { KEY, MESSAGE } from './lib/wire.mjs';

const LOCKED = [423, 'human_in_control'];
const type = (text) => ({ type: 'type', text });
const ask = (gateway, fields) =>
  gateway.api('POST', '/control/requests', { reason: 'Sign in', ...fields });

async function expectEnd(gateway, { id }, state, cause) {
  const request = await until('the request to end', async () => {
    const request = await gateway.api('GET', `/control/requests/${id}?wait=1`);
    return request.cause && request;
  });
  assert.deepEqual([request.state, request.cause], [state, cause]);
  assert.equal((await gateway.api('GET', '/control')).holder, 'agent');
}

test('hovering leaves the agent alone, and a key takes control from it and from other controllers', async (t) => {
  const { painter, gateway } = await startInputSandbox(t);
  const [ada, bob] = await Promise.all([1, 2].map(() => Viewer.connect(t, gateway.socketUrl())));
  await gateway.act({ type: 'move', x: 10, y: 20 }, type('a'));
  ada.send(MESSAGE.pointer(300, 300), MESSAGE.key(0x78, false));
  await ada.sync();
  assert.deepEqual((await gateway.api('GET', '/screen')).pointer, { x: 10, y: 20 });

  const change = gateway.api('GET', '/control?wait=60');
  await gateway.act(type('b'));
  ada.send(MESSAGE.key(KEY.shift, true), MESSAGE.key(0x43, true), MESSAGE.key(0x43, false));
  const { viewer, ...control } = await change;
  assert.deepEqual(control, { holder: 'human', turn: 'casual', private: false, request: null });
  await gateway.untilEvent({ type: 'control_taken', viewer });
  await gateway.expectError(LOCKED, 'POST', '/input', { actions: [type('x')] });
  await gateway.expectError(LOCKED, 'PUT', '/clipboard', { text: 'x' });
  bob.type('x');
  bob.send(MESSAGE.cutText('x'), MESSAGE.pointer(5, 5, 1));
  await bob.sync();
  assert.deepEqual(await gateway.api('GET', '/clipboard'), { text: '' });
  await gateway.screenshot();

  await gateway.api('POST', '/control/release');
  bob.send(MESSAGE.pointer(6, 6, 1)); // still held, and so no click
  await bob.sync();
  await gateway.act(type('d'));
  bob.type('e');
  await bob.close();
  await gateway.untilEvent({ type: 'control_returned', cause: 'driver_left' });
  await painter.expectTyped('abCde');
  await until('all to be released', () => painter.heldDown() === 0);
  assert.ok(painter.events().every(({ kind }) => kind === 'key'));
});

test('a batch in progress stops when a person takes over, and says how far it got', async (t) => {
  const { painter, gateway } = await startInputSandbox(t);
  const viewer = await Viewer.connect(t, gateway.socketUrl());
  const slow = String.fromCodePoint(...Array.from({ length: 900 }, (_, i) => 0x4e00 + i));
  const running = gateway.call('POST', '/input', {
    actions: [{ type: 'mouse_down' }, type(slow), type('never')],
  });
  await until('it to begin', () => painter.events().length > 4);
  const waiting = gateway.call('POST', '/input', { actions: [type('never')] });
  viewer.tap(KEY.tab);
  const { status, body } = await running;
  assert.deepEqual([status, body.error.completed], [423, 1]);
  assert.equal((await waiting).body.error.completed, 0);

  await until('the Tab', () => painter.events().some(({ code }) => code === KEY.tab));
  const presses = painter.events().filter(({ kind, down }) => kind === 'key' && down);
  assert.deepEqual([presses.length - 1, presses.at(-1).code], [body.error.typed, KEY.tab]);
  await until('all to be released', () => painter.heldDown() === 0);
});

test('every way for a request to end', async (t) => {
  const { x, gateway } = await startInputSandbox(t);
  const page = await openPage(t, gateway, { key: gateway.keys.control });
  const observer = await openPage(t, gateway, { key: gateway.keys.view });

  await expectEnd(gateway, await ask(gateway, { timeout_s: 0.05 }), 'timed_out', 'unanswered');
  let request = await ask(gateway);
  assert.equal(request.state, 'pending');
  await gateway.expectError([409, 'request_open'], 'POST', '/control/requests', { reason: 'More' });
  await until('the page to hear', () => page.state().control.request?.reason === 'Sign in');
  observer.say('decline');
  observer.say('take_over');
  observer.viewer.type('x');
  await observer.viewer.sync();
  await gateway.act(type('a'));
  page.say('decline');
  await expectEnd(gateway, request, 'declined', 'declined');

  const endings = [
    [() => page.say('done'), 'done', 'handed_back'],
    [() => page.say('decline'), 'declined', 'declined'],
    [() => gateway.api('POST', '/control/release'), 'cancelled', 'released'],
    [() => gateway.api('DELETE', `/control/requests/${request.id}`), 'cancelled', 'cancelled'],
    [({ viewer }) => gateway.api('DELETE', `/viewers/${viewer}`), 'cancelled', 'viewer_removed'],
  ];
  for (const [end, ...outcome] of endings) {
    request = await ask(gateway);
    page.say('take_over');
    await end(await gateway.untilControl({ turn: 'held', private: true }));
    await expectEnd(gateway, request, ...outcome);
  }

  for (const [cause, end, terms] of [
    ['link_revoked', ({ id }) => gateway.api('DELETE', `/links/${id}`), { single_use: true }],
    ['link_expired', () => {}, { ttl_s: 2 }],
    [
      'stream_ended',
      () => gateway.api('DELETE', '/stream').then(() => gateway.api('POST', '/stream')),
    ],
    ['display_lost', () => x.crash()],
  ]) {
    const link = await gateway.api('POST', '/links', { role: 'control', ...terms });
    (await Viewer.connect(t, gateway.socketUrl(link.key))).click(5, 5);
    await gateway.untilControl({ turn: 'casual' });
    request = await ask(gateway);
    assert.equal(request.state, 'active');
    await end(link);
    await expectEnd(gateway, request, 'cancelled', cause);
  }
  await gateway.expectError([404, 'request_not_found'], 'GET', '/control/requests/nothing');
});

test('a request that nobody could answer is refused', async (t) => {
  const { gateway } = await startInputSandbox(t, { flags: ['--view-only'] });
  const refuses = (error, reason = 'Sign in') =>
    gateway.expectError(error, 'POST', '/control/requests', { reason });
  await refuses([400, 'bad_request', /empty/], ' ');
  await refuses([409, 'view_only']);
  await gateway.api('DELETE', '/stream');
  await refuses([409, 'no_stream']);
});

test('Done waits for what was typed before it', async (t) => {
  const { painter, gateway } = await startInputSandbox(t);
  const page = await openPage(t, gateway, { key: gateway.keys.control });
  page.say('take_over');
  await gateway.untilControl({ turn: 'held' });
  await painter.untilShownBy(page.viewer);
  await page.viewer.sync();
  const text = 'late'.repeat(500);
  page.say('done', { after: page.viewer.sent + 16 * text.length });
  await gateway.expectError(LOCKED, 'POST', '/input', { actions: [] });
  page.viewer.type(text);
  await gateway.untilControl({ holder: 'agent' });
  await gateway.act(type('.'));
  await painter.expectTyped(`${text}.`);
  const { events } = await gateway.api('GET', '/events');
  assert.equal(events.filter(({ type }) => type === 'control_taken').length, 1);
});

test('a casual turn ends after 30 s without input', async (t) => {
  const { painter, gateway } = await startInputSandbox(t);
  (await Viewer.connect(t, gateway.socketUrl())).send(MESSAGE.pointer(5, 5, 1));
  await gateway.untilControl({ turn: 'casual' });
  assert.equal((await gateway.api('GET', '/control?wait=90')).holder, 'agent');
  await gateway.untilEvent({ type: 'control_returned', cause: 'no_input' });
  await until('the button to be released', () => painter.events().length === 2);
});

test('the commands ask, wait, show and release', async (t) => {
  const { gateway } = await startInputSandbox(t);
  const page = await openPage(t, gateway, { key: gateway.keys.control });
  for (const [end, status, state] of [
    [() => page.say('done'), 0, 'done'],
    [() => gateway.command(['control', 'release']), 1, 'cancelled'],
  ]) {
    const asking = gateway.command(['control', 'request', 'Sign in', '--no-private']);
    await until('the request', () => page.state().control.request?.state === 'pending');
    page.say('take_over');
    await gateway.untilControl({ turn: 'held', private: false });
    await until('the page to hear', () => page.state().control.driver === 'you');
    assert.match(
      (await gateway.command(['control', 'status'])).stdout,
      /Holder: +human[^]*Reason: +Sign in/,
    );
    await end();
    const ended = await asking;
    assert.equal(ended.status, status, ended.stderr);
    assert.match(ended.stdout, new RegExp(`State: +${state}`));
  }
});

test('--lock-xtest keeps xdotool out of a turn, and lets all of the person through', async (t) => {
  const { x, painter, gateway } = await startInputSandbox(t, { flags: ['--lock-xtest'] });
  const viewer = await Viewer.connect(t, gateway.socketUrl());
  await x.tool('xdotool', 'type', 'a');
  await x.tool('xdotool', 'keydown', 'shift');
  viewer.type('b');
  viewer.send(MESSAGE.pointer(40, 50, 1));
  await until('the press', () => painter.events().some(({ kind }) => kind === 'button'));
  await x.tool('xdotool', 'keyup', 'shift', 'mousemove', 1, 2, 'click', 3, 'key', 'x');
  assert.deepEqual((await gateway.api('GET', '/screen')).pointer, { x: 40, y: 50 });
  viewer.send(MESSAGE.pointer(40, 50));
  viewer.click(60, 70, 5);
  viewer.type('Cé');
  await painter.expectTyped('abCé');
  assert.deepEqual(
    painter
      .events()
      .filter(({ kind }) => kind === 'button')
      .map(({ code, x, y }) => [code, x, y]),
    [
      [1, 40, 50],
      [1, 40, 50],
      [5, 60, 70],
      [5, 60, 70],
    ],
  );
  await gateway.api('POST', '/control/release');
  await gateway.act(type('d'));
  await x.tool('xdotool', 'type', 'e');
  await painter.expectTyped('abCéde');
});

test('at random, only the driver is heard, and no key outlasts a turn', async (t) => {
  const { painter, gateway } = await startInputSandbox(t);
  const random = seededRandom(Number(process.env.SEED ?? 7));
  const key = gateway.keys.control;
  const people = await Promise.all([0, 1, 2].map(() => openPage(t, gateway, { key })));
  const ownerOf = ({ kind, code }) =>
    kind === 'button' ? code - 1 : Math.floor((code - 0x61) / 4);
  const letter = (who) => 0x61 + 4 * who + random(0, 3);
  const moves = [
    ({ viewer }, who) => viewer.send(MESSAGE.key(letter(who), true)),
    ({ viewer }, who) => viewer.send(MESSAGE.key(letter(who), random(0, 1))),
    ({ viewer }, who) => viewer.send(MESSAGE.pointer(9, 9, random(0, 1) << who)),
    (page) => page.say(['take_over', 'done', 'decline'][random(0, 2)]),
    () => gateway.call('POST', '/input', { actions: [type(String.fromCodePoint(letter(3)))] }),
    () =>
      gateway.call(
        'POST',
        ...(random(0, 1) ? ['/control/release'] : ['/control/requests', { reason: 'Go' }]),
      ),
    async (page, who) => {
      await page.viewer.close();
      people[who] = await openPage(t, gateway, { resume: page.resume });
    },
  ];
  for (let step = 0; step < 600; step++) {
    const who = random(0, 2);
    await moves[random(0, moves.length - 1)](people[who], who);
  }
  await Promise.all(people.map(({ viewer }) => viewer.sync()));
  await gateway.api('POST', '/control/release');
  await gateway.act(type('z'));
  await until('the last key', () => painter.typed().endsWith('z') && !painter.events().at(-1).down);

  const held = new Map();
  for (const event of painter.events()) {
    held[event.down ? 'set' : 'delete'](`${event.kind} ${event.code}`, ownerOf(event));
    assert.ok(new Set(held.values()).size <= 1, `two drivers hold ${[...held.keys()]}`);
  }
  assert.equal(held.size, 0);
  assert.equal(new Set(painter.events().map(ownerOf)).size, 5, 'everyone had a turn');
});
