// What any viewer sees of another's turn: the pointer as it moves, and the desktop's size.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startChromium } from './lib/browser.mjs';
import { startDesk } from './lib/desks.mjs';
import { startInputSandbox } from './lib/gateway.mjs';
import { crop } from './lib/painter.mjs';
import { until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { openView } from './lib/view.mjs';
import { openNoVnc } from './lib/viewers.mjs';
import { MESSAGE } from './lib/wire.mjs';

const encodings = [
  'tight',
  'copyRect',
  'extendedDesktopSize',
  'alphaCursor',
  'fence',
  'continuousUpdates',
];

const differsNear = (picture, truth, x, y) => {
  const box = [x - 16, y - 16, 32, 32];
  return picture.width === truth.width && !crop(picture, box).rgb.equals(crop(truth, box).rgb);
};

test('watchers see the pointer move, whoever moves it, and it leaves no trace', async (t) => {
  const { x, painter, gateway } = await startInputSandbox(t);

  await painter.ask('draw', 0, 0, 0, 800, 600, 'text', 1, 0, 0);
  const browser = await startChromium(t);
  const driver = await Viewer.connect(t, gateway.socketUrl(), { encodings });
  const watchers = [
    await openView(t, browser, gateway.links.view),
    await openNoVnc(t, browser, 1.7, gateway.socketUrl(gateway.keys.view)),
    await openNoVnc(t, browser, 1.3, gateway.socketUrl(gateway.keys.view)),
  ];
  await painter.untilShownBy(...watchers);
  const truth = await painter.screen();

  let nudge = 0;
  for (const [at, move] of [
    [100, (x, y) => gateway.act({ type: 'move', x, y })],
    [300, (...point) => x.tool('xdotool', 'mousemove', ...point)],
    [500, (...point) => driver.click(...point)],
  ]) {
    for (const watcher of watchers) {
      await until(`the pointer at ${at}, and only there`, async () => {
        await move(at + (nudge ^= 1), at);
        const picture = await watcher.picture();
        return [100, 300, 500].every(
          (place) => differsNear(picture, truth, place, place) === (place === at),
        );
      });
    }
  }
  assert.ok(driver.picture().rgb.equals(truth.rgb), 'the driver has a cursor of their own');
  await painter.untilShownBy(...watchers);
});

test("in one window's stream it is placed by that window, and hidden over others", async (t) => {
  const { x, other, describe, cover, watch } = await startDesk(t, 'fluxbox');
  const id = await other.openApp(1, [200, 200, 400, 300], 'flat', 0x808080);
  await until('the window', () => describe(id));
  await cover(2, [450, 150, 300, 400]);
  const viewer = await watch(t, id);
  await viewer.untilColour(0x808080);
  const window = await describe(id);
  await x.tool('xdotool', 'mousemove', window.x + 350, window.y + 100);
  await x.tool('xdotool', 'mousemove', window.x + 50, window.y + 100);
  await until('the pointer', () => viewer.rects('raw').length > 0);
  for (const rect of viewer.rects('raw'))
    assert.ok(Math.abs(rect.x - 50) <= 32 && Math.abs(rect.y - 100) <= 32, JSON.stringify(rect));
});

test('with --allow-resize only the driver resizes, and the old size returns with the agent', async (t) => {
  const { x, painter, gateway } = await startInputSandbox(t, { flags: ['--allow-resize'] });
  const driver = await Viewer.connect(t, gateway.socketUrl(), { encodings });
  const observer = await Viewer.connect(t, gateway.socketUrl(gateway.keys.view), { encodings });
  const modes = await x.tool('xrandr');

  /** The status and the size of the answer. */
  async function resize(viewer, ...size) {
    const answers = () => viewer.rects('extendedDesktopSize').filter((rect) => rect.x === 1);
    const count = answers().length;
    viewer.send(MESSAGE.resize(...size));
    const { y, width, height } = await until('an answer', () => answers()[count]);
    return [y, width, height];
  }
  assert.deepEqual(await resize(driver, 400, 500), [1, 800, 600]);
  driver.click(5, 5);
  assert.deepEqual(await resize(driver, 400, 500), [0, 400, 500]);
  assert.deepEqual(await resize(observer, 300, 300), [1, 400, 500]);
  assert.deepEqual(await resize(driver, 0, 0), [1, 400, 500]);
  assert.deepEqual(await resize(driver, 3200, 1200), [0, 800, 300]);
  await painter.untilShownBy(driver, observer);

  await gateway.api('POST', '/control/release');
  await gateway.act({ type: 'click', x: 799, y: 599 });
  await painter.untilShownBy(driver, observer);
  assert.equal(await x.tool('xrandr'), modes);

  driver.click(5, 5);
  await resize(driver, 400, 500);
  await gateway.child.stop();
  assert.equal(await x.tool('xrandr'), modes);
});
