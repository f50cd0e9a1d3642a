// Every state of the view says what to do, and passes axe-core; and all of it works by keyboard alone.
// SCREENSHOTS=FOLDER also saves a picture of each state.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import axe from 'axe-core';
import { startChromium } from './lib/browser.mjs';
import { startDesk } from './lib/desks.mjs';
import { startInputSandbox } from './lib/gateway.mjs';
import { startPainter } from './lib/painter.mjs';
import { until } from './lib/process.mjs';
import { startFlakyNetwork } from './lib/proxies.mjs';
import { Viewer } from './lib/rfb.mjs';
import { beginPrivateTurn } from './lib/turns.mjs';
import { PHONE, openView, startSite } from './lib/view.mjs';

const REASON = 'Please sign in to the bank, and enter the code that it sends you';
const NEXT_STEP =
  /Keep this page open|Ask whoever|Try again|continue here|what you type is sent|open this link|in a moment/;

for (const [device, options] of Object.entries({ desktop: {}, phone: PHONE })) {
  test(`each state on a ${device}`, async (t) => {
    const { x, gateway } = await startDesk(t, 'fluxbox');
    const window = await startPainter(t, x.display).openApp(1, [50, 50, 800, 500]);
    const browser = await startChromium(t);
    const network = await startFlakyNetwork(t, gateway.port);
    const { links } = await gateway.api('POST', '/stream', { window });
    const view = await openView(t, browser, network.reroute(links.control.url), options);

    async function check(name, { page, element, part, untilState } = view, state = 'live') {
      await untilState(state);
      if (state !== 'live') assert.match(await part('detail').innerText(), NEXT_STEP, name);
      await until(
        'the buttons',
        async () => (await element.locator('[aria-disabled]').count()) === 0,
      );
      await page.evaluate(axe.source);
      for (const colorScheme of ['light', 'dark']) {
        await page.emulateMedia({ colorScheme });
        if (process.env.SCREENSHOTS)
          await page.screenshot({
            path: `${process.env.SCREENSHOTS}/${device}-${name}-${colorScheme}.png`,
            scale: 'css',
          });
        const { violations } = await page.evaluate(() => window.axe.run());
        const found = violations.flatMap(({ id, nodes }) =>
          nodes.map(({ target }) => `${id}: ${target}`),
        );
        assert.deepEqual(found, [], `${name}, ${colorScheme}`);
      }
    }

    await check('watching');
    await check(
      'observing',
      await openView(t, browser, `${links.view.url}&stats&scale=actual`, options),
    );
    await gateway.api('POST', '/control/requests', {
      reason: REASON.repeat(device === 'phone' ? 3 : 1),
    });
    await view.says('The agent needs you');
    await check('asked');
    await view.part('accept').click();
    await view.untilDriving();
    await check('driving');
    await view.element.evaluate((element) => element.blur());
    await check('driving-without-keys');
    for (const tray of device === 'phone' ? ['fill', 'keys'] : ['fill']) {
      await view.part(`open-${tray}`).click();
      await check(tray);
      await view.part(`close-${tray}`).click();
    }
    const second = await openView(t, view.page.context(), network.reroute(links.control.url), {
      state: 'private',
    });
    await check('other-tab', second, 'private');
    await second.page.close();
    network.setDown(true);
    network.cut();
    await check('offline-in-turn', view, 'reconnecting');
    network.setDown(false);
    await view.untilDriving();
    await view.button('Done').click();
    await view.button('Take over').click();
    await view.untilDriving();
    await check('own-turn');
    await view.button('Hand back').click();
    await gateway.untilControl({ holder: 'agent' });

    await beginPrivateTurn(gateway, await Viewer.connect(t, gateway.socketUrl(links.control.key)));
    await check('private', view, 'private');
    await gateway.api('POST', '/control/release');
    await x.tool('xdotool', 'windowminimize', window);
    await check('minimised', view, 'minimised');
    await gateway.api('DELETE', '/stream');
    await check('ended', view, 'ended');
    await view.button('Try again').click();
    await check('waiting', view, 'waiting');
    await gateway.api('POST', '/stream', {});
    await check('invalid', view, 'invalid');
    for (const [state, terms] of Object.entries({ revoked: {}, expired: { ttl_s: 2 } })) {
      const { id, url } = await gateway.api('POST', '/links', { role: 'view', ...terms });
      await view.page.goto(url);
      await view.untilState('live');
      if (state === 'revoked') await gateway.api('DELETE', `/links/${id}`);
      await check(state, view, state);
    }
    await view.element.evaluate((element) => (element.src = ''));
    await check('connecting', view, 'connecting');
  });
}

test('by keyboard alone, the focus is visible, never trapped and never lost', async (t) => {
  const { painter, gateway } = await startInputSandbox(t);
  const browser = await startChromium(t);
  for (const attributes of ['', 'takeover="button"', 'toolbar="none"']) {
    const site = await startSite(t, {
      '/': `<!doctype html><script type="module" src="${gateway.url}/porthole-view.js"></script>
        <button id="before" autofocus>Before</button><porthole-view ${attributes} src="${gateway.links.control}"></porthole-view><button id="after">After</button>`,
    });
    const view = await openView(t, browser, site);
    const { keyboard } = view.page;
    const where = () =>
      view.page.evaluate(() => {
        const { activeElement: outer } = document;
        const inner = outer.shadowRoot?.activeElement;
        if (!inner) return outer.id || 'nowhere';
        const ring = { field: inner.closest('#screen'), frame: inner }[inner.id];
        const style = ring
          ? getComputedStyle(ring, '::after').borderTopStyle
          : getComputedStyle(inner).outlineStyle;
        return style === 'none' ? `unseen on ${inner.id}` : inner.id;
      });
    async function goTo(id, keys = 'Tab') {
      for (let left = 12; (await where()) !== id; left--) {
        assert.ok(left > 0, `${keys} does not lead to ${id}, with ${attributes}`);
        await keyboard.press(keys);
        assert.doesNotMatch(await where(), /nowhere|unseen/);
      }
    }
    const untilAt = (id) =>
      until(
        async () => `the focus on ${id}, not ${await where()}`,
        async () => (await where()) === id,
      );

    await goTo('after');
    await goTo('before', 'Shift+Tab');
    const { id } = await gateway.api('POST', '/control/requests', { reason: REASON });
    await view.says(REASON);
    await goTo('accept');
    await keyboard.press('Enter');
    await untilAt('field');
    const typed = painter.typed();
    await keyboard.type('a\tb');
    await painter.expectTyped(`${typed}ab`);
    await keyboard.press('Shift+Escape');

    if (!attributes.includes('none')) {
      await untilAt('open-fill');
      await keyboard.press('Enter');
      await untilAt('username');
      await keyboard.press('Escape');
      await untilAt('field');
      await keyboard.press('Shift+Escape');
    }
    await goTo('after');
    await goTo('done', 'Shift+Tab');
    await keyboard.press('Enter');
    await gateway.untilEvent({ type: 'control_request_ended', request: id, state: 'done' });
    await untilAt('frame');
    await goTo('after');
    assert.equal((await gateway.api('GET', '/control')).holder, 'agent');
  }
});
