// One gateway for each display; the display going away; stopping; and the commands.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startChromium } from './lib/browser.mjs';
import { BINARY, startGateway, startSandbox } from './lib/gateway.mjs';
import { startPainter } from './lib/painter.mjs';
import { Child, run, temporaryFolder, until } from './lib/process.mjs';
import { Viewer, openSocket } from './lib/rfb.mjs';
import { canvasPicture, newPage } from './lib/viewers.mjs';
import { startXvfb } from './lib/xserver.mjs';

test('a second gateway is refused, naming the first, and a crash leaves no lock', async (t) => {
  const { x, gateway } = await startSandbox(t);
  const words = ['serve', '--display', `${x.display}.0`, '--listen', `127.0.0.1:${gateway.port}`];
  const second = await run(t, BINARY, words, gateway.runtime);
  assert.equal(second.status, 1);
  assert.match(
    second.stderr,
    new RegExp(`another gateway has it \\(process ${gateway.child.pid} .*:${gateway.port}\\)`),
  );
  assert.equal((await gateway.command(['stream', 'status'])).status, 0);

  gateway.expectedStatus = await gateway.child.stop('SIGKILL');
  assert.match(
    (await gateway.command(['stream', 'status'])).stderr,
    /no gateway .* is running on display/,
  );
  const third = await startGateway(t, x.display, [], { environment: gateway.runtime });
  assert.equal((await third.command(['stream', 'status'])).status, 0);
});

test('the X server exits and returns, and links, the page and the lock carry on', async (t) => {
  const { x, painter, gateway } = await startSandbox(t);
  const viewer = await Viewer.connect(t, gateway.socketUrl());
  const page = await newPage(t, await startChromium(t));
  await page.goto(gateway.links.view);
  await painter.open(0, [0, 0, 800, 600]);
  await painter.untilShownBy(viewer, { picture: () => canvasPicture(page) });

  await x.child.stop();
  assert.deepEqual(await viewer.socket.untilClosed(), { code: 4005, reason: 'display lost' });
  await page.getByText('display has gone away').waitFor();
  assert.equal((await gateway.request('/healthz')).status, 503);
  assert.equal((await gateway.command(['health'])).status, 1);
  await assert.rejects(openSocket(t, gateway.socketUrl()), { status: 503 });
  await gateway.untilEvent({ type: 'display_lost' });

  await startXvfb(t, { display: x.display, size: '640x480', depth: 16 });
  await gateway.untilEvent({ type: 'display_restored' });
  assert.equal((await gateway.request('/healthz')).status, 200);
  const newPainter = startPainter(t, x.display);
  await newPainter.open(0, [10, 10, 500, 400]);
  await newPainter.untilShownBy(await Viewer.connect(t, gateway.socketUrl()), {
    picture: () => canvasPicture(page),
  });
  assert.match(
    (await run(t, BINARY, ['serve', '--display', x.display])).stderr,
    new RegExp(`:${gateway.port}\\)`),
  );
});

test('SIGTERM closes viewers cleanly, and does not wait for one that is deaf', async (t) => {
  const { painter, gateway } = await startSandbox(t);
  await painter.open(0, [0, 0, 800, 600], 'noise');
  const viewer = await Viewer.connect(t, gateway.socketUrl());
  const deaf = await Viewer.connect(t, gateway.socketUrl(), { manual: true });
  deaf.socket.pause();
  for (let i = 0; i < 20; i++) deaf.request(false);
  await painter.untilShownBy(viewer);
  assert.equal(await gateway.child.stop(), 0);
  assert.deepEqual(await viewer.socket.untilClosed(), {
    code: 1001,
    reason: 'the gateway is stopping',
  });
});

test('--idle-exit waits for viewers and the API, but not for health checks', async (t) => {
  const { gateway } = await startSandbox(t, { flags: ['--idle-exit', '2s'] });
  await gateway.api('GET', '/events?after=1&wait=2.5');
  const viewer = await Viewer.connect(t, gateway.socketUrl());
  await new Promise((resolve) => viewer.socket.once('ping', resolve).once('close', resolve));
  await viewer.sync();
  await viewer.close();
  await until('it to exit', async () => {
    await gateway.request('/healthz').catch(() => {});
    return gateway.child.status !== undefined;
  });
  assert.match(gateway.child.stderr, /stream_ended .*reason="idle"/);
});

test('the commands find the gateway by its display, and run the stream', async (t) => {
  const { gateway } = await startSandbox(t, { flags: ['--no-stream'] });
  async function porthole(line, ...more) {
    const { status, stdout, stderr } = await gateway.command([...line.split(' '), ...more]);
    assert.equal(status, 0, stderr);
    return stdout;
  }
  const follower = new Child(t, BINARY, ['events', '--follow', '--json'], {
    ...gateway.runtime,
    DISPLAY: gateway.display,
  });

  assert.equal(await porthole('health'), 'ok\n');
  assert.match(await porthole('stream status'), /No stream/);
  assert.match(
    await porthole('stream start'),
    /the desktop, 800x600\n.*\nControl: http.*#key=\w+\nView: +http/,
  );
  const again = await gateway.command(['stream', 'start', '--json']);
  assert.deepEqual([again.status, JSON.parse(again.stdout).error.code], [1, 'stream_running']);
  assert.equal((await gateway.command(['link', 'new', '--role', 'boss'])).status, 2);

  const url = await porthole(
    'link new --role control --ttl 15m --single-use --label',
    'Ada \x1b[31m',
  );
  const link = JSON.parse(await porthole('link list --json')).links[2];
  assert.deepEqual([`${link.url}\n`, link.role, link.single_use], [url, 'control', true]);
  assert.ok(Math.abs(Date.parse(link.expires_at) - Date.now() - 900_000) < 30_000);
  assert.match(
    await porthole('link list'),
    new RegExp(`^${link.id} +control .* Ada \\\\u001b\\[31m +http`, 'm'),
  );

  const viewer = await Viewer.connect(t, gateway.socketUrl(link.key));
  assert.match(await porthole('viewers'), /^ID +ROLE.*\n1 +control +127\.0\.0\.1/);
  await porthole('link revoke', link.id);
  assert.equal((await viewer.socket.untilClosed()).code, 4001);
  assert.match((await gateway.command(['viewers', 'remove', '1'])).stderr, /no viewer '1'/);
  await porthole('stream stop');
  assert.match(await porthole('events --after 5'), /^6 \S+Z stream_ended reason=stopped\n$/);
  await follower.untilOutput(/stream_ended.*\n/);
  assert.deepEqual(
    follower.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).seq),
    [1, 2, 3, 4, 5, 6],
  );

  await porthole('stream start');
  const [kept, shared] = [await porthole('link new'), await porthole('link new')];
  await porthole('link revoke', shared.trim());
  const left = await porthole('link list');
  assert.deepEqual([left.includes(kept), left.includes(shared)], [true, false]);
  const twice = await gateway.command(['link', 'revoke', shared.trim()]);
  assert.equal(twice.status, 1);
  assert.match(twice.stderr, /no link in `porthole link list` has that URL/);
  assert.doesNotMatch(twice.stderr, /key=/);

  const elsewhere = (environment) =>
    run(t, BINARY, ['viewers', '--url', gateway.url], {
      XDG_RUNTIME_DIR: temporaryFolder(t),
      ...environment,
    });
  assert.match((await elsewhere()).stderr, /token is needed/);
  assert.match((await elsewhere({ PORTHOLE_TOKEN: 'w'.repeat(32) })).stderr, /token is wrong/);
  assert.equal((await elsewhere({ PORTHOLE_TOKEN: gateway.token })).status, 0);
});
