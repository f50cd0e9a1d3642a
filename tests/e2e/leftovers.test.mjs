// What a killed gateway leaves in the X server, and what the next one does about it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Gateway, startGateway, startInputSandbox } from './lib/gateway.mjs';
import { readKeymap } from './lib/keymap.mjs';
import { until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { KEY, MESSAGE } from './lib/wire.mjs';

const RESIZING = { flags: ['--allow-resize'] };
const chinese = (first, count) =>
  String.fromCodePoint(...Array.from({ length: count }, (_, i) => 0x4e00 + first + i));
const records = async (x) => (await x.tool('xprop', '-root')).match(/^_PORTHOLE_(KEYS|OWN_MODE)/gm);
const forge = (x, name, format, value) =>
  x.tool('xprop', '-root', '-f', name, format, '-set', name, value);

function kill(gateway) {
  gateway.expectedStatus = 'SIGKILL';
  return gateway.child.stop('SIGKILL');
}

/** Has a new viewer hold Shift, Control and two buttons down. */
async function holdDown(t, gateway, painter) {
  const viewer = await Viewer.connect(t, gateway.socketUrl());
  viewer.send(MESSAGE.key(KEY.shift, true), MESSAGE.key(KEY.control, true));
  viewer.send(MESSAGE.pointer(5, 5, 0b1000_0001));
  await until('all four to be down', () => painter.heldDown() === 4);
}

async function resize(t, gateway) {
  const encodings = ['tight', 'extendedDesktopSize'];
  const viewer = await Viewer.connect(t, gateway.socketUrl(), { encodings });
  viewer.click(5, 5);
  viewer.send(MESSAGE.resize(400, 500));
  await until('the new size', () => viewer.width === 400);
  return viewer;
}

/** Types the text, and waits for its last character, which must be beyond Latin-1. */
async function type(gateway, painter, text) {
  const { presses } = painter.followPresses();
  await gateway.act({ type: 'type', text });
  await until('the text', () => presses().at(-1)?.code === 0x1000000 + text.at(-1).codePointAt(0));
}

test('after kill -9 nothing is held down, the map is whole, and Unicode can be typed', async (t) => {
  const { x, painter, gateway } = await startInputSandbox(t);
  await x.tool('xmodmap', '-e', 'keycode 248 = U2603 U2603');
  const keymap = await readKeymap(x);
  await type(gateway, painter, `${chinese(0, 20)}éÉЖж😀€密`);
  await holdDown(t, gateway, painter);
  await kill(gateway);
  assert.equal(painter.heldDown(), 4);

  const next = await startGateway(t, x.display);
  await until('them to be released', () => painter.heldDown() === 0);
  assert.deepEqual(await readKeymap(x), keymap);
  assert.equal(await records(x), null);
  await type(next, painter, chinese(100, 3));
});

test('a gateway whose X connection is killed cleans up when it is back', async (t) => {
  const { x, painter, gateway } = await startInputSandbox(t, RESIZING);
  const before = [await readKeymap(x), await x.tool('xrandr')];
  await type(gateway, painter, '密');
  await gateway.api('PUT', '/clipboard', { text: 'to find a window of the gateway by' });
  (await resize(t, gateway)).send(MESSAGE.key(KEY.shift, true));
  await until('Shift to be down', () => painter.events().at(-1).code === KEY.shift);
  await x.tool('xkill', '-id', await painter.ask('owner'));
  await gateway.untilEvent({ type: 'display_restored' });
  await until('it to be released', () => painter.heldDown() === 0);
  assert.deepEqual([await readKeymap(x), await x.tool('xrandr')], before);
});

test("a driver's size goes back to the one that the desktop had", async (t) => {
  const { x, painter, gateway } = await startInputSandbox(t, RESIZING);
  await x.resize(640, 480);
  const modes = await x.tool('xrandr');
  await resize(t, gateway);
  await kill(gateway);
  const next = await startGateway(t, x.display, RESIZING.flags);
  assert.match(next.child.stderr, /is open, at 640x480/);
  assert.equal(await x.tool('xrandr'), modes);
  await painter.untilShownBy(await Viewer.connect(t, next.socketUrl()));

  await resize(t, next);
  await kill(next);
  await x.resize(800, 600);
  await startGateway(t, x.display);
  assert.match(await x.tool('xrandr'), /current 800 x 600/, 'a size chosen since then stays');
  assert.doesNotMatch(await x.tool('xrandr'), /porthole/);
  assert.equal(await records(x), null);
});

test("a start after an orderly exit leaves other programs' keys alone", async (t) => {
  const { x, painter, gateway } = await startInputSandbox(t, RESIZING);
  await type(gateway, painter, '密');
  const [binding] = (await readKeymap(x)).filter((line) => line.includes('U5BC6'));
  await resize(t, gateway);
  await gateway.child.stop();
  assert.equal(await records(x), null);

  await x.tool('xmodmap', '-e', binding);
  await x.tool('xdotool', 'keydown', 'Shift_L', 'mousedown', 1);
  const keymap = await readKeymap(x);
  const next = await startGateway(t, x.display);
  const { presses } = painter.followPresses();
  await next.act({ type: 'click', button: 'middle' });
  await until(
    'only those two to be down',
    () => presses().at(-1)?.code === 2 && painter.heldDown() === 2,
  );
  assert.equal(painter.events().findLast(({ code }) => code === KEY.shift).down, true);
  await type(next, painter, '密');
  assert.deepEqual(await readKeymap(x), keymap);
});

test('a gateway that is refused the display undoes nothing of the one that has it', async (t) => {
  const { x, painter, gateway } = await startInputSandbox(t);
  await type(gateway, painter, '密');
  await holdDown(t, gateway, painter);
  const before = [await readKeymap(x), await records(x)];
  const second = new Gateway(t, ['serve', '--display', x.display]);
  second.expectedStatus = await second.child.exited;
  assert.match(second.child.stderr, /another gateway has it/);
  assert.deepEqual([await readKeymap(x), await records(x)], before);
  assert.equal(painter.heldDown(), 4);
});

test('records that are outdated or damaged do no harm', async (t) => {
  const { x, painter, gateway } = await startInputSandbox(t, RESIZING);
  const modes = await x.tool('xrandr');
  await type(gateway, painter, '密');
  const [binding] = (await readKeymap(x)).filter((line) => line.includes('U5BC6'));
  await resize(t, gateway);
  await kill(gateway);
  await x.tool('xmodmap', '-e', binding.replaceAll('U5BC6', 'U2603'));
  await forge(x, '_PORTHOLE_OWN_MODE', '32c', '4000000000');
  const keymap = await readKeymap(x);

  for (const damage of [
    undefined,
    ['32c', `38,${0x61},36,${KEY.enter},0,1,4000000000,1,294,${0x61},38`],
    ['8s', 'x'.repeat(5000)],
  ]) {
    if (damage) await forge(x, '_PORTHOLE_KEYS', ...damage);
    if (damage) await forge(x, '_PORTHOLE_OWN_MODE', ...damage);
    const next = await startGateway(t, x.display);
    assert.deepEqual([await readKeymap(x), await x.tool('xrandr')], [keymap, modes]);
    assert.equal(await records(x), null);
    await next.child.stop();
  }
});
