// Links, the viewers that come in with them, and the page's channel.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startChromium } from './lib/browser.mjs';
import { openChannel } from './lib/channel.mjs';
import { startSandbox } from './lib/gateway.mjs';
import { until } from './lib/process.mjs';
import { startFlakyNetwork } from './lib/proxies.mjs';
import { Viewer, openSocket } from './lib/rfb.mjs';
import { canvasPicture, newPage } from './lib/viewers.mjs';
import { KEY, MESSAGE } from './lib/wire.mjs';

test('links', async (t) => {
  const { painter, gateway } = await startSandbox(t);
  const make = (terms) => gateway.api('POST', '/links', { role: 'control', ...terms });
  const refused = (t, url) => assert.rejects(openSocket(t, url), { status: 401 });
  await painter.open(0, [0, 0, 800, 600]);
  await painter.ask('focus', 0);

  await t.test('revoking closes a viewer that is typing, and lifts its keys', async (t) => {
    const [link, other] = [await make({ label: 'Ada' }), await make()];
    const viewer = await Viewer.connect(t, gateway.socketUrl(link.key));
    const bystander = await Viewer.connect(t, gateway.socketUrl(other.key));
    viewer.send(MESSAGE.key(KEY.control, true));
    await until('the key', () => painter.events().length === 1);

    viewer.socket.pause(); // so that it goes on typing, as if it had not heard
    await gateway.api('DELETE', `/links/${link.id}`);
    viewer.type('late');
    bystander.type('z');
    await until('the bystander', () => painter.typed().includes('z'));
    assert.deepEqual(
      painter
        .events()
        .slice(0, 3)
        .map(({ code, down }) => [code, down]),
      [
        [KEY.control, true],
        [KEY.control, false],
        [0x7a, true],
      ],
    );
    viewer.socket.resume();
    assert.deepEqual(await viewer.socket.untilClosed(), { code: 4001, reason: 'link revoked' });
    assert.equal(painter.typed(), 'z');

    await refused(t, gateway.socketUrl(link.key));
    await gateway.untilEvent({ type: 'link_revoked', link: link.id, label: 'Ada' });
    await gateway.expectError([404, 'link_not_found'], 'DELETE', `/links/${link.id}`);
  });

  await t.test('what a revoked viewer had typed ahead is taken back', async (t) => {
    const link = await make();
    const viewer = await Viewer.connect(t, gateway.socketUrl(link.key));
    const bystander = await Viewer.connect(t, gateway.socketUrl());
    const typed = painter.typed();
    await painter.ask('grab');
    viewer.type('x'.repeat(5000));
    await viewer.sync();
    await gateway.api('DELETE', `/links/${link.id}`);
    bystander.type('z');
    await painter.ask('ungrab');
    await until(
      'the bystander',
      () => painter.typed().length > typed.length && painter.typed().endsWith('z'),
    );
    assert.match(painter.typed().slice(typed.length), /^x{0,16}z$/); // those that X had been given
  });

  await t.test('expiry closes viewers, channels and handshakes', async (t) => {
    const link = await make({ ttl_s: 3 });
    assert.ok(Math.abs(Date.parse(link.expires_at) - Date.now() - 3000) < 2000);
    const [viewer, greeting, channel] = await Promise.all([
      Viewer.connect(t, gateway.socketUrl(link.key)),
      openSocket(t, gateway.socketUrl(link.key)),
      openChannel(t, gateway, { key: link.key }),
    ]);
    for (const socket of [viewer.socket, greeting, channel.socket])
      assert.equal((await socket.untilClosed()).code, 4002);
    await gateway.untilEvent({ type: 'link_expired', link: link.id });
    await refused(t, channel.socketUrl);
    assert.equal(
      (await openChannel(t, gateway, { resume: channel.resume })).socket.closure.code,
      4008,
    );
  });

  await t.test('a single-use link lets one viewer in, however many try at once', async (t) => {
    const link = await make({ single_use: true });
    const tries = await Promise.allSettled(
      [1, 2, 3].map(() => Viewer.connect(t, gateway.socketUrl(link.key))),
    );
    const [viewer, ...more] = tries.flatMap(({ value }) => value ?? []);
    assert.deepEqual(more, []);
    const listed = async () =>
      (await gateway.api('GET', '/links')).links.find(({ id }) => id === link.id);
    assert.equal((await listed()).used, true);
    await viewer.close();
    await until('the link to go', async () => !(await listed()));
    await refused(t, gateway.socketUrl(link.key));
  });

  await t.test('a ticket works once, and a resume token replaces the old sockets', async (t) => {
    const link = await make({ role: 'view', single_use: true });
    const first = await openChannel(t, gateway, { key: link.key });
    assert.equal(first.role, 'view');
    const viewer = await Viewer.connect(t, first.socketUrl);
    await refused(t, first.socketUrl);
    await refused(t, gateway.socketUrl(first.resume));
    assert.equal((await openChannel(t, gateway, { key: link.key })).socket.closure.code, 4008);

    const second = await openChannel(t, gateway, { resume: first.resume });
    for (const { socket } of [viewer, first]) assert.equal((await socket.untilClosed()).code, 4009);
    await painter.untilShownBy(await Viewer.connect(t, second.socketUrl));
    await until('the count of viewers', () => second.state().viewers === 1);
    await gateway.api('DELETE', `/links/${link.id}`);
    assert.equal((await second.socket.untilClosed()).code, 4001);
  });

  await t.test('a channel that says something else is closed', async (t) => {
    for (const [hello, code] of [
      ['nonsense', 1002],
      ['{"key": 5}', 1002],
      ['{}', 4008],
      ['x'.repeat(9000), 1008],
    ]) {
      assert.equal((await openChannel(t, gateway, hello)).socket.closure.code, code);
    }
  });

  await t.test('viewers are listed, and one can be removed', async (t) => {
    const link = await make({ role: 'view', label: 'Grace' });
    const headers = { 'X-Forwarded-For': '203.0.113.9' };
    const viewer = await Viewer.connect(t, gateway.socketUrl(link.key), { headers });
    await painter.untilShownBy(viewer);
    const listed = (await gateway.api('GET', '/viewers')).viewers.find(
      ({ label }) => label === 'Grace',
    );
    assert.deepEqual(
      [listed.role, listed.address, listed.forwarded_for],
      ['view', '127.0.0.1', '203.0.113.9'],
    );
    assert.ok(listed.rtt_ms > 0);
    await until('a rate', async () => {
      viewer.request(false);
      return (await gateway.api('GET', '/viewers')).viewers.at(-1).bytes_per_s > 10_000;
    });

    await gateway.api('DELETE', `/viewers/${listed.id}`);
    assert.deepEqual(await viewer.socket.untilClosed(), {
      code: 4007,
      reason: 'removed by the operator',
    });
    await gateway.expectError([404, 'viewer_not_found'], 'DELETE', `/viewers/${listed.id}`);
    await Viewer.connect(t, gateway.socketUrl(link.key));
  });

  await t.test(
    'a link for one window shows nothing of the desktop, and takes no input',
    async (t) => {
      const link = await make({ window: await painter.ask('raise', 0) });
      const viewer = await Viewer.connect(t, gateway.socketUrl(link.key), {
        encodings: ['tight', 'cursor'],
      });
      const typed = painter.typed();
      viewer.type('no');
      await painter.ask('draw', 0, 0, 0, 100, 100, 'noise', 1, 0, 0);
      const witness = await Viewer.connect(t, gateway.socketUrl());
      await painter.untilShownBy(witness);
      witness.type('z');
      await until('the witness', () => painter.typed().length > typed.length);
      await viewer.sync();
      assert.equal(painter.typed(), `${typed}z`);
      assert.equal(viewer.updates.length, 1);
      assert.deepEqual(viewer.rects('cursor'), []);
      assert.ok(viewer.picture().rgb.every((byte) => byte === 0));
    },
  );

  await t.test(
    'our page resumes a single-use link after a network drop, and after a reload',
    async (t) => {
      const link = await make({ single_use: true, label: 'page' });
      const network = await startFlakyNetwork(t, gateway.port);
      const browser = await startChromium(t);
      const page = await newPage(t, browser);
      const urls = [];
      page.on('websocket', (socket) => urls.push(socket.url()));
      const shown = async (seed) => {
        await painter.ask('draw', 0, 0, 0, 200, 200, 'text', seed, 0, 0);
        await painter.untilShownBy({ picture: () => canvasPicture(page) });
      };
      const url = link.url.replace(gateway.port, network.port);
      await page.goto(url);
      await shown(1);
      network.cut();
      await shown(2);
      await page.reload();
      await shown(3);
      assert.ok(urls.length >= 6 && !urls.some((each) => each.includes(link.key)));

      const stranger = await newPage(t, browser);
      await stranger.goto(url);
      await stranger.getByText('no longer valid').waitFor();
      await gateway.api('DELETE', `/links/${link.id}`);
      await page.getByText('has been revoked').waitFor();
    },
  );
});
