// Keys that are held down, through our page and through a stock viewer, and how those end a turn.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startChromium } from './lib/browser.mjs';
import { startInputSandbox } from './lib/gateway.mjs';
import { until } from './lib/process.mjs';
import { startFlakyNetwork } from './lib/proxies.mjs';
import { Viewer } from './lib/rfb.mjs';
import { beginPrivateTurn } from './lib/turns.mjs';
import { openView } from './lib/view.mjs';
import { openNoVnc } from './lib/viewers.mjs';
import { KEY, MESSAGE } from './lib/wire.mjs';

const [END, DELETE] = [0xff57, 0xffff];

test('held keys', async (t) => {
  const { x, painter, gateway } = await startInputSandbox(t);
  const browser = await startChromium(t);
  const untilHeld = (count) => until(`${count} keys down`, () => painter.heldDown() === count);
  t.afterEach(() => gateway.api('POST', '/control/release'));

  await t.test(
    'stay down until a release, a blur, a hidden tab or a dropped connection',
    async (t) => {
      const network = await startFlakyNetwork(t, gateway.port);
      const view = await openView(t, browser, network.reroute(gateway.links.control));
      const { keyboard } = view.page;
      await view.button('Take over').click();
      const letGo = async () => {
        for (const key of ['ArrowUp', 'Shift']) await keyboard.up(key);
      };
      for (const interrupt of [
        letGo,
        () => view.element.evaluate((element) => element.blur()),
        () => view.page.evaluate(() => dispatchEvent(new Event('blur'))),
        () => view.setHidden(true),
        () => network.cut(),
      ]) {
        await view.untilDriving();
        await view.element.evaluate((element) => element.focus());
        const { expectPresses } = painter.followPresses();
        for (const key of ['Shift', 'ArrowUp', 'ArrowUp']) await keyboard.down(key);
        await expectPresses(KEY.shift, 0xff52, 0xff52);
        await untilHeld(2);
        await interrupt();
        await untilHeld(0);
        await letGo();
        await view.setHidden(false);
      }
    },
  );

  await t.test(
    'Alt+Tab to another window leaves no lone Alt, and Shift alone takes no turn',
    async (t) => {
      const view = await openView(t, browser, gateway.links.control);
      const { expectPresses } = painter.followPresses();
      for (const key of ['Shift', 'a', 'Alt', 'b']) await view.page.keyboard.press(key);
      await expectPresses(0x61, 0x62);
    },
  );

  await t.test('are not repeated by X, whose own setting stays as it was', async (t) => {
    await x.tool('xset', 'r', 'rate', 20, 100);
    const viewer = await Viewer.connect(t, gateway.socketUrl());
    const { presses } = painter.followPresses();
    viewer.send(MESSAGE.key(0x61, true));
    await untilHeld(1);
    // A key of another program's, which X does repeat, measures the time.
    await until('repeating', async () => /auto repeat: +on/.test(await x.tool('xset', 'q')));
    await x.tool('xdotool', 'sleep', 0.2, 'keydown', 'b');
    await until('repeats', () => presses().length > 5);
    await x.tool('xdotool', 'keyup', 'b');
    viewer.send(MESSAGE.key(0x61, false));
    assert.equal(presses().filter(({ code }) => code === 0x61).length, 1);

    await x.tool('xset', 'r', 'rate', 660, 25, 'r', 'off');
    viewer.tap(0x63);
    await until('the key', () => presses().at(-1).code === 0x63);
    await gateway.screenshot();
    assert.match(await x.tool('xset', 'q'), /auto repeat: +off/);
  });

  await t.test(
    'stock noVNC is told how to hand back, and its Ctrl+Alt+Del does, also twice',
    async (t) => {
      const { page } = await openNoVnc(t, browser, 1.7, gateway.socketUrl());
      await page.waitForFunction(() => window.seen.length > 0);
      await page.evaluate(() =>
        window.rfb.addEventListener('desktopname', ({ detail }) => (document.title = detail.name)),
      );
      const { id } = await gateway.api('POST', '/control/requests', { reason: 'Sign in' });
      const { presses } = painter.followPresses();
      await page.mouse.click(200, 200);
      await page.waitForFunction(() => /Ctrl\+Alt\+End hands back/.test(document.title));
      await page.evaluate(() => window.rfb.sendCtrlAltDel());
      await gateway.untilEvent({ type: 'control_request_ended', request: id, state: 'done' });
      await page.evaluate(
        () => (window.rfb.sendCtrlAltDel(), window.rfb.clipboardPasteFrom('after')),
      );
      await until(
        'the text',
        async () => (await gateway.api('GET', '/clipboard')).text === 'after',
      );
      assert.equal((await gateway.api('GET', '/control')).holder, 'agent');
      assert.ok(presses().every(({ code }) => code !== DELETE));
    },
  );

  await t.test(
    'Ctrl+Alt+End ends any turn after its keys, and a casual one keeps Ctrl+Alt+Del',
    async (t) => {
      const casual = await Viewer.connect(t, gateway.socketUrl());
      const { expectPresses } = painter.followPresses();
      casual.chord(KEY.control, KEY.alt, DELETE);
      await expectPresses(KEY.control, KEY.alt, DELETE);
      casual.chord(KEY.control, KEY.alt, END);
      await gateway.untilControl({ holder: 'agent' });

      const viewer = await Viewer.connect(t, gateway.socketUrl());
      const { id } = await beginPrivateTurn(gateway, viewer);
      const typed = painter.typed();
      viewer.type('x'.repeat(500));
      viewer.chord(KEY.control, KEY.alt, END);
      await gateway.untilEvent({ type: 'control_request_ended', request: id, state: 'done' });
      await painter.expectTyped(typed + 'x'.repeat(500));
    },
  );
});
