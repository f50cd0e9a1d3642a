// The picture neither moves under a held button, nor blinks when its size changes.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startChromium } from './lib/browser.mjs';
import { findColour, startDesk } from './lib/desks.mjs';
import { startPainter } from './lib/painter.mjs';
import { until } from './lib/process.mjs';
import { startSlowLink } from './lib/proxies.mjs';
import { startBrowserSandbox } from './lib/sign-in.mjs';
import { openView } from './lib/view.mjs';

/** Where the picture's first pixel is in the browser's window, and how large one pixel is. */
const placeOf = (view) =>
  view.element.evaluate(({ shadowRoot }) => {
    const canvas = shadowRoot.querySelector('canvas');
    const { x, y, width } = canvas.getBoundingClientRect();
    return [x, y, (100 * width) / canvas.width].map(Math.round);
  });

test('a menu that opens under the right button, near the edge, fires no item', async (t) => {
  const { gateway, inner, links, browser } = await startBrowserSandbox(t, '<p>A page');
  const view = await openView(t, browser, links.control.url);
  const { width, height } = await gateway.api('GET', '/stream');
  const untilWidth = (test) => until('a size', async () => test((await view.picture()).width));
  await untilWidth((now) => now === width);
  await inner.evaluate(() => (window.isUntouched = true));
  const point = await view.locate(width - 30, height - 30);
  const before = await placeOf(view);

  await view.page.mouse.move(point.x, point.y);
  await view.page.mouse.down({ button: 'right' });
  await untilWidth((now) => now > width);
  assert.deepEqual(await placeOf(view), before);
  await gateway.api('POST', '/control/requests', { reason: 'A banner comes', private: false });
  await view.says('A banner comes');
  assert.deepEqual(await placeOf(view), before);
  const { pointer } = await gateway.api('GET', '/screen');
  await view.page.mouse.move(point.x + 0.1, point.y);
  await view.page.mouse.up({ button: 'right' });

  await until('the menu to be fitted in', async () => (await placeOf(view))[2] < before[2]);
  await view.page.keyboard.press('Escape');
  await untilWidth((now) => now === width);
  assert.deepEqual((await gateway.api('GET', '/screen')).pointer, pointer);
  assert.deepEqual(
    [await inner.evaluate(() => window.isUntouched), inner.context().pages().length],
    [true, 1],
  );
});

test('one window', async (t) => {
  const { x, gateway, describe } = await startDesk(t, 'fluxbox');
  const painter = startPainter(t, x.display);
  const [RED, GREEN, BLUE] = [0xc00000, 0x00c000, 0x0000c0];
  async function open(number, box, colour, owner) {
    const id = await painter.openApp(number, box, 'flat', colour, owner);
    await until('it to be shown', async () => (await describe(id))?.minimised === false);
    return id;
  }
  const small = await open(1, [400, 300, 300, 200], RED);
  const large = await open(2, [50, 50, 600, 500], GREEN);
  const { links } = await gateway.api('POST', '/stream', { window: small });
  const port = await startSlowLink(t, gateway.port, { roundTripMs: 200 });
  const view = await openView(
    t,
    await startChromium(t),
    links.control.url.replace(gateway.port, port),
  );
  const untilColour = (colour) =>
    until('the picture', async () => findColour(await view.picture(), colour));
  await untilColour(RED);

  await t.test('grows to the left and up only once the button is released', async () => {
    const point = await view.locate(20, 20);
    const { presses } = painter.followPresses();
    await view.page.mouse.move(point.x, point.y);
    await view.page.mouse.down();
    await until('the press', () => presses().length > 0);
    await open(3, [330, 250, 150, 120], BLUE, 1);
    await untilColour(BLUE);
    assert.equal((await view.picture()).width, 300);
    await view.page.mouse.up();
    await until('it to grow', async () => (await view.picture()).width > 300);
    assert.deepEqual(painter.events().at(-1), { ...presses()[0], down: false });
    await painter.ask('close', 3);
    await until('it to shrink', async () => (await view.picture()).width === 300);
    await view.element.evaluate((element) => element.handBack());
  });

  await t.test('is switched for another from one frame to the next', async () => {
    await view.element.evaluate(({ shadowRoot }) => {
      window.seen = [];
      const look = () => {
        const canvas = shadowRoot.querySelector('canvas');
        const { data } = canvas
          .getContext('2d')
          .getImageData(canvas.width - 5, canvas.height - 5, 1, 1);
        const frame = `${canvas.width} ${data.join()}`;
        if (window.seen.at(-1) !== frame) window.seen.push(frame);
        requestAnimationFrame(look);
      };
      look();
    });
    for (const [window, colour] of [
      [large, GREEN],
      [small, RED],
    ]) {
      await gateway.api('PATCH', '/stream', { window });
      await untilColour(colour);
    }
    await view.page.evaluate(() => new Promise(requestAnimationFrame));
    assert.deepEqual(await view.page.evaluate(() => window.seen), [
      '300 192,0,0,255',
      '600 0,192,0,255',
      '300 192,0,0,255',
    ]);
  });
});
