// The view on an emulated phone.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startChromium } from './lib/browser.mjs';
import { startInputSandbox } from './lib/gateway.mjs';
import { until } from './lib/process.mjs';
import { PHONE, openView, startSite } from './lib/view.mjs';
import { KEY } from './lib/wire.mjs';

const [BACKSPACE, ESCAPE, LEFT] = [0xff08, 0xff1b, 0xff51];

test('a phone', async (t) => {
  const { x, painter, gateway } = await startInputSandbox(t, { flags: ['--allow-resize'] });
  const browser = await startChromium(t);
  const app = await startSite(t, {
    '/': `<!doctype html><meta name="viewport" content="width=device-width"><body style="margin: 0; padding: 400px 0 900px">
      <script type="module" src="${gateway.url}/porthole-view.js"></script><porthole-view src="${gateway.links.control}"></porthole-view>`,
  });

  async function pickUp(t, url = gateway.links.control) {
    await gateway.api('POST', '/control/release');
    const view = await openView(t, browser, url, PHONE);
    const devTools = await view.page.context().newCDPSession(view.page);
    const touch = (type, touchPoints, timestamp) =>
      devTools.send('Input.dispatchTouchEvent', { type, touchPoints, timestamp });
    return {
      view,
      devTools,
      ...painter.followPresses(),
      /** Each finger is `[from, to]`, in the browser's window. */
      async swipe(fingers, restS = 0) {
        const at = (part) =>
          fingers.map(([from, to], id) => ({
            id,
            x: from.x + part * (to.x - from.x),
            y: from.y + part * (to.y - from.y),
          }));
        await touch('touchStart', at(0), Date.now() / 1000 - restS);
        for (let step = 1; step <= 8; step++) await touch('touchMove', at(step / 8));
        await touch('touchEnd', []);
      },
    };
  }

  await t.test(
    'a tap clicks, a long press is a right click or a drag, and a drag scrolls',
    async (t) => {
      const { view, presses, expectPresses, swipe } = await pickUp(t);
      const [low, high] = [await view.locate(200, 450), await view.locate(200, 130)];
      await view.page.touchscreen.tap(low.x, low.y);
      await view.says('You are driving');
      await swipe([[high, high]], 1);
      await swipe([[low, high]], 1);
      await swipe([[low, high]]);
      await expectPresses(1, 3, 1, 5, 5, 5);
      assert.ok(Math.abs(presses()[0].x - 200) <= 2 && Math.abs(presses()[0].y - 450) <= 2);
      assert.equal(painter.heldDown(), 0);
    },
  );

  await t.test('two fingers zoom and pan, and a tap still lands on its pixel', async (t) => {
    const { view, presses, expectPresses, swipe } = await pickUp(t);
    const before = await view.locate(600, 300);
    const beside = (dx) => ({ x: before.x + dx, y: before.y });
    await swipe([
      [beside(-20), beside(-160)],
      [beside(20), beside(-40)],
    ]);
    assert.ok(
      Math.abs((await view.part('picture').boundingBox()).width - 3 * PHONE.viewport.width) < 30,
    );
    const after = await view.locate(600, 300);
    assert.ok(Math.abs(after.x - (before.x - 100)) < 5, `it is at ${after.x}, from ${before.x}`);
    assert.equal(await view.page.evaluate(() => visualViewport.scale), 1);
    await view.page.touchscreen.tap(after.x, after.y);
    await expectPresses(1);
    assert.ok(Math.abs(presses()[0].x - 600) <= 1);
  });

  await t.test(
    'the keyboard types, corrects itself, and has the keys that a phone lacks',
    async (t) => {
      const { view, devTools, expectPresses } = await pickUp(t);
      await view.button('Keyboard').tap();
      await view.page.keyboard.insertText('tha');
      await devTools.send('Input.imeSetComposition', {
        text: 'the',
        selectionStart: 3,
        selectionEnd: 3,
        replacementStart: 0,
        replacementEnd: 3,
      });
      for (const name of ['Tab', 'Esc', 'Left', 'Enter']) await view.button(name).tap();
      await view.page.keyboard.insertText('😀');
      await expectPresses(
        ...Buffer.from('tha'),
        BACKSPACE,
        0x65,
        KEY.tab,
        ESCAPE,
        LEFT,
        KEY.enter,
        0x101f600,
      );
      assert.equal(
        await view.element.evaluate(({ shadowRoot }) => shadowRoot.activeElement.inputMode),
        'text',
      );
    },
  );

  await t.test("a password manager's fields are typed, and then emptied", async (t) => {
    const { view, expectPresses } = await pickUp(t);
    await view.button('Fill in a password').tap();
    const password = view.element.locator('[autocomplete=current-password]');
    await view.element.locator('[autocomplete=username]').fill('ada');
    await password.fill('pä55');
    await view.button('Type the username').tap();
    await password.press('Enter');
    await expectPresses(...Buffer.from('adapä55', 'latin1'));
    assert.equal(await password.inputValue(), '');
  });

  await t.test(
    'in an app, swiping past takes nothing over, and the picture stays above the keyboard',
    async (t) => {
      const { view, presses, swipe } = await pickUp(t, app);
      await swipe([[await view.locate(400, 500), await view.locate(400, 300)]]);
      await view.page.waitForFunction(() => scrollY > 0);
      assert.deepEqual([presses(), (await gateway.api('GET', '/control')).holder], [[], 'agent']);

      await view.button('Keyboard').tap();
      await view.showPhoneKeyboard(380);
      await until('all of it to be in sight', async () => {
        const boxes = await Promise.all(
          ['picture', 'keys', 'toolbar'].map((id) => view.part(id).boundingBox()),
        );
        return (
          boxes[0].height > 200 && boxes.every(({ y, height }) => y >= 0 && y + height <= 380.5)
        );
      });
    },
  );

  await t.test('the driver fits the desktop to the phone, until they hand back', async (t) => {
    const { view } = await pickUp(t);
    // Not with xrandr, which fails if the size changes between its questions.
    const size = async () => (await x.tool('xdotool', 'getdisplaygeometry')).split(' ').map(Number);
    await view.button('Take over').tap();
    await view.button('Fit the desktop to this view').tap();
    await until('a tall desktop', async () => (await size())[0] < 600);
    await painter.untilShownBy(view);
    await view.element.evaluate((element) => element.handBack());
    assert.deepEqual(await size(), [800, 600]);
  });
});
