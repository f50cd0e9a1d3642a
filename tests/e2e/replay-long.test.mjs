// <porthole-replay> with large and long recordings, after a real crash, and in Firefox.
// Also the clients' calls for recordings.
import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { Porthole } from '../../build/sdk/js/dist/index.js';
import { startChromium, startFirefox } from './lib/browser.mjs';
import { PYTHON } from './lib/clients.mjs';
import { example } from './lib/docs.mjs';
import { startGateway } from './lib/gateway.mjs';
import { output, temporaryFolder, until } from './lib/process.mjs';
import {
  lengthen,
  linesIn,
  lookAt,
  nameOf,
  openReplay,
  serveFolder,
  startRedSandbox,
} from './lib/replay.mjs';
import { listenOnLoopback } from './lib/viewers.mjs';
import { startXvfb } from './lib/xserver.mjs';

/** REPLAY_MIB=1024 tries the largest recording. */
const LARGE_BYTES = Number(process.env.REPLAY_MIB ?? 256) * 2 ** 20;

/** A page that keeps reporting what its replay shows, and sets the properties that it is sent. */
const reporter = (gateway) => `<!doctype html><title>App</title>
  <script type="module" src="${gateway.url}/porthole-replay.js"></script>
  <porthole-replay style="height: 560px"></porthole-replay>
  <script type="module">
    const replay = document.querySelector('porthole-replay');
    for (; ; await new Promise((resolve) => setTimeout(resolve, 50))) {
      const { state, currentTime } = replay;
      const body = JSON.stringify({ ...(${lookAt})(replay), state, currentTime });
      for (const { call, ...fields } of await (await fetch('/', { method: 'POST', body })).json()) {
        Object.assign(replay, fields);
        if (call) replay[call]();
      }
    }
  </script>`;

/** Opens that page through `open`, which is all that a browser without a driver allows. */
async function remoteReplay(scope, gateway, open) {
  const orders = [];
  let report;
  const site = createServer(async (request, response) => {
    if (request.method !== 'POST')
      return response.setHeader('Content-Type', 'text/html').end(reporter(gateway));
    const body = await json(request).catch(() => undefined);
    report = orders.length > 0 ? undefined : body;
    response.end(JSON.stringify(orders.splice(0)));
  });
  await open(`http://localhost:${await listenOnLoopback(scope, site)}/`);
  await until('the page', () => report, 90_000);
  const untilReport = (what, condition) =>
    until(
      () => `${what}, not ${JSON.stringify(report)}`,
      () => report && condition(report),
    );
  return {
    order(fields) {
      orders.push(fields);
      report = undefined;
    },
    untilReport,
    untilShows: (colour, size) =>
      untilReport(
        `${colour} ${size}`,
        (seen) => seen.isReady && nameOf(seen.rgb) === colour && seen.size === size,
      ),
  };
}

const BROWSERS = {
  Chromium: async (t, url) => (await (await startChromium(t)).newPage()).goto(url),
  async 'Chromium without MediaSource'(t, url) {
    const page = await (await startChromium(t)).newPage();
    await page.addInitScript(() => delete window.MediaSource);
    await page.goto(url);
  },
  Firefox: async (t, url) =>
    startFirefox(t, (await startXvfb(t, { size: '1000x800' })).display, url),
};

for (const [name, open] of Object.entries(BROWSERS)) {
  test(`${name} follows a recording, and plays frames that last minutes`, async (t) => {
    const { x, gateway, root, paint, link } = await startRedSandbox(t);
    const replay = await remoteReplay(t, gateway, (url) => open(t, url));
    const { id } = await gateway.api('POST', '/recordings');
    replay.order({ src: (await link(id)).url, call: 'play' });
    await replay.untilShows('red', '800x600');
    await replay.untilReport('a still screen to go on', ({ currentTime }) => currentTime > 2);
    await paint('green');
    await replay.untilShows('green', '800x600');
    await paint('blue');
    await x.resize(480, 560);
    await replay.untilShows('blue', '480x560');
    await gateway.api('POST', `/recordings/${id}/stop`);
    await replay.untilReport('the end', ({ state }) => state === 'ended');

    const resized = linesIn(join(root, id)).find(({ width }) => width === 480).t * 100;
    const { folder, roundS } = lengthen(t, join(root, id), { count: 3, stretch: 100 });
    const site = await serveFolder(t, folder, '');
    replay.order({ src: '', folder: site.url, currentTime: roundS + resized + 1 });
    await replay.untilShows('blue', '480x560');
    replay.order({ currentTime: 60 });
    await replay.untilShows('red', '800x600');
    replay.order({ call: 'play' });
    await replay.untilReport(
      'play within a frame',
      ({ currentTime }) => currentTime > 61 && currentTime < 70,
    );
    replay.order({ currentTime: 2 * roundS - 8, playbackRate: 16 });
    await replay.untilShows('red', '800x600');
    await replay.untilReport('the third round', ({ currentTime }) => currentTime > 2 * roundS + 8);
  });
}

test('a large recording with 50,000 lines', async (t) => {
  const { gateway, painter, root, paint } = await startRedSandbox(t);
  const { id } = await gateway.api('POST', '/recordings');
  const size = () => statSync(join(root, id, 'video.mp4')).size;
  const durationS = async () => (await gateway.api('GET', `/recordings/${id}`)).duration_s;
  await until('a red second', async () => (await durationS()) > 1);
  for (let seed = 1; size() < 2 ** 21; seed++) {
    const before = size();
    await painter.ask('draw', 0, 0, 200, 800, 400, 'noise', seed, 0, 0);
    await until('the noise', () => size() > before + 10_000);
  }
  await paint('green');
  const painted = await durationS();
  await until('a green second', async () => (await durationS()) > painted + 1.5);
  await gateway.api('POST', `/recordings/${id}/stop`);
  const count = Math.ceil(LARGE_BYTES / size());
  const { folder, roundS } = lengthen(t, join(root, id), {
    count,
    filler: Math.ceil(50_000 / count),
  });
  const site = await serveFolder(t, folder, (await gateway.request('/porthole-replay.js')).text);
  const browser = await startChromium(t);

  /** Does something, and reports how long it took and how much of the video it fetched. */
  async function measure(what, act) {
    const [start, sent] = [performance.now(), site.sent];
    const result = await act();
    const mib = (site.sent - sent) / 2 ** 20;
    t.diagnostic(`${what}: ${Math.round(performance.now() - start)} ms, ${mib.toFixed(1)} MiB`);
    assert.ok(mib < 24, `${what} fetched ${mib} MiB`);
    return result;
  }
  const replay = await measure('start', () => openReplay(t, browser, site.url));
  await measure('seek to the end', () => replay.expectAt(count * roundS - 0.3, 'green'));
  await measure('seek to the middle', () => replay.expectAt((count >> 1) * roundS + 0.5, 'red'));

  const rows = replay.part('list').getByRole('option');
  assert.ok((await rows.count()) < 60);
  assert.ok((await rows.first().getAttribute('aria-setsize')) >= 50_000);
  await replay.part('list').press('End');
  await replay.element.getByRole('option', { name: 'Recording stopped', selected: true }).waitFor();
  await replay.untilShows('green');

  await t.test('goes on after its server was away', async () => {
    site.isDown = true;
    await replay.set({ currentTime: 20 * roundS + 0.5 });
    await replay.says('The server cannot be reached');
    site.isDown = false;
    await replay.untilShows('red');
    assert.equal(await replay.part('message').textContent(), '');
  });

  await t.test('drops what it has played', async () => {
    await replay.set({ playbackRate: 16 });
    await replay.button('Play').click();
    await until('20 rounds', async () => (await replay.read('currentTime')) > 40 * roundS, 90_000);
    assert.ok(
      (await replay.part('video').evaluate(({ buffered }) => buffered.start(0))) > 25 * roundS,
    );
  });
});

test('a recording that a crash interrupted plays to its end, until its link expires', async (t) => {
  const { x, gateway, root, paint } = await startRedSandbox(t);
  const { id } = await gateway.api('POST', '/recordings');
  const untilLonger = (seconds) =>
    until(
      `${seconds} s`,
      async () => (await gateway.api('GET', `/recordings/${id}`)).duration_s > seconds,
    );
  await untilLonger(0.5);
  await paint('green');
  await untilLonger(3);
  gateway.expectedStatus = 'SIGKILL';
  await gateway.child.stop('SIGKILL');

  const browser = await startChromium(t);
  const next = await startGateway(t, x.display, ['--record-dir', root]);
  const { url } = await next.api('POST', '/links', { role: 'view', recording: id, ttl_s: 8 });
  const replay = await openReplay(t, browser, url);
  await replay.says('Interrupted');
  await replay.untilShows('red');
  await replay.set({ playbackRate: 4 });
  await replay.button('Play').click();
  await replay.untilState('ended');
  await replay.untilShows('green');
  await replay.says('This link has expired');
});

test('the clients record, link, download and delete', async (t) => {
  const { gateway, root } = await startRedSandbox(t);
  const { recordings, links } = new Porthole({ url: gateway.url, token: gateway.token });
  const copy = temporaryFolder(t);
  const source = `import os; os.chdir(${JSON.stringify(copy)})\n${example('clients.md', 'python', 'Recordings')}`;
  const environment = {
    PORTHOLE_URL: gateway.url,
    PORTHOLE_TOKEN: gateway.token,
    PYTHONPATH: resolve('sdk/python'),
  };
  assert.match(await output(t, PYTHON, ['-B', '-c', source], environment), /\/replay\.html#key=/);

  const [{ id, label, state }] = await recordings.list();
  assert.deepEqual([label, state], ['Order 1042', 'stopped']);
  for (const name of ['video.mp4', 'timeline.jsonl']) {
    const bytes = readFileSync(join(root, id, name));
    assert.deepEqual(readFileSync(join(copy, name)), bytes);
    assert.deepEqual(
      Buffer.from(await recordings.read(id, name, { offset: 9 })),
      bytes.subarray(9),
    );
    assert.equal((await recordings.read(id, name, { offset: bytes.length })).length, 0);
  }
  assert.equal((await links.create('view', { recording: id })).recording, id);

  const second = await recordings.start();
  await assert.rejects(recordings.delete(second.id), { code: 'still_recording' });
  assert.equal((await recordings.stop(second.id)).state, 'stopped');
  await recordings.delete(second.id);
  await assert.rejects(recordings.get(second.id), { status: 404 });
});
