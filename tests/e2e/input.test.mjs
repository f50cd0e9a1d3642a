// Keys and the pointer, as an X client receives them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startInputSandbox } from './lib/gateway.mjs';
import { until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { KEY, MESSAGE } from './lib/wire.mjs';

async function startDriving(t) {
  const sandbox = await startInputSandbox(t);
  return { ...sandbox, viewer: await Viewer.connect(t, sandbox.gateway.socketUrl()) };
}

test('every ASCII character arrives, with Shift added where it is needed', async (t) => {
  const { painter, gateway, viewer } = await startDriving(t);
  const ascii = String.fromCharCode(...Array.from({ length: 95 }, (_, i) => 32 + i));
  viewer.type(ascii);
  await painter.expectTyped(ascii);
  await until('all to be released', () => painter.heldDown() === 0);
  assert.doesNotMatch(gateway.child.stderr, /abcdef/);
});

test('a held Shift is lifted for a character that must not have it, and kept for Tab', async (t) => {
  const { painter, viewer } = await startDriving(t);
  viewer.send(MESSAGE.key(KEY.shift, true));
  viewer.type('A1<b');
  viewer.tap(KEY.tab);
  await painter.expectTyped('A1<b');
  const leftTab = 0xfe20;
  await until('Shift+Tab', () => painter.events().some(({ code }) => code === leftTab));
});

test('a key that repeats is pressed each time', async (t) => {
  const { painter, viewer } = await startDriving(t);
  viewer.send(...[true, true, true, false].map((down) => MESSAGE.key(0x78, down)));
  viewer.type('.');
  await painter.expectTyped('xxx.');
});

test('buttons and the wheel land where they were sent, and within the screen', async (t) => {
  const { painter, viewer } = await startDriving(t);
  for (let button = 1; button <= 7; button++) viewer.click(10 * button, 0, button);
  viewer.click(65_535, 40_000);
  await until('the clicks', () => painter.events().length === 16);
  const presses = painter
    .events()
    .filter(({ down }) => down)
    .map(({ code, x, y }) => [code, x, y]);
  assert.deepEqual(presses, [
    ...[1, 2, 3, 4, 5, 6, 7].map((button) => [button, 10 * button, 0]),
    [1, 799, 599],
  ]);
});

for (const [name, end] of [
  ['the connection is lost', ({ viewer }) => viewer.close()],
  ['the gateway is told to stop', ({ gateway }) => gateway.child.stop()],
]) {
  test(`keys and buttons are released when ${name}`, async (t) => {
    const sandbox = await startDriving(t);
    sandbox.viewer.send(
      MESSAGE.key(KEY.shift, true),
      MESSAGE.key(0x41, true),
      MESSAGE.pointer(5, 5, 1),
    );
    await until('three to be down', () => sandbox.painter.heldDown() === 3);
    await end(sandbox);
    await until('all to be released', () => sandbox.painter.heldDown() === 0);
  });
}
