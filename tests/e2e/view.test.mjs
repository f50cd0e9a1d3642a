// The gateway's page: its states, and the takeover as a person sees it.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startChromium } from './lib/browser.mjs';
import { startDesk } from './lib/desks.mjs';
import { startGateway, startInputSandbox } from './lib/gateway.mjs';
import { freePort, temporaryFolder, until } from './lib/process.mjs';
import { startFlakyNetwork } from './lib/proxies.mjs';
import { Viewer } from './lib/rfb.mjs';
import { newPage } from './lib/viewers.mjs';
import { openView } from './lib/view.mjs';

const HTML = '<img src=x onerror="window.ran=1"><b>&amp;</b>';

/** Timers stand still until the test moves them. */
async function stopClock(page) {
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(3_600_000);
}

test('the page', async (t) => {
  const { painter, gateway } = await startInputSandbox(t);
  const browser = await startChromium(t);
  const makeLink = (terms) => gateway.api('POST', '/links', { role: 'control', ...terms });
  const ask = (reason) => gateway.api('POST', '/control/requests', { reason });
  const outcome = async ({ id }) => (await gateway.api('GET', `/control/requests/${id}`)).state;
  t.afterEach(() => gateway.api('POST', '/control/release'));

  await t.test(
    'keeps the key out of requests and the address bar, and a reload works',
    async (t) => {
      const urls = [];
      const view = await openView(t, browser, gateway.links.control, {
        prepare: (page) =>
          page
            .on('request', (each) => urls.push(each.url()))
            .on('websocket', (each) => urls.push(each.url())),
      });
      assert.equal(view.page.url(), `${gateway.url}/`);
      await view.page.reload();
      await painter.untilShownBy(view);
      for (const url of urls)
        assert.ok(
          new URL(url).port === String(gateway.port) && !url.includes(gateway.keys.control),
          url,
        );

      await view.page.goto(gateway.links.view);
      await view.says('View only');
      assert.equal(view.page.url(), `${gateway.url}/`);
    },
  );

  await t.test('says that an address without its key lacks one', async (t) => {
    const page = await newPage(t, browser);
    await page.goto(gateway.url);
    await page.getByText('It has no key').waitFor();
  });

  await t.test("takes links to noVNC's entry pages, with websockify's token", async (t) => {
    const token = gateway.keys.control;
    for (const path of [
      `/vnc_auto.html?view_only=yes&token=${token}`,
      `/vnc_lite.html?view_only=True&path=${encodeURIComponent(`?token=${token}`)}`,
      `/vnc.html?view_only=1&path=vnc/websockify?token=${token}`,
      `/vnc.html?view_only=1#path=websockify%3Ftoken%3D${token}&autoconnect=1`,
    ]) {
      const view = await openView(t, browser, gateway.url + path);
      assert.ok(!view.page.url().includes(token));
      await view.says('View only');
      await view.page.close();
    }
  });

  await t.test('takes a link in the style of E2B Desktop', async (t) => {
    const query = 'autoconnect=true&view_only=true&resize=off';
    const view = await openView(
      t,
      browser,
      `${gateway.url}/vnc.html?${query}&password=${gateway.keys.control}`,
    );
    assert.equal(view.page.url(), `${gateway.url}/vnc.html?${query}`);
    await view.click(100, 100);
    await view.says('This view can only watch');
    assert.equal((await view.part('picture').boundingBox()).width, 800);
    await view.button('Actual size').click();
    assert.ok((await view.part('picture').boundingBox()).width > 800);
    await view.button('Full screen').click();
    await view.page.waitForFunction(
      () => document.fullscreenElement?.localName === 'porthole-view',
    );
  });

  await t.test(
    'shows who drives and who watches; a click takes over, and hovering does not',
    async (t) => {
      const ada = await openView(t, browser, (await makeLink({ label: HTML })).url);
      const observer = await openView(t, browser, gateway.links.view);
      await ada.says('2 watching');
      await observer.says('The agent is driving');
      assert.deepEqual(await observer.buttons(), ['Actual size', 'Full screen']);

      const { pointer } = await gateway.api('GET', '/screen');
      await ada.page.mouse.move(300, 300);
      assert.deepEqual((await gateway.api('GET', '/screen')).pointer, pointer);
      await ada.click(120, 340, { button: 'right' });
      await ada.says('You are driving');
      await observer.says(`${HTML} is driving`);
      assert.deepEqual(
        painter.events().findLast(({ down }) => down),
        { kind: 'button', down: true, code: 3, x: 120, y: 340 },
      );

      await ada.button('Hide the screen from everyone else').click();
      await observer.untilState('private');
      await ada.button('Hide the screen from everyone else').click();
      await observer.untilState('live');
      await ada.button('Hand back').click();
      await gateway.untilControl({ holder: 'agent' });
    },
  );

  await t.test('drags, and scrolls both ways', async (t) => {
    const view = await openView(t, browser, gateway.links.control);
    const start = painter.events().length;
    const [from, to] = [await view.locate(50, 60), await view.locate(400, 300)];
    await view.page.mouse.move(from.x, from.y);
    await view.page.mouse.down();
    await view.page.mouse.move(to.x, to.y);
    await view.page.mouse.up();
    await view.page.mouse.wheel(0, 240);
    await view.page.mouse.wheel(-120, 0);
    await until('the wheel', () => painter.events().length >= start + 8);
    const events = painter.events().slice(start);
    assert.deepEqual(
      events.slice(0, 2).map(({ x, y }) => [x, y]),
      [
        [50, 60],
        [400, 300],
      ],
    );
    assert.deepEqual(
      events.filter(({ down }) => down).map(({ code }) => code),
      [1, 5, 5, 6],
    );
  });

  await t.test('with takeover=button, nothing but the button takes over', async (t) => {
    const view = await openView(t, browser, `${gateway.links.control}&takeover=button`);
    const [start, typed] = [painter.events().length, painter.typed()];
    await view.click(100, 100);
    await view.page.keyboard.type('no');
    await view.says('Take over first');
    await view.button('Take over').click();
    await view.says('You are driving');
    await view.page.keyboard.type('yes');
    await painter.expectTyped(`${typed}yes`);
    assert.ok(
      painter
        .events()
        .slice(start)
        .every(({ kind }) => kind === 'key'),
    );
  });

  await t.test(
    'a request is a banner, whose reason stays text, and works from the keyboard',
    async (t) => {
      const view = await openView(t, browser, gateway.links.control);
      const observer = await openView(t, browser, gateway.links.view);
      const declined = await ask(HTML);
      for (const each of [view, observer])
        await each.element.getByRole('alert').getByText(HTML).waitFor();
      assert.deepEqual(await observer.buttons(), ['Actual size', 'Full screen']);
      await view.button('Decline').click();
      await view.part('banner').waitFor({ state: 'hidden' });
      assert.equal(await outcome(declined), 'declined');

      const done = await ask('Again');
      const focused = () => view.element.evaluate(({ shadowRoot }) => shadowRoot.activeElement.id);
      await view.button('Decline').waitFor();
      await view.element.evaluate((element) => element.focus());
      await view.page.keyboard.press('Shift+Tab');
      assert.equal(await focused(), 'accept');
      await view.page.keyboard.press('Enter');
      await until('the keyboard to be taken', async () => (await focused()) === 'field');
      await view.page.keyboard.press('Shift+Escape');
      assert.equal(await focused(), 'open-fill');
      await view.button('Done').press('Enter');
      await view.part('banner').waitFor({ state: 'hidden' });
      assert.equal(await outcome(done), 'done');
      assert.equal(await view.page.evaluate(() => window.ran), undefined);
    },
  );

  await t.test(
    'a hidden tab takes no frames, and calls out in its title and by a notification',
    async (t) => {
      const view = await openView(t, browser, gateway.links.control, {
        permissions: ['notifications'],
        prepare: (page) =>
          page.addInitScript(() => {
            window.Notification = new Proxy(Notification, {
              construct: (Real, words) => (window.notified = new Real(...words)),
            });
          }),
      });
      await painter.untilShownBy(view);
      const before = await view.picture();
      await view.setHidden(true);
      await view.element.evaluate((element) =>
        element.takeOver({ private: false }).then(() => element.handBack()),
      );
      await painter.ask('draw', 0, 0, 0, 300, 300, 'text', 5, 0, 0);
      await painter.untilShownBy(await Viewer.connect(t, gateway.socketUrl()));
      await ask('A code, please');
      await view.page.waitForFunction(() => document.title === '● The agent needs you · Porthole');
      assert.equal(await view.page.evaluate(() => window.notified.body), 'A code, please');
      assert.ok((await view.picture()).rgb.equals(before.rgb));

      await view.setHidden(false);
      await painter.untilShownBy(view);
      assert.equal(await view.page.title(), 'Porthole');
    },
  );

  await t.test('the overlay gives rate, bandwidth and round trip', async (t) => {
    const view = await openView(t, browser, `${gateway.links.view}&stats`);
    let seed = 0;
    await until('figures', async () => {
      await painter.ask('draw', 0, 0, 0, 300, 300, 'text', seed++, 0, 0);
      return /^[1-9]\d* fps · [1-9][\d.]* [kM]bit\/s · \d+ ms$/.test(
        await view.part('stats').textContent(),
      );
    });
  });

  await t.test(
    'a held turn goes on after a reload; the network or the tab returning reconnects at once',
    async (t) => {
      const network = await startFlakyNetwork(t, gateway.port);
      const url = (await makeLink({ single_use: true })).url.replace(gateway.port, network.port);
      const view = await openView(t, browser, url, { prepare: stopClock });
      await view.button('Take over').click();
      await view.says('You are driving');
      await view.page.reload();
      await view.says('You are driving');
      for (const comeBack of [
        () => view.page.evaluate(() => dispatchEvent(new Event('online'))),
        () => view.setHidden(false),
      ]) {
        network.cut();
        await view.untilState('reconnecting');
        await comeBack();
        await view.says('You are driving');
      }
    },
  );

  await t.test('a gateway that has gone silent is noticed', async (t) => {
    const view = await openView(t, browser, gateway.links.view, { prepare: stopClock });
    gateway.child.process.kill('SIGSTOP');
    await view.page.clock.runFor(13_100).finally(() => gateway.child.process.kill('SIGCONT'));
    await view.untilState('reconnecting');
    await view.page.clock.resume();
    await view.untilState('live');
  });

  await t.test('a dead link says why, drops the picture, and does not retry', async (t) => {
    let sockets = 0;
    const link = await makeLink();
    const prepare = (page) => stopClock(page.on('websocket', () => sockets++));
    const view = await openView(t, browser, link.url, { prepare });
    await gateway.api('DELETE', `/links/${link.id}`);
    await view.untilState('revoked');
    await view.page.clock.runFor(60_000);
    await view.setHidden(false);
    assert.deepEqual([await view.element.locator('canvas').count(), sockets], [0, 2]);

    await view.page.goto((await makeLink({ ttl_s: 3 })).url);
    await view.says('This link has expired');
  });
});

test('it waits for the stream, and outlives a restart if its key does', async (t) => {
  const { x, painter, gateway: unused } = await startInputSandbox(t);
  await unused.child.stop();
  const [keyFile, key] = [join(temporaryFolder(t), 'key'), 'a-standing-key-0123456789'];
  writeFileSync(keyFile, key);
  const flags = ['--listen', `127.0.0.1:${await freePort()}`, '--control-key-file', keyFile];
  const first = await startGateway(t, x.display, [...flags, '--no-stream']);
  const browser = await startChromium(t);
  const standing = await openView(t, browser, `${first.url}/#key=${key}`, { state: 'waiting' });
  const { links } = await first.api('POST', '/stream', {});
  await standing.untilState('live');
  const dying = await openView(t, browser, links.view.url);

  await first.child.stop();
  for (const view of [standing, dying]) await view.untilState('reconnecting');
  await painter.ask('draw', 0, 0, 0, 300, 300, 'text', 1, 0, 0);
  const second = await startGateway(t, x.display, flags);
  await painter.untilShownBy(standing);
  await dying.says('no longer valid');

  await second.api('DELETE', '/stream');
  await standing.says('The stream has ended');
  await second.api('POST', '/stream', {});
  await standing.button('Try again').click();
  await standing.untilState('live');
});

test('one window: its title stays text, and it is said when it is minimised or closed', async (t) => {
  const { x, gateway, cover } = await startDesk(t, 'fluxbox');
  const window = await cover(1, [100, 100, 400, 300]);
  const { links } = await gateway.api('POST', '/stream', { window });
  const view = await openView(t, await startChromium(t), links.view.url);
  await x.tool('xdotool', 'set_window', '--name', HTML, window);
  await view.says(HTML);
  assert.equal(await view.page.title(), `${HTML} · Porthole`);
  assert.equal(await view.element.locator('img, b').count(), 0);

  await x.tool('xdotool', 'windowminimize', window);
  await view.says('The window is minimised');
  await x.tool('xdotool', 'windowclose', window);
  await view.says('Its window was closed');
});
