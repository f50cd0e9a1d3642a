// What only Porthole's own view gets: the text encoding, its cache, and small pictures.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startChromium, startSandboxChromium } from './lib/browser.mjs';
import { findColour } from './lib/desks.mjs';
import { startSandbox } from './lib/gateway.mjs';
import { seededRandom } from './lib/painter.mjs';
import { temporaryFolder, until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { PADLOCK, beginPrivateTurn, untilColour } from './lib/turns.mjs';
import { openView, startSite } from './lib/view.mjs';
import { ENCODING } from './lib/wire.mjs';

const SCREEN = [0, 0, 800, 600];

/** A scripted viewer that takes each update as its own view would, but decodes only Tight. */
const connect = (t, gateway, ...more) =>
  Viewer.connect(t, gateway.socketUrl(), { encodings: ['tight', 'desktopSize', 'text', ...more] });

/** Opens a view whose RFB socket passes through the test. `tamper` may change or drop a message. */
async function openCountedView(t, browser, url, options) {
  const line = { bytes: 0, sockets: 0, tamper: (message) => message };
  const prepare = (page) =>
    page.routeWebSocket(/websockify/, (socket) => {
      line.sockets++;
      socket.connectToServer().onMessage((message) => {
        line.bytes += message.length;
        socket.send(line.tamper(message));
      });
    });
  const view = await openView(t, browser, url, { prepare, ...options });
  /** How many bytes come until the action has ended. */
  async function cost(action) {
    const before = line.bytes;
    await action();
    return line.bytes - before;
  }
  return Object.assign(line, view, { cost });
}

/** The largest difference between the mean colours of two pictures' squares of 40 pixels. */
function roughDifference(a, b) {
  const sums = new Float64Array(3 * (a.width / 40) * (a.height / 40));
  a.rgb.forEach((byte, i) => {
    const [x, y] = [Math.floor(i / 3) % a.width, Math.floor(i / 3 / a.width)];
    sums[3 * (Math.floor(y / 40) * (a.width / 40) + Math.floor(x / 40)) + (i % 3)] +=
      byte - b.rgb[i];
  });
  return Math.max(...sums.map(Math.abs)) / 1600;
}

/** A screen with 16 lines of 800 columns, of which hardly two are alike. */
function strangeScript(seed) {
  const random = seededRandom(seed);
  const rgb = Buffer.alloc(3 * 800 * 600, 0xff);
  for (let y = 0; y < 256; y++)
    for (let at = 3 * 800 * y; y % 16 > 2 && at < 3 * 800 * (y + 1); at += 3)
      rgb.fill(0x70 * random(0, 2), at, at + 3);
  return rgb;
}

const prose = (words, style) =>
  `<body style="${style}">${Array.from({ length: 40 }, (_, i) => `<p>${i} ${words.repeat(3)}`).join('')}`;

test('real pages arrive exact, and one that was seen before costs little', async (t) => {
  const { x, painter, gateway } = await startSandbox(t);
  const sandboxed = await startSandboxChromium(t, { DISPLAY: x.display }, '--window-size=800,600');
  const tab = await sandboxed.newPage({ viewport: null });
  const view = await openCountedView(t, await startChromium(t), gateway.links.view);
  const open = ([words, colour, style]) =>
    view.cost(async () => {
      await tab.setContent(prose(words, `background: #${colour.toString(16)}; ${style}`));
      await until('the page', async () => findColour(await painter.screen(), colour));
      await painter.untilShownBy(view);
    });
  const light = ['Sphinx of black quartz, judge my vow. ', 0xfdf6e3, 'font: 17px serif'];
  const dark = ['Съешь же ещё этих мягких булок. ', 0x102030, 'color: #9cf; font: 15px sans-serif'];

  await open(['', 0x808182, '']);
  const first = await open(light);
  await open(dark);
  const again = await open(light);
  assert.ok(again < first / 3, `${again} bytes, after ${first}`);
  assert.equal(view.sockets, 1);
});

test('the view', async (t) => {
  const { painter, gateway } = await startSandbox(t);
  const browser = await startChromium(t);
  await painter.open(0, SCREEN);
  const draw = (scene, seed, box = SCREEN) => painter.ask('draw', 0, ...box, scene, seed, 0, 200);
  const embed = async (t, style) =>
    openCountedView(
      t,
      browser,
      await startSite(t, {
        '/': `<script type="module" src="${gateway.url}/porthole-view.js"></script>
          <porthole-view src="${gateway.links.control}" style="${style}"></porthole-view>`,
      }),
    );
  const restyle = (view, css) =>
    view.element.evaluate(({ style }, text) => (style.cssText = text), css);

  await t.test('keeps photographs, so that a closed menu costs little', async (t) => {
    const view = await embed(t, 'width: 800px');
    await draw('flat', 0);
    await painter.untilShownBy(view);
    const first = await view.cost(async () => {
      await draw('photo', 1, [64, 64, 400, 300]);
      await painter.untilShownBy(view);
    });
    await painter.open(1, [100, 100, 330, 240], 'text');
    await painter.untilShownBy(view);
    const again = await view.cost(async () => {
      await painter.ask('close', 1);
      await painter.untilShownBy(view);
    });
    assert.ok(again < first / 30, `${again} bytes, after ${first}`);
  });

  await t.test('stays exact while its cache overflows, and keeps what is in use', async (t) => {
    const view = await embed(t, 'width: 800px');
    const file = join(temporaryFolder(t), 'page');
    const show = (seed) =>
      view.cost(async () => {
        writeFileSync(file, strangeScript(seed));
        await painter.ask('load', 0, file);
        await painter.ask('expose', 0);
        await painter.untilShownBy(view);
      });
    await painter.untilShownBy(view);
    const first = await show(1);
    for (let seed = 2; seed < 8; seed++) {
      await show(seed);
      const again = await show(1);
      assert.ok(again < first / 2, `${again} bytes, after ${first}`);
    }
    assert.equal(view.sockets, 1);
  });

  await t.test('connects again if a rectangle is damaged, and shows none of it', async (t) => {
    const view = await embed(t, 'width: 800px');
    await painter.untilShownBy(view);
    view.tamper = (message) => {
      const at = message.indexOf('PHTX');
      if (at >= 0 && view.sockets === 1) message[at + 20] ^= 0xff;
      return message;
    };
    await draw('text', 2);
    await painter.untilShownBy(view);
    assert.equal(view.sockets, 2);
  });

  await t.test('gets small pictures while it is small, and exact ones once it grows', async (t) => {
    const view = await embed(t, 'width: 160px');
    const untilAlike = () =>
      until(
        'a likeness',
        async () => roughDifference(await painter.screen(), await view.picture()) < 24,
      );
    await untilAlike();
    const small = await view.cost(async () => {
      await draw('photo', 3);
      await untilAlike();
    });
    const grown = await view.cost(async () => {
      await restyle(view, 'width: 800px');
      await painter.untilShownBy(view);
    });
    assert.ok(small < grown / 50, `${small} bytes, and then ${grown}`);
  });

  await t.test('is exact for a driver, however small it is', async (t) => {
    await draw('article', 4);
    const view = await embed(t, 'width: 160px');
    await view.element.evaluate((element) => element.takeOver());
    await painter.untilShownBy(view);
    await gateway.api('POST', '/control/release');
  });

  for (const away of ['margin-top: 3000px', 'display: none']) {
    await t.test(`takes nothing with ${away}, and catches up`, async (t) => {
      const view = await embed(t, 'width: 800px');
      const witness = await Viewer.connect(t, gateway.socketUrl());
      await painter.untilShownBy(view);
      await restyle(view, away);
      let seed = 0;
      async function play() {
        for (let i = 0; i < 5; i++) {
          await draw('text', ++seed);
          await painter.untilShownBy(witness);
        }
      }
      await until('the view to take nothing', async () => (await view.cost(play)) < 100);
      await restyle(view, 'width: 800px');
      await painter.untilShownBy(view);
    });
  }

  await t.test('shows the curtain while it is small', async (t) => {
    const view = await embed(t, 'width: 160px');
    await beginPrivateTurn(gateway, await Viewer.connect(t, gateway.socketUrl()));
    await until('the curtain', async () => findColour(await view.picture(), PADLOCK));
    await gateway.api('POST', '/control/release');
  });
});

test('small views get the same few pictures of a busy screen', async (t) => {
  const { painter, gateway } = await startSandbox(t);
  await painter.open(0, SCREEN);
  const views = [await connect(t, gateway, 'shrink5'), await connect(t, gateway, 'shrink5')];
  const witness = await Viewer.connect(t, gateway.socketUrl());
  const latest = (view) => view.rects('small').at(-1)?.data;
  const start = Date.now();
  for (let seed = 1; seed <= 30; seed++)
    await painter.ask('draw', 0, ...SCREEN, 'text', seed, 0, 0);
  await painter.untilShownBy(witness);
  await until(
    'the same picture',
    () => latest(views[1]) && latest(views[0])?.equals(latest(views[1])),
  );
  assert.ok(views[0].updates.length <= 3 + (Date.now() - start) / 250);
  assert.equal(latest(views[0]).readUInt16BE(0), 0xffd8);
  assert.deepEqual(views[0].rects('text'), []);
});

test("what a private turn showed does not change an observer's bytes", async (t) => {
  const { painter, gateway } = await startSandbox(t);
  await painter.open(0, SCREEN, 'flat', 0xffffff);
  const [driver, observer] = [await connect(t, gateway), await connect(t, gateway)];
  const witness = await Viewer.connect(t, gateway.socketUrl());
  const show = (scene, seed) => painter.ask('draw', 0, ...SCREEN, scene, seed, 0, 0);
  const untilText = (viewer) => until('text', () => viewer.rects('text').length > 0);

  async function bytesAfter(secret) {
    await beginPrivateTurn(gateway, driver);
    await Promise.all([observer, witness].map((viewer) => untilColour(viewer, PADLOCK)));
    observer.updates = [];
    for (const seed of [secret, 1]) {
      await driver.sync();
      driver.updates = [];
      await show('text', seed);
      await untilText(driver);
    }
    assert.deepEqual(observer.rects('text'), []);
    await gateway.api('POST', '/control/release');
    await untilText(observer);
    const first = observer.updates.find((rects) => rects[0].encoding === ENCODING.text);
    observer.rgb.fill(0); // it paints no text, and so would still show the curtain
    await painter.untilShownBy(witness);
    return first;
  }
  assert.deepEqual(await bytesAfter(2), await bytesAfter(3));
});
