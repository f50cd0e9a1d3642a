// One window: what shows, where input lands, and the routes, with windows that a test fully controls.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openChannel } from './lib/channel.mjs';
import { MANAGERS, MARKER, findColour, startDesk } from './lib/desks.mjs';
import { BINARY, startGateway, startSandbox } from './lib/gateway.mjs';
import { seededRandom, startPainter, untilSame } from './lib/painter.mjs';
import { run, until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { KEY, MESSAGE } from './lib/wire.mjs';

const [GREEN, BLUE] = [0x00c000, 0x2040ff];
const presses = (painter, kind) =>
  painter.events().filter((event) => event.kind === kind && event.down);

for (const manager of MANAGERS) {
  test(`one window, under ${manager}`, async (t) => {
    const { x, gateway, other, describe, cover, watch } = await startDesk(t, manager);
    const hasManager = manager !== MANAGERS[2];

    /** A new program with one window, which is streamed. */
    async function start(t, { covered = false } = {}) {
      const app = startPainter(t, x.display);
      const id = await app.openApp(0, [200, 150, 400, 300]);
      await until('the window', async () => (await describe(id))?.minimised === false);
      if (covered) await cover(1, [250, 100, 500, 300]);
      const viewer = await watch(t, id);
      const untilExact = () => untilSame(viewer, () => app.screen(0));
      await untilExact();
      t.after(() => other.ask('close', 1));
      return { app, id, viewer, untilExact };
    }

    await t.test('covered, it shows its own pixels, and input reaches only it', async (t) => {
      const { app, viewer, untilExact } = await start(t, { covered: true });
      await app.ask('draw', 0, 100, 50, 200, 100, 'photo', 1, 0, 0);
      await untilExact();
      viewer.type('Hi!');
      await until('the keys', () => app.typed() === 'Hi!');
      await cover(2, [100, 100, 700, 500]);
      viewer.click(300, 100);
      viewer.click(60_000, 60_000, 3);
      await until('the clicks', () => presses(app, 'button').length === 2);
      assert.deepEqual(
        presses(app, 'button').map(({ x, y }) => [x, y]),
        [
          [300, 100],
          [399, 299],
        ],
      );
      assert.deepEqual(other.events(), []);
      await other.ask('close', 2);
    });

    await t.test(
      'moved, resized and partly off the screen, it streams and is usable',
      async (t) => {
        const { app, id, viewer, untilExact } = await start(t);
        await app.ask('resize', 0, 523, 217);
        await untilExact();
        await app.ask('move', 0, 1000, 780);
        await until('the move', async () => (await describe(id)).x > 900);
        await app.ask('draw', 0, 0, 0, 523, 217, 'text', 5, 0, 0);
        await untilExact();
        viewer.click(510, 200);
        const { x, y } = await until('the click', () => presses(app, 'button')[0]);
        assert.deepEqual([x, y], [510, 200]);
      },
    );

    await t.test(
      "the window manager's shortcuts, and other programs', are held back",
      async (t) => {
        const { app, id, viewer } = await start(t);
        const [superKey, f1, f4, left] = [0xffeb, 0xffbe, 0xffc1, 0xff51];
        await other.ask('grabkey', 0x6b, 4); // Ctrl+K
        for (const chord of [
          [KEY.alt, KEY.tab],
          [KEY.alt, f4],
          [KEY.control, KEY.alt, left],
          [superKey, f1],
          [KEY.control, 0x6b],
          [KEY.control, 0x61],
        ]) {
          viewer.chord(...chord);
        }
        viewer.send(
          MESSAGE.key(KEY.alt, true),
          MESSAGE.pointer(50, 50, 1),
          MESSAGE.pointer(150, 150, 1),
          MESSAGE.pointer(150, 150),
          MESSAGE.key(KEY.alt, false),
        );
        const before = await describe(id);
        viewer.type('z');
        await until('the last key', () => app.typed().endsWith('z'));
        assert.equal(app.typed(), 'az');
        assert.deepEqual(await describe(id), { ...before, active: true });
        assert.deepEqual(other.events(), []);
      },
    );

    await t.test('where it cannot be reached, input lands nowhere', async (t) => {
      const { app, viewer } = await start(t);
      const drops = () => gateway.child.stderr.split('input was dropped').length;
      viewer.type('a');
      await until('a key', () => app.typed() === 'a');
      await other.ask('grabkeyboard', 15);
      const before = drops();
      viewer.type('secret');
      await until('the keys to be dropped', () => drops() > before);
      await other.ask('ungrabkeyboard');
      viewer.type('b');
      await until('another', () => app.typed() === 'ab');
      assert.deepEqual(other.events(), []);
    });

    await t.test(
      'its dialog is drawn in place and takes input, and its sibling never shows',
      async (t) => {
        const { app, viewer, untilExact } = await start(t);
        await app.openApp(1, [250, 200, 200, 200], 'flat', MARKER);
        await app.openApp(2, [500, 380, 300, 200], 'flat', GREEN, 0);
        await viewer.untilSize('it to grow', (width, height) => width > 400 && height > 300);
        const [left, top] = await viewer.untilColour(GREEN);
        await app.ask('shape', 2);
        await until('the shape', () => findColour(viewer.picture(), GREEN)?.[0] === left + 30);
        viewer.click(left + 250, top + 150);
        const { x, y } = await until('the click', () => presses(app, 'button')[0]);
        assert.deepEqual([x, y], [250, 150]);
        await app.ask('close', 2);
        await untilExact();
      },
    );

    await t.test(
      'a popup that names no owner is adopted only if the family had the focus',
      async (t) => {
        const { app, viewer, untilExact } = await start(t, { covered: true });
        await app.open(1, [300, 200, 80, 80], 'flat', 0xfefefe);
        await gateway.api('GET', '/windows');
        viewer.type('a');
        await until('the focus', () => app.typed() === 'a');
        await other.open(3, [320, 220, 80, 80], 'flat', MARKER);
        await app.open(2, [340, 240, 80, 80], 'flat', BLUE);
        await viewer.untilColour(BLUE);
        await app.ask('close', 2);
        await untilExact();
        await other.ask('close', 3);
      },
    );

    if (hasManager) {
      await t.test(
        'minimised, it keeps its picture and says so, and a key restores it',
        async (t) => {
          const { app, id, viewer, untilExact } = await start(t);
          const { key } = (await gateway.api('GET', '/stream')).links.view;
          const channel = await openChannel(t, gateway, { key });
          await x.tool('xdotool', 'windowminimize', id);
          await gateway.untilEvent({ type: 'window_minimised', window: id });
          await until(
            'both to be told',
            () =>
              channel.state().minimised && /minimised/.test(viewer.rects('desktopName')[0]?.data),
          );
          await untilExact();
          await untilSame(await Viewer.connect(t, gateway.socketUrl(key)), () => app.screen(0));

          viewer.type('password');
          await until('the keys', () => app.typed() === 'password');
          await gateway.untilEvent({ type: 'window_restored', window: id });
          await app.ask('draw', 0, 0, 0, 90, 90, 'noise', 1, 0, 0);
          await untilExact();
          assert.deepEqual(other.events(), []);
        },
      );
    }

    await t.test(
      'nothing leaks while windows are moved, stacked and destroyed at random',
      async (t) => {
        const { app, viewer, untilExact } = await start(t, { covered: true });
        const random = seededRandom(Number(process.env.SEED ?? 7));
        const box = () => [random(-100, 900), random(0, 600), random(50, 500), random(50, 400)];
        const reopen = async (painter, number, ...rest) => {
          await painter.ask('close', number);
          await painter.ask('app', number, ...box(), rest[1] ?? -1);
          await painter.ask('draw', number, 0, 0, 500, 400, 'flat', rest[0], 0, 0);
        };
        const acts = [
          () => app.ask('move', 0, ...box()),
          () => app.ask('resize', 0, random(100, 700), random(100, 600)),
          () => app.ask('raise', random(0, 2)),
          () => app.ask(random(0, 1) ? 'freeze' : 'thaw'),
          () => app.ask('hide', 0).then(() => app.ask('show', 0)),
          () => reopen(app, 1, MARKER),
          () => reopen(app, 2, GREEN, 0),
          () => reopen(other, random(1, 3), MARKER),
          () => other.ask('raise', random(1, 3)),
          () => other.ask('move', random(1, 3), ...box()),
          () => gateway.api('GET', '/windows'),
        ];
        for (let step = 0; step < 300; step++) await acts[random(0, acts.length - 1)]();
        for (const words of [['close', 2], ['show', 0], ['resize', 0, 333, 222], ['thaw']])
          await app.ask(...words);
        await untilExact();
        assert.ok(viewer.updates.length > 20, `only ${viewer.updates.length} updates were checked`);
        for (const number of [2, 3]) await other.ask('close', number);
      },
    );

    await t.test(
      'when it closes the stream ends, and what was being typed goes nowhere',
      async (t) => {
        const { app, viewer } = await start(t);
        viewer.type('x'.repeat(3000));
        await until('typing to begin', () => app.typed().length > 0);
        await app.child.stop('SIGKILL');
        assert.deepEqual(await viewer.socket.untilClosed(), {
          code: 4004,
          reason: 'window closed',
        });
        await gateway.untilEvent({ type: 'stream_ended', reason: 'window_closed' });
        assert.equal((await gateway.api('GET', '/stream')).running, false);
        assert.deepEqual(presses(other, 'key'), []);
      },
    );
  });
}

test('switching keeps viewers, shows nothing of the old target, and moves bound links', async (t) => {
  const { x, gateway, other, describe } = await startDesk(t, 'fluxbox');
  const app = startPainter(t, x.display);
  const ids = [
    await app.openApp(0, [50, 50, 300, 200], 'flat', GREEN),
    await app.openApp(1, [400, 50, 300, 200], 'flat', BLUE),
  ];
  for (const id of ids) await until('the window', () => describe(id));
  const { links } = await gateway.api('POST', '/stream');
  const viewer = await Viewer.connect(t, gateway.socketUrl(links.control.key));
  const link = await gateway.api('POST', '/links', { role: 'control', window: ids[1] });
  const bound = await Viewer.connect(t, gateway.socketUrl(link.key));
  bound.onUpdate = () => assert.ok(!findColour(bound, GREEN) && !findColour(bound, MARKER));
  await other.untilShownBy(viewer);

  for (const number of [0, 1, 0]) {
    const stream = await gateway.api('PATCH', '/stream', {
      window: `0x${ids[number].toString(16)}`,
    });
    assert.deepEqual([stream.window, stream.width, stream.viewers], [ids[number], 300, 2]);
    await untilSame(viewer, () => app.screen(number));
    await until(
      'the bound link',
      () => Boolean(findColour(bound.picture(), BLUE)) === (number === 1),
    );
  }
  await gateway.untilEvent({ type: 'stream_switched', window: ids[1] });
  await gateway.expectError([404, 'window_not_found', /0x1234567 .*not open/], 'PATCH', '/stream', {
    window: 0x1234567,
  });
  await gateway.expectError([400, 'bad_request', /'window' is required/], 'PATCH', '/stream', {});
  assert.match(
    (await gateway.command(['stream', 'switch', 'desktop'])).stdout,
    /the desktop, 1280x900/,
  );
  await other.untilShownBy(viewer);
});

test('windows are listed, filtered and waited for, and parts resolve to their window', async (t) => {
  const { x, gateway, untilWindow } = await startDesk(t, 'fluxbox');
  const waiting = gateway.command(['windows', '--class', 'XTERM', '--wait', '60s', '--json']);
  x.start('xterm', '-T', 'Shell <1>', '-geometry', '40x10+300+200', '-e', 'cat');
  const [terminal] = JSON.parse((await waiting).stdout).windows;
  assert.deepEqual([terminal.title, terminal.class], ['Shell <1>', 'XTerm']);
  assert.equal((await untilWindow({ title: 'painter ü', class: 'brush' })).title, 'Painter Ü 15');
  assert.deepEqual((await gateway.api('GET', '/windows?title=absent&wait=0.2')).windows, []);
  assert.equal((await gateway.api('GET', '/windows')).windows.length, 2);
  assert.equal(
    (await gateway.command(['windows', '--title', 'absent', '--wait', '100ms'])).status,
    1,
  );

  const relatives = await x.tool('xwininfo', '-children', '-id', terminal.id);
  const [frame, child] = [/Parent window id: (\w+)/, /child:\s+(\w+)/].map(
    (pattern) => pattern.exec(relatives)[1],
  );
  await until('the focus', async () => (await untilWindow({ class: 'xterm' })).active);
  for (const window of [frame, child, String(terminal.id), 'active']) {
    assert.equal((await gateway.api('POST', '/stream', { window })).window, terminal.id);
    await gateway.api('DELETE', '/stream');
  }
  const root = /Root window id: (\w+)/.exec(relatives)[1];
  await gateway.expectError([404, 'window_not_found'], 'POST', '/stream', { window: root });
  assert.equal((await gateway.api('GET', '/stream')).running, false);
});

test('--window streams that window or refuses, and the desktop never takes its place', async (t) => {
  const {
    x,
    painter,
    gateway: first,
  } = await startSandbox(t, { x: { depth: 16, flags: ['-extension', 'MIT-SHM'] } });
  await painter.ask('grab');
  await first.expectError([503, 'display_lost', /does not answer/], 'GET', '/windows');
  await painter.ask('ungrab');
  await first.child.stop();

  const refused = await run(t, BINARY, [
    'serve',
    '--display',
    x.display,
    '--listen',
    '127.0.0.1:0',
    '--window',
    '0x777777',
  ]);
  assert.deepEqual([refused.status, /0x777777 .*is not open/.test(refused.stderr)], [1, true]);

  const gateway = await startGateway(t, x.display, [
    '--window',
    await painter.openApp(0, [10, 10, 301, 200]),
  ]);
  const viewer = await Viewer.connect(t, gateway.socketUrl());
  await untilSame(viewer, () => painter.screen(0));
  await x.crash();
  assert.equal((await viewer.socket.untilClosed()).code, 4005);
  await gateway.untilEvent({ type: 'stream_ended', reason: 'display_lost' });
});
