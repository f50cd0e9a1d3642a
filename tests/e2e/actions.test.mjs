// Held keys, modifiers, paths, scaled pictures and epochs, as an X program receives them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startGateway, startInputSandbox } from './lib/gateway.mjs';
import { crop } from './lib/painter.mjs';
import { until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { LOCKED, beginPrivateTurn } from './lib/turns.mjs';
import { KEY } from './lib/wire.mjs';

const [DOWN, PAGE_DOWN] = [0xff54, 0xff56];
const [SHIFT_MASK, CONTROL_MASK] = [1, 4];

test("the agent's actions", async (t) => {
  const { x, painter, gateway } = await startInputSandbox(t);
  const untilHeld = (count) => until(`${count} down`, () => painter.heldDown() === count);
  const epochNow = async () => Number((await gateway.screenshot()).headers['porthole-epoch']);
  const connect = (t) => Viewer.connect(t, gateway.socketUrl());
  t.afterEach(() => gateway.api('POST', '/control/release'));

  await t.test('modifiers, sequences, repeats and scrolls in pixels', async () => {
    const { expectPresses } = painter.followPresses();
    await gateway.act(
      { type: 'click', x: 5, y: 5, modifiers: 'ctrl+shift' },
      { type: 'key', keys: 'Down a', repeat: 2 },
      { type: 'key', keys: 'Page Down' },
      { type: 'wait', ms: 1 },
      { type: 'scroll', dy: 250, dx: -3, modifiers: 'alt' },
    );
    await expectPresses(
      KEY.control,
      KEY.shift,
      1,
      DOWN,
      0x61,
      DOWN,
      0x61,
      PAGE_DOWN,
      KEY.alt,
      5,
      5,
      6,
    );
    await untilHeld(0);
    for (const [action, message] of [
      [{ type: 'scroll', amount: 1, dy: 1 }, /'amount'.*or else 'dx' or 'dy'/],
      [{ type: 'drag', path: [[1, 1]] }, /from 2 to 1000 points/],
      [{ type: 'key', keys: 'Down Sideways' }, /no key named 'Sideways'/],
      [{ type: 'click', modifiers: 'hyperdrive' }, /no key named/],
    ])
      await gateway.expectError([400, 'bad_request', message], 'POST', '/input', {
        actions: [action],
      });
  });

  await t.test(
    'a drag along a path in a window ends on its last point, and endless waits are refused',
    async () => {
      const window = await painter.openApp(1, [300, 200, 200, 200]);
      const path = [
        [10, 10],
        [90, 20],
        [50, 150],
      ];
      await gateway.api('POST', '/input', { window, actions: [{ type: 'drag', path }] });
      assert.deepEqual((await gateway.api('GET', '/screen')).pointer, { x: 350, y: 350 });
      await painter.ask('close', 1);
      await painter.ask('focus', 0);
      const actions = [{ type: 'key', keys: 'a', hold_ms: 300_000, repeat: 7 }];
      await gateway.expectError([413, 'batch_too_large', /30 minutes/], 'POST', '/input', {
        actions,
      });
    },
  );

  await t.test('the commands take an epoch and a size', async () => {
    const [epoch, { presses, expectPresses }] = [await epochNow(), painter.followPresses()];
    const click = (at) =>
      gateway.command(['click', 40, 30, '--picture-size', '80x60', '--epoch', at]);
    assert.match((await click(epoch - 1)).stderr, /a person has driven/);
    assert.equal((await click(epoch)).status, 0);
    await expectPresses(1);
    assert.deepEqual([presses()[0].x, presses()[0].y], [405, 305]);
  });

  await t.test(
    "what the agent holds outlasts the stream's start, switch and stop, but not a takeover",
    async (t) => {
      await gateway.act({ type: 'key_down', keys: 'shift' }, { type: 'mouse_down', x: 9, y: 9 });
      await gateway.api('DELETE', '/stream');
      const { links } = await gateway.api('POST', '/stream', {});
      gateway.keys = { control: links.control.key };
      await gateway.api('PATCH', '/stream', { window: null });
      const { expectPresses } = painter.followPresses();
      await gateway.act({ type: 'key', keys: 'a' });
      await expectPresses(0x41);
      await untilHeld(2);
      (await connect(t)).tap(0xff1b);
      await untilHeld(0);
    },
  );

  await t.test('a takeover cuts a wait or a held key short, and says how far it got', async (t) => {
    const { presses } = painter.followPresses();
    const call = gateway.call('POST', '/input', {
      actions: [
        { type: 'type', text: 'a' },
        { type: 'key', keys: 'shift', hold_ms: 40_000 },
      ],
    });
    await until('the key', () => presses().at(-1)?.code === KEY.shift);
    (await connect(t)).tap(0xff1b);
    const { status, body } = await call;
    assert.deepEqual([status, body.error.completed], [423, 1]);
    await untilHeld(0);
  });

  await t.test('a plan from before or during a turn is refused, and does nothing', async (t) => {
    const before = await epochNow();
    const actions = [{ type: 'type', text: '!' }];
    await gateway.api('POST', '/input', { actions, epoch: before });
    (await connect(t)).tap(0xff1b);
    await gateway.untilControl({ holder: 'human' });
    const during = await epochNow();
    await gateway.api('POST', '/control/release');
    const after = await epochNow();
    assert.ok(before < during && during < after);
    const typed = painter.typed();
    for (const epoch of [before, during]) {
      await gateway.expectError([409, 'screen_stale'], 'POST', '/input', { actions, epoch });
      await gateway.expectError([409, 'screen_stale'], 'POST', '/computer', {
        dialect: 'openai',
        action: actions,
        epoch,
      });
    }
    await gateway.api('POST', '/input', { actions: [{ type: 'type', text: '?' }], epoch: after });
    await painter.expectTyped(`${typed}?`);
  });

  await t.test(
    'a private turn that begins while /computer waits gets no picture out',
    async (t) => {
      const { presses } = painter.followPresses();
      const action = { type: 'type', text: 'x' };
      const call = gateway.expectError(LOCKED, 'POST', '/computer', {
        dialect: 'openai',
        action,
        settle_ms: 20_000,
      });
      await until('the key', () => presses().length === 1);
      await beginPrivateTurn(gateway, await connect(t));
      await call;
    },
  );

  await t.test(
    'a region is exact, a scaled picture keeps its shape, and a point maps back into its pixel',
    async () => {
      await painter.ask('draw', 0, 0, 0, 800, 600, 'article', 1, 0, 200);
      const whole = await gateway.screenshot();
      const part = await gateway.screenshot({ region: '31,47,200,99' });
      assert.ok(part.rgb.equals(crop(whole, [31, 47, 200, 99]).rgb));
      for (const [query, size] of [
        [{ width: 400 }, [400, 300]],
        [{ width: 700, height: 150 }, [200, 150]],
        [{ width: 5000 }, [800, 600]],
        [{ height: 1 }, [1, 1]],
        [{ region: '0,0,100,50', width: 400 }, [400, 200]],
      ]) {
        const { width, height } = await gateway.screenshot(query);
        assert.deepEqual([width, height], size);
      }
      for (const region of ['0,0,801,1', '1,2,3', '0,0,0,0', '-1,0,5,5', 'a,b,c,d', '1,1,1,1,'])
        await gateway.expectError(
          [400, 'bad_request', /800x600/],
          'GET',
          `/screenshot?region=${region}`,
        );

      // A dot of one pixel survives any scale, and a click on it lands within a pixel of the picture.
      await painter.ask('draw', 0, 0, 0, 800, 600, 'flat', 0, 0, 0);
      await painter.ask('draw', 0, 613, 411, 1, 1, 'flat', 0xffffff, 0, 0);
      for (const width of [800, 640, 533, 401, 300, 190]) {
        const { rgb, height } = await gateway.screenshot({ width });
        const at = Math.floor(rgb.indexOf(rgb.reduce((a, b) => Math.max(a, b))) / 3);
        const { presses, expectPresses } = painter.followPresses();
        await gateway.api('POST', '/input', {
          size: [width, height],
          actions: [{ type: 'click', x: at % width, y: Math.floor(at / width) }],
        });
        await expectPresses(1);
        const miss = Math.max(Math.abs(presses()[0].x - 613), Math.abs(presses()[0].y - 411));
        assert.ok(miss <= Math.ceil(400 / width - 0.5), `at ${width}, it is ${miss} off`);
      }
    },
  );

  await t.test("Caps Lock, the viewer's or the sandbox's, changes no shortcut", async (t) => {
    const viewer = await connect(t);
    for (const isLocked of [true, false]) {
      await x.tool('xdotool', 'key', 'Caps_Lock');
      const { presses } = painter.followPresses();
      for (const letter of [0x54, 0x74]) {
        viewer.chord(KEY.control, letter);
        viewer.chord(KEY.control, KEY.shift, letter);
      }
      const letters = () => presses().filter(({ code }) => code < 0x80);
      await until('the letters', () => letters().length === 4);
      const [plain, shifted] = [CONTROL_MASK, CONTROL_MASK | SHIFT_MASK];
      assert.deepEqual(
        letters().map(({ state }) => state),
        [plain, shifted, plain, shifted],
        `locked: ${isLocked}`,
      );
    }
  });

  await t.test('an epoch from before a restart is stale', async (t) => {
    const epoch = await epochNow();
    await gateway.child.stop();
    const next = await startGateway(t, x.display);
    await next.expectError([409, 'screen_stale'], 'POST', '/input', { actions: [], epoch });
    gateway.api = next.api.bind(next);
  });
});
