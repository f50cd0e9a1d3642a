// Exact typing, as a real Chromium form and a real xterm receive it.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { startSandboxChromium } from './lib/browser.mjs';
import { startDesk } from './lib/desks.mjs';
import { startSandbox } from './lib/gateway.mjs';
import { seededRandom } from './lib/painter.mjs';
import { Child, defer, temporaryFolder, until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { KEY, MESSAGE } from './lib/wire.mjs';

const [BACKSPACE, CAPS_LOCK, NUM_LOCK, ALT_GR] = [0xff08, 0xffe5, 0xff7f, 0xfe03];
/** Longer than the gateway waits for a menu's grab to end, and shorter than it waits for a program. */
const STALL_MS = 5000;
const range = (first, count) =>
  String.fromCodePoint(...Array.from({ length: count }, (_, i) => first + i));

test('typing into Chromium', async (t) => {
  const { x, environment, managerChild, gateway, untilWindow, watch } = await startDesk(
    t,
    'fluxbox',
  );
  const browser = await startSandboxChromium(t, environment, '--window-size=700,500');
  const page = await browser.newPage({ viewport: null });
  await page.setContent(
    `<title>Form</title><body style="margin: 0"><input style="width: 99vw; height: 45vh"><input style="width: 99vw; height: 45vh">`,
  );
  const viewer = await watch(t, (await untilWindow({ title: 'Form' })).id);
  const [first, second] = [0, 1].map((index) => page.locator('input').nth(index));

  async function expectIn(field, text) {
    await until(
      async () => `'${text}', not '${await field.inputValue()}'`,
      async () => (await field.inputValue()) === text,
    );
  }
  const check = (name, text, act = () => viewer.type(text)) =>
    t.test(name, async (t) => {
      await first.fill('');
      viewer.click(300, 180);
      await page.waitForFunction(() => document.hasFocus());
      await act(t);
      await expectIn(first, text);
    });
  async function useLayout(t, ...words) {
    await x.tool('setxkbmap', ...words);
    defer(t, () => x.tool('setxkbmap', 'us'));
  }
  async function lock(t, key) {
    await x.tool('xdotool', 'key', key);
    defer(t, () => x.tool('xdotool', 'key', key));
  }

  await check('letters that a US map lacks', 'äöüßÄÖÜé密码日本€');
  await check('200 distinct CJK characters at full speed', range(0x4e00, 200));
  await check('all 66 Russian letters', `${range(0x410, 64)}Ёё`);
  await t.test('text behind a click that a stalled window manager holds', async () => {
    await first.fill('');
    managerChild.process.kill('SIGSTOP');
    viewer.click(300, 180);
    viewer.type(range(0x5100, 40));
    await pause(STALL_MS);
    managerChild.process.kill('SIGCONT');
    await expectIn(first, range(0x5100, 40));
  });
  await check('an emoji as one keysym, and as two surrogates', '😀😀', () =>
    viewer.tap(0x101f600, 0x100d83d, 0x100de00),
  );
  await check('Caps Lock on in the sandbox', 'abCéÉ1', async (t) => {
    await lock(t, 'Caps_Lock');
    viewer.type('abCéÉ1');
  });
  await check("the viewer's own Caps Lock", 'aBc', () =>
    viewer.tap(0x61, CAPS_LOCK, 0x42, 0x63, CAPS_LOCK),
  );
  await check('the keypad, with Num Lock off and on', '2173', () => {
    const [one, two, three, seven, home, end] = [0xffb1, 0xffb2, 0xffb3, 0xffb7, 0xff95, 0xff9c];
    viewer.tap(one, NUM_LOCK, seven, home, two, end, NUM_LOCK, three);
  });
  await check('a digit straight after the release that ends Num Lock', '13', () => {
    const tap = (key) => [MESSAGE.key(key, true), MESSAGE.key(key, false)];
    const [lockDown, lockUp] = tap(NUM_LOCK);
    viewer.send(lockDown, lockUp, lockDown, ...tap(0xffb1), lockUp, ...tap(0xffb3));
  });
  await check('a dead key', 'ô', () => viewer.tap(0xfe52, 0x6f));
  await check('three BackSpace downs and one up', 'ab', () => {
    viewer.type('abcde');
    viewer.send(...[true, true, true, false].map((down) => MESSAGE.key(BACKSPACE, down)));
  });
  for (const layout of ['us', 'de', 'fr']) {
    await check(`held Shift and AltGr on a ${layout} map`, '<@zy1{', async (t) => {
      await useLayout(t, layout);
      viewer.chord(KEY.shift, 0x3c);
      viewer.chord(ALT_GR, 0x40);
      viewer.type('zy1{');
    });
  }
  await check('a shortcut on a Russian map', 'new', async (t) => {
    await useLayout(t, 'ru');
    viewer.type('a word');
    viewer.chord(KEY.control, 0x61);
    viewer.type('new');
  });
  await check(
    'a click keeps its place behind slow text, and Shift+Tab goes back',
    'back',
    async () => {
      viewer.type(range(0x5000, 50));
      viewer.click(300, 400);
      viewer.type('second');
      await expectIn(second, 'second');
      assert.equal(await first.inputValue(), range(0x5000, 50));
      viewer.chord(KEY.shift, KEY.tab);
      viewer.type('back');
    },
  );
  assert.doesNotMatch(gateway.child.stderr, /dropped/);
});

test('random Unicode reaches xterm whole under several layouts, and the map is restored', async (t) => {
  const { x, gateway } = await startSandbox(t);
  const file = join(temporaryFolder(t), 'typed');
  const environment = { DISPLAY: x.display, LC_ALL: 'C.UTF-8' };
  new Child(
    t,
    'xterm',
    ['-u8', '-geometry', '200x60+0+0', '-e', 'sh', '-c', 'cat > "$0"', file],
    environment,
  );
  await x.tool(
    'xdotool',
    'search',
    '--sync',
    '--onlyvisible',
    '--class',
    'xterm',
    'windowfocus',
    '--sync',
  );
  await until('the shell', () => existsSync(file));
  const viewer = await Viewer.connect(t, gateway.socketUrl());
  const random = seededRandom(Number(process.env.SEED ?? 5));
  const blocks = [
    [0x20, 0x7e],
    [0x20, 0x7e],
    [0xa1, 0x17f],
    [0x391, 0x3a1],
    [0x410, 0x44f],
    [0x4e00, 0x9fa5],
    [0x1f600, 0x1f64f],
  ];

  let expected = '';
  let mapBefore;
  const readMap = () => x.tool('xmodmap', '-pk').then((text) => text.match(/^ +\d+\s+0x/gm).length);
  for (const [layout, key] of [
    ['us'],
    ['de', 'Caps_Lock'],
    ['fr', 'Num_Lock'],
    ['us,ru', 'ISO_Next_Group'],
    ['gr'],
  ]) {
    await x.tool('setxkbmap', '-option', 'grp:sclk_toggle', layout);
    if (key) await x.tool('xdotool', 'key', key);
    mapBefore = await readMap();
    const line = String.fromCodePoint(
      ...Array.from({ length: 80 }, () => random(...blocks[random(0, blocks.length - 1)])),
    );
    viewer.type(line);
    viewer.tap(KEY.enter);
    expected += `${line}\n`;
    await until(
      () => `${line}, after ${readFileSync(file)}`,
      () => readFileSync(file, 'utf8').split('\n').length === expected.split('\n').length,
    );
    assert.equal(readFileSync(file, 'utf8'), expected, layout);
  }
  assert.ok((await readMap()) > mapBefore);
  await gateway.child.stop();
  assert.equal(await readMap(), mapBefore);
});
