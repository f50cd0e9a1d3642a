// Video: H.264 for those who offer it and JPEG for the others, on fast links and slow ones.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { startChromium } from './lib/browser.mjs';
import { openPage } from './lib/channel.mjs';
import { startInputSandbox } from './lib/gateway.mjs';
import { crop, untilSame } from './lib/painter.mjs';
import { defer, until } from './lib/process.mjs';
import { startSlowLink } from './lib/proxies.mjs';
import { Viewer } from './lib/rfb.mjs';
import { openNoVnc } from './lib/viewers.mjs';

const BOX = [201, 150, 400, 300];
const TEXT_BESIDE = [0, 0, 201, 600];
const WITH_JPEG = [
  'tight',
  'quality6',
  'copyRect',
  'lastRect',
  'desktopSize',
  'fence',
  'continuousUpdates',
];
const encodings = ['h264', ...WITH_JPEG];

const isKeyFrame = ({ data }) => (data[4] & 31) === 7; // it begins with the stream's parameters

async function startCinema(t, scene = 'photo', flags = []) {
  const sandbox = await startInputSandbox(t, { flags });
  await sandbox.painter.ask('draw', 0, 0, 0, 800, 600, 'text', 1, 0, 0);
  let isPlaying = true;
  const playing = (async () => {
    // A new seed is new grain on nearly the same picture.
    for (let seed = 0; isPlaying; seed += 400)
      await Promise.all([sandbox.painter.ask('draw', 0, ...BOX, scene, seed, 0, 0), pause(30)]);
  })();
  const stop = () => ((isPlaying = false), playing);
  defer(t, stop);
  return { ...sandbox, stop };
}

/** The mean of each channel, for each patch along the top of the video. */
function borderColours(picture) {
  return Array.from({ length: BOX[2] / 40 }, (_, patch) => {
    const { rgb } = crop(picture, [BOX[0] + 40 * patch, BOX[1], 40, 16]);
    return [0, 1, 2].map(
      (channel) => rgb.reduce((sum, byte, i) => sum + (i % 3 === channel) * byte, 0) / 640,
    );
  }).flat();
}

async function untilFrames(viewer, count = 5) {
  const start = viewer.rects('h264').length;
  await until('frames of H.264', () => viewer.rects('h264').length >= start + count);
}

test('stock noVNC shows it in the right colours, beside exact text, and all of it exact at rest', async (t) => {
  const { painter, gateway, stop } = await startCinema(t);
  const browser = await startChromium(t);
  const [modern, old] = [
    await openNoVnc(t, browser, 1.7, gateway.socketUrl()),
    await openNoVnc(t, browser, 1.3, gateway.socketUrl()),
  ];
  await modern.page.evaluate(() => {
    const { close } = VideoFrame.prototype; // noVNC closes each once it has drawn it
    window.drawn = 0;
    VideoFrame.prototype.close = function () {
      window.drawn++;
      close.call(this);
    };
  });
  await modern.page.waitForFunction(() => window.drawn > 20);

  const truth = await painter.screen();
  for (const viewer of [modern, old]) {
    await untilSame({ picture: async () => crop(await viewer.picture(), TEXT_BESIDE) }, () =>
      crop(truth, TEXT_BESIDE),
    );
    // Along the border, where a wrong matrix or range would show as a step. Grain averages out.
    const wanted = borderColours(truth);
    let got;
    await until(
      () => `${viewer.name} to show ${wanted}, not ${got}`,
      async () => {
        got = borderColours(await viewer.picture());
        return got.every((mean, i) => Math.abs(mean - wanted[i]) < 3);
      },
    );
  }
  await stop();
  await painter.untilShownBy(modern, old);
});

test('one encode serves all; joining and falling behind recover at a key frame', async (t) => {
  const { gateway } = await startCinema(t);
  const connect = (options) => Viewer.connect(t, gateway.socketUrl(), { encodings, ...options });
  const first = await connect();
  await untilFrames(first);
  const late = await openPage(t, gateway, { key: gateway.keys.view }, { encodings });
  const plain = await connect({ encodings: WITH_JPEG });
  await untilFrames(late.viewer);

  const numberOf = (rect) => first.rects('h264').findIndex(({ data }) => data.equals(rect.data));
  // On a busy machine the two may be in different tiers for a while.
  const untilShared = () =>
    until('a shared frame', () => numberOf(late.viewer.rects('h264').at(-2)) >= 0);
  await untilShared();
  late.say('visibility', { hidden: true });
  await untilFrames(first, 50);
  late.say('visibility', { hidden: false });
  await untilFrames(late.viewer);
  await untilShared();

  const all = first.rects('h264');
  assert.deepEqual([all[0].x, all[0].y, all[0].width, all[0].height], BOX);
  let last;
  for (const rect of late.viewer.rects('h264')) {
    const number = numberOf(rect);
    assert.ok(
      number < 0 || isKeyFrame(rect) || number === last + 1,
      `frame ${number} came after ${last}`,
    );
    last = number;
  }
  assert.ok(late.viewer.rects('h264').filter(isKeyFrame).length >= 2);
  assert.ok(
    plain.rects('h264').length === 0 && plain.rects('tight').some(({ data }) => data?.[0] === 0xff),
  );
});

test('no frame of a private turn reaches an observer afterwards', async (t) => {
  const { gateway } = await startCinema(t);
  const driver = await openPage(t, gateway, { key: gateway.keys.control }, { encodings });
  const observer = await Viewer.connect(t, gateway.socketUrl(gateway.keys.view), { encodings });
  await untilFrames(observer);
  driver.say('take_over');
  await gateway.untilControl({ private: true });
  await driver.viewer.sync();
  const start = driver.viewer.rects('h264').length;
  await untilFrames(driver.viewer);
  const [hidden, seen] = [driver.viewer.rects('h264').slice(start), observer.rects('h264').length];
  driver.say('done');
  await untilFrames(observer);
  const after = observer.rects('h264').slice(seen);
  assert.ok(
    isKeyFrame(after[0]) &&
      !after.some(({ data }) => hidden.some((each) => each.data.equals(data))),
  );
});

test('a slow link gets a lower tier, with fences or without, and a fast one keeps the best', async (t) => {
  const { gateway } = await startCinema(t, 'noise', ['--no-h264']);
  const port = await startSlowLink(t, gateway.port, { bits: 2e6, queue: 16_000 });
  const slowUrl = gateway.socketUrl().replace(gateway.port, port);
  const fast = await Viewer.connect(t, gateway.socketUrl(), { encodings });
  await Viewer.connect(t, slowUrl, { encodings });
  await Viewer.connect(t, slowUrl, { encodings: ['tight', 'quality6', 'continuousUpdates'] });
  let tiers;
  await until(
    () => `other tiers than ${tiers}`,
    async () => {
      tiers = (await gateway.api('GET', '/viewers')).viewers.map(({ tier }) => tier);
      return tiers[0] === 0 && tiers[1] >= 2 && tiers[2] >= 2;
    },
  );
  assert.deepEqual(fast.rects('h264'), []);
});

test('under --max-fps and --max-cpu it skips frames, and still ends exact', async (t) => {
  for (const flags of [
    ['--max-fps', '2'],
    ['--max-cpu', '1%'],
  ]) {
    const { painter, gateway } = await startInputSandbox(t, { flags });
    const viewer = await Viewer.connect(t, gateway.socketUrl());
    for (let seed = 0; seed < 40; seed++)
      await Promise.all([painter.ask('draw', 0, ...BOX, 'photo', seed, 0, 0), pause(20)]);
    await painter.untilShownBy(viewer);
    assert.ok(
      viewer.updates.length < 20,
      `${flags[0]} let ${viewer.updates.length} updates through`,
    );
  }
});
