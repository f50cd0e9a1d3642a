// The mouse's back and forward buttons, which X numbers 8 and 9.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startChromium } from './lib/browser.mjs';
import { startInputSandbox } from './lib/gateway.mjs';
import { until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { openView } from './lib/view.mjs';
import { openNoVnc } from './lib/viewers.mjs';
import { MESSAGE } from './lib/wire.mjs';

const [BACK, FORWARD] = [1 << 7, 1 << 8];
const EXTENDED = { encodings: ['tight', 'fence', 'extendedMouseButtons'] };

/** Playwright's mouse has only three buttons, so these go through the DevTools protocol. */
async function sideButtonsOf(page) {
  const session = await page.context().newCDPSession(page);
  const send = (type, button, point, buttons) =>
    session.send('Input.dispatchMouseEvent', { type, button, buttons, clickCount: 1, ...point });
  const down = (button, point) => send('mousePressed', button, point, button === 'back' ? 8 : 16);
  const up = (button, point) => send('mouseReleased', button, point, 0);
  return { down, up, click: (...how) => down(...how).then(() => up(...how)) };
}

test('back and forward', async (t) => {
  const { painter, gateway } = await startInputSandbox(t);
  const browser = await startChromium(t);
  const untilReleased = () => until('every button to be up', () => painter.heldDown() === 0);
  t.afterEach(() => gateway.api('POST', '/control/release'));

  await t.test('are confirmed once, refused to an observer, and never left down', async (t) => {
    const { expectPresses } = painter.followPresses();
    const observer = await Viewer.connect(t, gateway.socketUrl(gateway.keys.view), EXTENDED);
    observer.send(MESSAGE.extendedPointer(5, 5, BACK | FORWARD));
    await observer.sync();

    const viewer = await Viewer.connect(t, gateway.socketUrl(), EXTENDED);
    await painter.untilShownBy(viewer);
    viewer.send(MESSAGE.extendedPointer(9, 9, FORWARD));
    await expectPresses(9);
    await gateway.api('POST', '/control/release');
    await untilReleased();
    assert.equal(viewer.rects('extendedMouseButtons').length, 1);

    viewer.send(MESSAGE.pointer(9, 9), MESSAGE.extendedPointer(9, 9, 1 | BACK | FORWARD));
    await expectPresses(9, 1, 8, 9);
    await viewer.close();
    await untilReleased();
  });

  await t.test('come from stock noVNC', async (t) => {
    const stock = await openNoVnc(t, browser, '1.7', gateway.socketUrl());
    await painter.untilShownBy(stock);
    const { expectPresses } = painter.followPresses();
    const mouse = await sideButtonsOf(stock.page);
    for (const button of ['back', 'forward']) await mouse.click(button, { x: 400, y: 300 });
    await expectPresses(8, 9);
    await untilReleased();
  });

  await t.test(
    "come from the view, and leave the page's history to who does not drive",
    async (t) => {
      const view = await openView(t, browser, gateway.links.control);
      await view.untilPainted();
      await view.page.evaluate(() => {
        for (const step of [1, 2, 3, 4]) history.pushState(step, '');
        window.visited = [];
        window.onpopstate = ({ state }) => window.visited.push(state);
      });
      const { expectPresses } = painter.followPresses();
      const mouse = await sideButtonsOf(view.page);
      const [picture, margin] = [await view.locate(400, 300), { x: 2, y: 350 }];
      for (const button of ['back', 'forward']) await mouse.click(button, picture);
      await expectPresses(8, 9);
      await view.untilDriving();
      await mouse.click('back', margin);

      // Someone else has the turn by the time that this one comes up.
      await mouse.down('back', picture);
      await expectPresses(8, 9, 8);
      await gateway.api('POST', '/control/release');
      await untilReleased();
      (await Viewer.connect(t, gateway.socketUrl())).click(5, 5);
      await until('the other driver', () =>
        view.element.evaluate(({ control }) => !['you', 'agent'].includes(control.driver)),
      );
      await mouse.up('back', picture);
      await expectPresses(8, 9, 8, 1);
      assert.deepEqual(await view.page.evaluate(() => window.visited), []);

      await mouse.click('back', picture);
      await view.page.waitForFunction(() => window.visited.length > 0);
      assert.deepEqual(await view.page.evaluate(() => window.visited), [3]);
    },
  );
});
