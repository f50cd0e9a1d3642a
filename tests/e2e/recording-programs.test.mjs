// Recordings of real programs, and the bare video in real browsers.
import assert from 'node:assert/strict';
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { startChromium, startFirefox } from './lib/browser.mjs';
import { MARKER, startManager } from './lib/desks.mjs';
import { browse, startBrowserDesktop, startSite, takePrivateTurn } from './lib/pages.mjs';
import { crop } from './lib/painter.mjs';
import { temporaryFolder, until } from './lib/process.mjs';
import {
  BLUE,
  GREEN,
  YELLOW,
  countColour,
  hasColourAt,
  isCurtain,
  probeDuration,
  record,
  shows,
  startRecordingSandbox,
  story,
} from './lib/recordings.mjs';
import { startXvfb } from './lib/xserver.mjs';

const hex = (colour) => `#${colour.toString(16).padStart(6, '0')}`;

test('a covered xterm is recorded with its menu, through switches and a long private turn', async (t) => {
  const { x, painter, gateway } = await startRecordingSandbox(t);
  await startManager(t, x, 'fluxbox', { DISPLAY: x.display, HOME: temporaryFolder(t) });
  await x.tool('xsetroot', '-solid', hex(MARKER));
  const script = 'while read colour; do printf "\\033[48;2;%sm\\033[2J" "$colour"; done';
  const looks = [
    '-xrm',
    `*VT100.background: ${hex(BLUE)}`,
    '-xrm',
    `*SimpleMenu*background: ${hex(YELLOW)}`,
  ];
  x.start('xterm', ...looks, '-geometry', '60x20+100+100', '-e', 'sh', '-c', script);
  const [{ id: window }] = (await gateway.api('GET', '/windows?wait=60&class=xterm')).windows;
  const cover = async () => {
    const id = await painter.openApp(1, [0, 0, 700, 500], 'flat', MARKER);
    await x.tool('xdotool', 'windowactivate', '--sync', id);
  };
  const act = (...actions) => gateway.api('POST', '/input', { window, actions });
  await cover();
  const recording = await record(t, gateway, { window });
  await recording.untilLastFrame('the terminal', shows(BLUE));

  let colour = BLUE;
  async function expectToFollow(what) {
    colour = colour === BLUE ? GREEN : BLUE;
    await act({ type: 'type', text: `${colour >> 16};${(colour >> 8) & 255};${colour & 255}\n` });
    await recording.untilLastFrame(`a new colour ${what}`, (frame) =>
      hasColourAt(frame, 200, 150, colour),
    );
  }
  await act({ type: 'mouse_down', x: 150, y: 20, modifiers: 'ctrl' });
  await recording.untilLastFrame('the menu', shows(YELLOW));
  await act({ type: 'move', x: 2, y: 2 }, { type: 'mouse_up' });
  await recording.untilLastFrame('the menu to go', (frame) => !shows(YELLOW)(frame));
  await gateway.api('PATCH', '/stream', { window });
  await expectToFollow('while it is streamed');
  await gateway.api('PATCH', '/stream', { window: null });
  await expectToFollow('once it is not');

  // The gateway keeps a window's pixmap for 30 s after its last use.
  await painter.ask('raise', 1);
  for (let i = 0; i < 3; i++) await recording.untilLater(11);
  await expectToFollow('after stillness');
  await takePrivateTurn(t, gateway, async () => {
    await painter.ask('raise', 1);
    for (let i = 0; i < 3; i++) await recording.untilLater(11);
  });
  await recording.untilLastFrame('the terminal again', shows(colour));
  await expectToFollow('after the turn');
  await recording.stop();
  const frames = await recording.frames();
  assert.ok(frames.some(isCurtain) && !frames.some(shows(MARKER)));
  const kinds = [isCurtain, ...[BLUE, GREEN, YELLOW].map(shows)];
  for (const frame of frames)
    assert.ok(
      kinds.some((is) => is(frame)),
      `a blank at ${frame.t} s`,
    );
});

test('the timeline has pages and actions on elements, and no text, query or private page', async (t) => {
  const gateway = await startBrowserDesktop(t, { flags: ['--record-dir', temporaryFolder(t)] });
  const site = await startSite(t, {
    '/form': `<form action="/hunter1"><input name="q" aria-label="Name">
      <select name="s" aria-label="Kind"><option>a<option>hunter2</select><button>Send</button></form>`,
    '/hunter1': `<p>Sent<input autofocus onkeydown="location = 'http://b.test:PORT/hunter3'">`,
    '/hunter3': `<script>note('arrived')</script>`,
  });
  const page = browse(gateway, site);
  const recording = await record(t, gateway);
  await page.go('/form?hunter4#hunter5');
  await page.act('type', 'Name', { text: 'hunter6' });
  await page.act('select', 'Kind', { option: 'hunter2' });
  await page.act('click', 'Send');
  await page.untilText(/Sent/);
  await takePrivateTurn(t, gateway, async (viewer) => {
    viewer.type('a');
    await site.untilNote('arrived');
  });
  await recording.stop();
  const lines = await recording.lines();
  const told = story(lines).map((line) => line.replace(/ \d+ \d+$/, ' X Y'));
  assert.deepEqual(told, [
    `page ${site.url('')} ${site.url('/form')}`,
    'action type X Y',
    'action select X Y',
    'action click X Y',
    `page ${site.url('')}`,
    'turn person true',
    'turn agent',
    'end stopped requested',
  ]);
  assert.doesNotMatch(JSON.stringify(lines), /hunter/);
});

/** Runs in the browser: seeks to each time, and then plays to the end. Reports what it has seen. */
async function watchVideos(videos) {
  const report = {};
  for (const [name, times] of Object.entries(videos)) {
    const video = Object.assign(document.createElement('video'), { muted: true, src: `/${name}` });
    document.body.replaceChildren(video);
    const next = (type) =>
      new Promise((resolve, reject) => {
        video.addEventListener(type, resolve, { once: true });
        video.onerror = () => reject(video.error.message);
      });
    async function look() {
      await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
      const context = document.createElement('canvas').getContext('2d');
      context.drawImage(video, 0, 0, 8, 8);
      const [red, green, blue] = context.getImageData(6, 6, 1, 1).data;
      return red > 128 ? 'yellow' : green > blue ? 'green' : blue > 128 ? 'blue' : 'black';
    }
    const seen = (report[name] = []);
    try {
      await next('loadeddata');
      for (const time of times) {
        video.currentTime = time;
        await next('seeked');
        seen.push(await look());
      }
      video.playbackRate = 4;
      await Promise.all([next('ended'), video.play()]);
      seen.push(await look(), Math.round(video.duration));
    } catch (error) {
      seen.push(String(error));
    }
  }
  await fetch('/report', { method: 'POST', body: JSON.stringify(report) });
}

/** Serves a file as a static server does. */
const serveFile = (path) => (request, response) => {
  const bytes = readFileSync(path);
  const [, first = 0, last] = /(\d+)-(\d*)/.exec(request.headers.range) ?? [];
  const part = bytes.subarray(Number(first), last ? Number(last) + 1 : undefined);
  response.writeHead(request.headers.range ? 206 : 200, {
    'Content-Type': 'video/mp4',
    'Accept-Ranges': 'bytes',
    'Content-Length': part.length,
    'Content-Range': `bytes ${first}-${Number(first) + part.length - 1}/${bytes.length}`,
  });
  response.end(part);
};

test('the bare video plays and seeks across a change of size', async (t) => {
  const { x, painter, gateway, folder } = await startRecordingSandbox(t);
  await painter.open(0, [0, 0, 800, 600], 'flat', BLUE);
  const [finished, interrupted] = [await record(t, gateway), await record(t, gateway)];
  const times = [];
  for (const [colour, ...size] of [[BLUE], [GREEN, 400, 300], [YELLOW, 800, 600]]) {
    await painter.ask('draw', 0, 0, 0, 800, 600, 'flat', colour, 0, 0);
    if (size.length > 0) await x.resize(...size);
    await finished.untilLastFrame('the colour', shows(colour));
    await finished.untilLater(1.5);
    times.push((await finished.describe()).duration_s - 0.5);
  }
  const pathOf = ({ id }) => join(folder, id, 'video.mp4');
  const paths = { finished: pathOf(finished), interrupted: pathOf(interrupted) };
  copyFileSync(paths.finished, (paths.growing = join(temporaryFolder(t), 'video.mp4')));
  await finished.stop();
  gateway.expectedStatus = await gateway.child.stop('SIGKILL');

  const [blue, green, yellow] = times;
  const orders = {};
  const expected = {};
  for (const [name, path] of Object.entries(paths)) {
    orders[name] = [yellow, blue, green, 0.1];
    expected[name] = [
      'yellow',
      'blue',
      'green',
      'blue',
      'yellow',
      Math.round(await probeDuration(t, path)),
    ];
  }
  const browsers = {
    Chromium: async (t, url) => (await (await startChromium(t)).newPage()).goto(url),
    Firefox: async (t, url) => startFirefox(t, (await startXvfb(t)).display, url),
  };
  for (const [browser, open] of Object.entries(browsers))
    await t.test(`in ${browser}`, async (t) => {
      let report;
      const site = await startSite(t, {
        '/': `<body><script>(${watchVideos})(${JSON.stringify(orders)})</script>`,
        '/report': async (request, response) => response.end(void (report = await json(request))),
        ...Object.fromEntries(
          Object.entries(paths).map(([name, path]) => [`/${name}`, serveFile(path)]),
        ),
      });
      await open(t, site.url('/', '127.0.0.1'));
      assert.deepEqual(await until('its report', () => report, 90_000), expected);
    });
});

test('the pointer shows where it is over Chromium, and not where it was', async (t) => {
  const gateway = await startBrowserDesktop(t, { flags: ['--record-dir', temporaryFolder(t)] });
  await gateway.api('POST', '/page', { url: 'about:blank' });
  const recording = await record(t, gateway);
  for (const [x, y] of [
    [200, 500],
    [800, 400],
  ]) {
    await gateway.act({ type: 'move', x, y });
    await recording.untilLastFrame(
      `an arrow at ${x}`,
      (frame) => countColour(crop(frame, [x, y, 12, 16]), 0) > 10,
    );
  }
});
