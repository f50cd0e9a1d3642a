// <porthole-replay> in Chromium. One recording is followed as it is made, and then played in each way.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import axe from 'axe-core';
import { startChromium } from './lib/browser.mjs';
import { PYTHON } from './lib/clients.mjs';
import { Child, output, temporaryFolder, until } from './lib/process.mjs';
import { linesIn, openReplay, replayIn, serveFolder, startRedSandbox } from './lib/replay.mjs';
import { Viewer } from './lib/rfb.mjs';
import { beginPrivateTurn } from './lib/turns.mjs';
import { PHONE, startSite } from './lib/view.mjs';

const LABEL = '<img src=x> Order 1042';

/** Fails if axe-core objects to the replay, or a control sticks out of it. It also saves a picture. */
async function checkLooks(name, { page, element, part }, colorScheme) {
  await page.emulateMedia({ colorScheme });
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/replay-${name}.png`, scale: 'css' });
  await page.evaluate(axe.source);
  const { violations } = await element.evaluate((replay) =>
    window.axe.run(replay, { preload: false }),
  );
  assert.deepEqual(
    violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`)),
    [],
  );
  const frame = await part('frame').boundingBox();
  for (const id of ['play', 'full-screen', 'position', 'list']) {
    const { x, y, width, height } = await part(id).boundingBox();
    assert.ok(
      x + width <= frame.x + frame.width + 1 && y + height <= frame.y + frame.height + 1,
      id,
    );
  }
}

test('a replay', async (t) => {
  const [browser, { x, gateway, root, paint, link }] = await Promise.all([
    startChromium(t),
    startRedSandbox(t, ['--allow-commands']),
  ]);
  const { id } = await gateway.api('POST', '/recordings', { label: LABEL });
  const folder = join(root, id);
  const lineOf = (type, fields = {}) =>
    linesIn(folder).find(
      (line) => line.type === type && Object.keys(fields).every((key) => line[key] === fields[key]),
    );
  const pageLink = await link(id);
  const urls = [];
  const prepare = (page) => page.on('request', (request) => urls.push(request.url()));
  const replay = await openReplay(t, browser, `${pageLink.url}&autoplay=1`, {
    state: 'playing',
    prepare,
  });
  const { page } = replay;
  const player = (await gateway.request('/porthole-replay.js')).text;

  await t.test(
    'follows a recording as it grows, through a private turn and a resize',
    async (t) => {
      await replay.untilShows('red', '800x600');
      await replay.part('live').click();
      await gateway.api('POST', '/commands', { command: ['false'] });
      await paint('green');
      await gateway.act({ type: 'click', x: 400, y: 300 });
      await replay.untilShows('green');
      await replay.row('Click 400, 300').waitFor();

      await beginPrivateTurn(gateway, await Viewer.connect(t, gateway.socketUrl()));
      await replay.untilShows('black');
      await replay.says('Private turn: not recorded');
      await paint('blue');
      await x.resize(480, 560);
      await gateway.api('POST', '/control/release');
      await replay.untilShows('blue', '480x560');

      const { t: resized } = lineOf('size', { width: 480 });
      await until(
        'the clock to go on over a still screen',
        async () => (await replay.read('currentTime')) > resized + 2.5,
      );
      await until(
        'an idle stretch',
        async () => (await gateway.api('GET', `/recordings/${id}`)).duration_s > resized + 3.5,
      );
      await gateway.api('POST', `/recordings/${id}/stop`);
      await replay.untilState('ended');
      assert.equal((await replay.read('recording')).state, 'stopped');
      assert.equal(await replay.part('live').isVisible(), false);
    },
  );

  const hidden = lineOf('turn', { private: true }).t;
  const [greenAt, blackAt, blueAt] = [
    hidden - 0.05,
    hidden + 0.15,
    lineOf('size', { width: 480 }).t + 0.3,
  ];

  await t.test('keeps the key out of URLs, text as text, and noVNC out of the module', async () => {
    assert.deepEqual(
      [page.url(), ...urls.slice(1)].filter((url) => url.includes(pageLink.key)),
      [],
    );
    assert.equal(await replay.part('label').textContent(), LABEL);
    assert.equal(await page.title(), `${LABEL} · Porthole`);
    assert.doesNotMatch(player, /RFB|noVNC/);
    assert.match((await gateway.request('/porthole-replay.d.ts')).text, /class PortholeReplay/);
  });

  await t.test('seeks by the list, the scrubber and the keyboard', async () => {
    await replay.row('Private turn').click();
    await until(
      'the turn',
      async () => Math.abs((await replay.read('currentTime')) - hidden) < 0.01,
    );
    await page.keyboard.press('ArrowUp');
    await replay.element
      .getByRole('option', { name: 'Ask for a person', selected: true })
      .waitFor();
    await replay.untilShows('green', '800x600');
    await replay.row('Click').click();
    await replay.part('ring').waitFor();
    await replay.row('Command failed (1) false').waitFor();

    const { x, y, width } = await replay.part('marks').boundingBox();
    await page.mouse.click(x + 0.95 * width, y + 5);
    await replay.untilShows('blue');
    await page.keyboard.press('Home');
    await replay.untilShows('red');
    for (const key of ['>', '>', '>', 'Space']) await page.keyboard.press(key);
    assert.equal(await replay.read('playbackRate'), 8);
    await replay.untilState('ended');
    await replay.untilShows('blue');
    await page.keyboard.press('f');
    await page.waitForFunction(() => document.fullscreenElement);
    await page.evaluate(() => document.exitFullscreen());
  });

  await t.test('marks private and idle time, and skips the idle', async () => {
    for (const marks of ['private-marks', 'idle-marks', 'action-marks'])
      assert.match(await replay.part(marks).getAttribute('d'), /^M\d/, marks);
    const idle = linesIn(folder).findLast(({ type }) => type === 'idle');
    await replay.button('Skip idle time').click();
    await replay.set({ playbackRate: 1, currentTime: idle.since + 0.7 });
    const longestStep = await replay.element.evaluate(
      (element) =>
        new Promise((resolve) => {
          let [last, longest] = [element.currentTime, 0];
          element.addEventListener('timeupdate', ({ detail: { currentTime } }) => {
            [last, longest] = [currentTime, Math.max(longest, currentTime - last)];
            if (longest > 1 || element.state === 'ended') resolve(longest);
          });
          element.play();
        }),
    );
    assert.ok(longestStep > 1, `${longestStep} s`);
    await replay.set({ skipIdle: false, currentTime: 0 });
    await replay.element.evaluate((element) => element.play());
    await replay.untilShows('red');
    await replay.part('video').evaluate((video) => video.pause());
    await replay.untilState('paused');
  });

  await t.test('downloads a folder that plays from a server without ranges', async (t) => {
    await replay.expectAt(greenAt, 'green');
    await replay.button('Download').click();
    await checkLooks('desktop', replay, 'light');
    const save = async (name) =>
      (await Promise.all([page.waitForEvent('download'), replay.button(name).click()]))[0];
    assert.deepEqual(
      readFileSync(await (await save('video.mp4')).path()),
      readFileSync(join(folder, 'video.mp4')),
    );
    const archive = await save('Both files and the player (.zip)');
    const copy = temporaryFolder(t);
    await output(t, PYTHON, ['-m', 'zipfile', '--extract', await archive.path(), copy]);
    for (const name of ['video.mp4', 'timeline.jsonl'])
      assert.deepEqual(readFileSync(join(copy, name)), readFileSync(join(folder, name)));

    const server = new Child(t, PYTHON, [
      '-u',
      '-m',
      'http.server',
      '--bind',
      '127.0.0.1',
      '--directory',
      copy,
      0,
    ]);
    const [url] = await server.untilOutput(/http:\S+\//);
    const phone = await openReplay(t, browser, url, PHONE);
    await phone.expectAt(blueAt, 'blue', '480x560');
    await phone.expectAt(blackAt, 'black');
    await checkLooks('phone', phone, 'dark');
    await phone.row('Ask for a person').tap();
    await phone.untilShows('green');
  });

  await t.test('plays what a crash left, and explains files that it cannot play', async (t) => {
    const copy = temporaryFolder(t);
    cpSync(folder, copy, { recursive: true });
    const [video, timeline] = ['video.mp4', 'timeline.jsonl'].map((name) => join(copy, name));
    truncateSync(video, statSync(video).size - 5);
    truncateSync(timeline, statSync(timeline).size - 15);
    const site = await serveFolder(t, copy, player);
    const crashed = await openReplay(t, browser, site.url);
    await crashed.expectAt(blueAt, 'blue');
    assert.equal((await crashed.read('recording')).state, 'interrupted');

    for (const [path, content, message] of [
      [video, '<!doctype html>Sign in', 'The video is damaged'],
      [timeline, '{"version":2}\n', 'needs a newer player'],
    ]) {
      writeFileSync(path, content);
      await crashed.page.reload();
      await crashed.says(message);
    }
  });

  await t.test(
    'plays in an app of another origin, also without MediaSource, until its link is revoked',
    async (t) => {
      const { id: linkId, url } = await link(id);
      const html = `<!doctype html><script type="module" src="${gateway.url}/porthole-replay.js"></script>
      <porthole-replay src="${url}"></porthole-replay>`;
      const policy = `default-src 'none'; script-src ${gateway.url}; connect-src ${gateway.url}; media-src blob:`;
      const site = await startSite(t, { '/': html }, { 'Content-Security-Policy': policy });
      const prepare = (page) =>
        Promise.all([page.clock.install(), page.addInitScript(() => delete window.MediaSource)]);
      const embedded = await openReplay(t, browser, site, { prepare });
      await embedded.expectAt(blueAt, 'blue');
      await embedded.expectAt(greenAt, 'green');
      await embedded.set({ playbackRate: 0.25 });
      await embedded.button('Play').click();

      await gateway.api('DELETE', `/links/${linkId}`);
      await embedded.page.clock.fastForward(3000);
      await embedded.says('This link has expired or was revoked');
      assert.equal(await embedded.read('state'), 'expired');
      assert.equal(await embedded.element.getByRole('option').count(), 0);
      assert.equal(await embedded.part('video').evaluate((video) => video.readyState), 0);
      await page.goto(`${gateway.url}/replay.html?no=key`);
      await replayIn(page).says('This link lacks its key');
    },
  );
});
