// One window of real programs: Chromium, GTK and xterm.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { startSandboxChromium } from './lib/browser.mjs';
import { MANAGERS, MARKER, findColour, startDesk } from './lib/desks.mjs';
import { Child, temporaryFolder, until } from './lib/process.mjs';
import { listenOnLoopback } from './lib/viewers.mjs';
import { KEY, MESSAGE } from './lib/wire.mjs';

const ESCAPE = 0xff1b;

/** Each control has a colour by which the viewer finds it, as a person would by eye. */
const COLOUR = {
  select: 0xffd700,
  option: 0x00e0e0,
  signIn: 0x00c000,
  file: 0x2040ff,
  name: 0xff8800,
  corner: 0x804000,
};
const css = (colour) =>
  `background: #${colour.toString(16).padStart(6, '0')}; border: 0; appearance: none; outline: 0;`;
const PAGES = {
  '/': `<title>Main page</title><style>body > * { display: block; width: 200px; height: 40px; margin: 8px }</style>
    <button style="${css(COLOUR.signIn)}" onclick="open('/popup', 'p', 'width=300,height=200,left=620,top=330')"></button>
    <label style="${css(COLOUR.file)}"><input type="file" hidden></label>
    <select style="${css(COLOUR.select)}">${'<option>plain'.repeat(17)}<option style="${css(COLOUR.option)}">last</select>
    <div style="${css(COLOUR.corner)} position: fixed; right: 20px; bottom: 20px; width: 30px"></div>`,
  '/popup': `<form onsubmit="opener.signedInAs = this[0].value; window.close()"><input style="${css(COLOUR.name)} height: 60px"></form>`,
  '/sibling': `<title>Sibling</title><body style="${css(MARKER)}">`,
};

for (const manager of MANAGERS) {
  test(`real programs, under ${manager}`, async (t) => {
    const { x, environment, gateway, other, untilWindow, cover, watch } = await startDesk(
      t,
      manager,
    );

    await t.test('Chromium', async (t) => {
      const site = createServer(({ url }, response) =>
        response.setHeader('Content-Type', 'text/html').end(PAGES[url]),
      );
      const origin = `http://127.0.0.1:${await listenOnLoopback(t, site)}`;
      const browser = await startSandboxChromium(
        t,
        environment,
        '--window-size=700,450',
        '--window-position=60,60',
      );
      const page = await browser.newPage({ viewport: null });
      await page.goto(origin);
      const window = await untilWindow({ title: 'Main page' });
      await cover(1, [0, 0, 900, 700]);
      const viewer = await watch(t, window.id);
      const untilOwnSize = () =>
        viewer.untilSize(
          'it to shrink back',
          (width, height) => width === window.width && height === window.height,
        );
      const untilGrown = () =>
        viewer.untilSize(
          'it to grow',
          (width, height) => width > window.width || height > window.height,
        );
      async function click(colour, button) {
        const [left, top] = await viewer.untilColour(colour);
        viewer.click(left + 10, top + 8, button);
      }

      await t.test('a <select>', async () => {
        await click(COLOUR.select);
        await untilGrown();
        await click(COLOUR.option);
        await page.waitForFunction(() => document.querySelector('select').value === 'last');
        await untilOwnSize();
      });

      await t.test('a context menu', async () => {
        await click(COLOUR.corner, 3);
        await untilGrown();
        viewer.tap(ESCAPE);
        await untilOwnSize();
      });

      await t.test('a sign-in popup', async () => {
        await click(COLOUR.signIn);
        await untilGrown();
        await click(COLOUR.name);
        const popup = await until('the popup', () => page.context().pages()[1]);
        await popup.waitForFunction(
          () => document.activeElement.tagName === 'INPUT' && document.hasFocus(),
        );
        viewer.type('Ada@example');
        viewer.tap(KEY.enter);
        await page.waitForFunction(() => window.signedInAs === 'Ada@example');
        await untilOwnSize();
      });

      await t.test('the file dialog', async (t) => {
        const file = join(temporaryFolder(t), 'chosen.txt');
        writeFileSync(file, '');
        await click(COLOUR.file);
        await untilGrown();
        await untilWindow({ title: 'Open File' });
        viewer.type(file);
        await until('the file to be chosen', async () => {
          const isOpen = (await gateway.api('GET', '/windows?title=Open+File')).windows.length > 0;
          if (isOpen) viewer.chord(KEY.alt, 0x6f); // Alt+O, since Chromium makes Enter cancel
          return page.evaluate(
            () => document.querySelector('input').files[0]?.name === 'chosen.txt',
          );
        });
        await untilOwnSize();
      });

      await t.test('never another window of the same browser', async () => {
        const sibling = await browser.newPage({ viewport: null });
        await sibling.goto(`${origin}/sibling`);
        await untilWindow({ title: 'Sibling' });
        await page.evaluate(() => (document.body.style.background = '#123456'));
        await click(COLOUR.select);
        await untilGrown();
        await viewer.untilColour(0x123456);
      });
      assert.deepEqual(other.events(), []);
      await other.ask('close', 1);
    });

    await t.test('a GTK3 window is cropped to its content, and its menu shows', async (t) => {
      new Child(t, 'gtk3-demo', ['--run=entry_completion'], { ...environment, GTK_CSD: '1' });
      const window = await untilWindow({ title: 'Entry Completion' });
      const shadow = await x.tool('xprop', '-id', window.id, '_GTK_FRAME_EXTENTS');
      assert.equal(/= [1-9]/.test(shadow), manager === 'xfwm4', shadow);
      const viewer = await watch(t, window.id);
      const isLit = ([column, row]) =>
        viewer.picture().rgb[3 * (row * viewer.width + column) + 1] > 60;
      await until('light up to every edge', () =>
        [
          [2, window.height - 20],
          [window.width - 3, window.height - 20],
          [50, window.height - 3],
          [50, 2],
        ].every(isLit),
      );

      viewer.click(window.width - 30, window.height - 22, 3);
      await viewer.untilSize('the menu', (_, height) => height > window.height + 50);
      viewer.tap(ESCAPE);
      await viewer.untilSize('it to close', (_, height) => height === window.height);
    });

    await t.test('xterm takes a line while covered, and its menu shows', async (t) => {
      const file = join(temporaryFolder(t), 'typed');
      const menuColour = ['-xrm', '*SimpleMenu*background: #00c000'];
      new Child(
        t,
        'xterm',
        [...menuColour, '-geometry', '40x8+100+100', '-e', 'sh', '-c', 'cat > "$0"', file],
        environment,
      );
      const window = await untilWindow({ class: 'xterm' });
      await until('the shell', () => existsSync(file));
      await cover(1, [0, 0, 900, 700]);
      const viewer = await watch(t, window.id);
      await viewer.untilColour(0xffffff);
      viewer.type('Only for xterm');
      viewer.tap(KEY.enter);
      await until('the line', () => readFileSync(file, 'utf8') === 'Only for xterm\n');

      viewer.send(MESSAGE.key(KEY.control, true), MESSAGE.pointer(150, 50, 4));
      await viewer.untilColour(0x00c000);
      viewer.send(MESSAGE.pointer(0, 0, 4), MESSAGE.pointer(0, 0), MESSAGE.key(KEY.control, false));
      await until(
        'the menu to go',
        () => !findColour(viewer.picture(), 0x00c000) && viewer.height === window.height,
      );
      assert.deepEqual(other.events(), []);
    });
  });
}
