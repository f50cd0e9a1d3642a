// Every viewer ends on the X server's exact picture.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startChromium, startSandboxChromium } from './lib/browser.mjs';
import { startSandbox } from './lib/gateway.mjs';
import { seededRandom } from './lib/painter.mjs';
import { until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { FORMATS, openNoVnc, startVncClient } from './lib/viewers.mjs';
import { MESSAGE } from './lib/wire.mjs';

const NATIVE = ['--vnc-listen', '127.0.0.1:0'];
const areaOf = (rects) => rects.reduce((sum, { width, height }) => sum + width * height, 0);

test('three decoders are exact after scrolling, moving and resizing', async (t) => {
  const { x, painter, gateway } = await startSandbox(t, { flags: NATIVE, x: { size: '960x640' } });
  const browser = await startChromium(t);
  const native = startVncClient(t, gateway, 'tight copyrect');
  const viewers = [
    await openNoVnc(t, browser, '1.7', gateway.socketUrl()),
    await openNoVnc(t, browser, '1.3', gateway.socketUrl()),
    native,
  ];
  await painter.open(0, [0, 0, 960, 640], 'photo');
  await painter.open(1, [37, 41, 701, 503]);
  await painter.open(2, [700, 500, 131, 77], 'bitmap');
  await painter.untilShownBy(...viewers);

  async function expectCopies(act) {
    const before = await native.copiedArea();
    for (let step = 1; step <= 12; step++) await act(step);
    await painter.untilShownBy(...viewers);
    assert.ok((await native.copiedArea()) - before > 100_000, 'it did not come as CopyRect');
  }
  const scroll = (fromX, fromY) =>
    painter.ask('draw', 1, 90, 30, 590, 473, 'article', 1, fromX, fromY);
  await scroll(0, 200);
  await painter.untilShownBy(native);
  await t.test('down', () => expectCopies((step) => scroll(0, 200 + 11 * step)));
  await t.test('up', () => expectCopies((step) => scroll(0, 332 - 7 * step)));
  await t.test('sideways', () => expectCopies((step) => scroll(9 * step, 248)));
  await t.test('a window moves', () =>
    expectCopies((step) => painter.ask('move', 1, 37 + 13 * step, 41 - 5 * step)),
  );

  for (const [width, height] of [
    [641, 479],
    [960, 640],
  ]) {
    await t.test(`the screen becomes ${width}x${height}`, async () => {
      await x.resize(width, height);
      assert.equal((await painter.screen()).width, width);
      await painter.untilShownBy(...viewers);
    });
  }
});

test('every classic encoding is exact in every pixel format, at a width of 1599', async (t) => {
  const { painter, gateway } = await startSandbox(t, { flags: NATIVE, x: { size: '1599x201' } });
  await painter.open(0, [0, 0, 1599, 201]);
  await painter.open(1, [1500, 20, 99, 60], 'noise');

  let offset = 200;
  for (const encoding of ['raw', 'rre', 'hextile', 'zlib', 'zrle', 'tight']) {
    await t.test(encoding, async (t) => {
      const viewers = Object.keys(FORMATS)
        .filter((format) => encoding !== 'zrle' || format !== 'rgb555') // libvncclient misreads it
        .map((format) => startVncClient(t, gateway, `${encoding} copyrect`, format));
      await painter.untilShownBy(...viewers);
      await painter.ask('draw', 0, 0, 0, 1599, 201, 'article', 0, 0, (offset += 23));
      await painter.untilShownBy(...viewers);
    });
  }
});

test('a screen wider than Tight allows is exact', async (t) => {
  const { painter, gateway } = await startSandbox(t, { flags: NATIVE, x: { size: '4200x120' } });
  await painter.open(0, [0, 0, 4200, 120], 'text');
  await painter.untilShownBy(startVncClient(t, gateway, 'tight'));
});

for (const seed of process.env.SEED ? [Number(process.env.SEED)] : [1, 2]) {
  test(`random drawing, scrolling and skipped frames end exact (seed ${seed})`, async (t) => {
    const { painter, gateway } = await startSandbox(t, { flags: NATIVE, x: { size: '720x540' } });
    const natives = ['tight copyrect', 'tight', 'zrle copyrect'].map((list) =>
      startVncClient(t, gateway, list),
    );
    const scripted = await Viewer.connect(t, gateway.socketUrl());
    const random = seededRandom(seed);
    const scenes = ['article', 'text', 'photo', 'bitmap', 'noise', 'flat'];
    const offsets = [0, 1, 2, 3].map(() => [2000, 2000]);
    for (const id of offsets.keys())
      await painter.open(id, [random(0, 300), random(0, 200), 420, 340], scenes[id]);

    const acts = [
      (id) => painter.ask('move', id, random(-100, 500), random(-100, 400)),
      (id) => painter.ask('raise', id),
      (id) =>
        painter.ask(
          'draw',
          id,
          random(0, 400),
          random(0, 300),
          random(1, 200),
          random(1, 150),
          scenes[random(0, 5)],
          random(0, 1e6),
          0,
          0,
        ),
      async (id) => {
        const [axis, step] = [random(0, 1), random(-40, 40)];
        for (let count = random(1, 5); count > 0; count--) {
          offsets[id][axis] += step;
          await painter.ask('draw', id, 0, 20, 405, 320, scenes[id], id, ...offsets[id]);
        }
      },
      (id) => natives[id]?.child.ask(random(0, 1) ? 'pause' : 'resume'),
      () => (random(0, 1) ? scripted.socket.pause() : scripted.socket.resume()),
    ];
    for (let round = 0; round < 4; round++) {
      for (let step = 0; step < 80; step++) await acts[random(0, acts.length - 1)](random(0, 3));
      scripted.socket.resume();
      for (const { child } of natives) await child.ask('resume');
      await painter.untilShownBy(scripted, ...natives);
    }
  });
}

test("real Chromium's wheel scroll under a sticky header comes as copies", async (t) => {
  const { x, painter, gateway } = await startSandbox(t, { x: { size: '1000x700' } });
  const browser = await startSandboxChromium(
    t,
    { DISPLAY: x.display },
    '--window-size=1000,700',
    '--window-position=0,0',
  );
  const page = await browser.newPage({ viewport: null });
  const random = seededRandom(3);
  const words = () => Array.from({ length: 90 }, () => random(0, 1e9).toString(36)).join(' ');
  await page.setContent(`<h1 style="position: sticky; top: 0; background: gold">Header</h1>
    ${Array.from({ length: 60 }, () => `<p>${words()}</p>`).join('')}`);
  const viewer = await Viewer.connect(t, gateway.socketUrl());
  viewer.send(MESSAGE.pointer(500, 400));
  await until('the header to be painted', () =>
    viewer.picture().rgb.includes(Buffer.from('ffd700ffd700', 'hex')),
  );
  await painter.untilShownBy(viewer);

  viewer.updates = [];
  for (let notch = 0; notch < 6; notch++) {
    const before = await page.evaluate(() => scrollY);
    viewer.click(500, 400, 5);
    await page.waitForFunction((y) => scrollY > y + 40, before);
  }
  await painter.untilShownBy(viewer);
  const [copied, painted] = [areaOf(viewer.rects('copyRect')), areaOf(viewer.rects('tight'))];
  assert.ok(copied > painted, `${copied} pixels were copied, and ${painted} painted`);
});
