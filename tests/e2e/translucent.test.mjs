// A window's picture is the same whatever lies behind it: in the stream, and in a screenshot.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MANAGERS, startDesk } from './lib/desks.mjs';
import { startPainter, untilSame } from './lib/painter.mjs';
import { until } from './lib/process.mjs';

const BOX = [200, 150, 400, 300];
const INK = Buffer.of(0x60, 0x20, 0x00); // what the painter's bare windows paint their left half with

/** Black, with ink in the first box less the holes, and in the other boxes. */
function pictureOf([width, height], inked, holes = []) {
  const rgb = Buffer.alloc(3 * width * height);
  const fill = ([x, y, w, h], colour) => {
    for (let row = y; row < y + h; row++)
      rgb.fill(colour, 3 * (row * width + x), 3 * (row * width + x + w));
  };
  for (const box of [[0, 0, width / 2, height], ...inked]) fill(box, INK);
  for (const box of holes) fill(box, 0);
  return { width, height, rgb };
}

/** Each changes the window, and gives the picture that it should then have. */
const STEPS = {
  'as it opens': () => pictureOf([400, 300], []),
  async moved({ app, untilWindow }) {
    await app.ask('move', 0, 420, 330);
    await untilWindow(({ x }) => x > 400);
    return pictureOf([400, 300], []);
  },
  async resized({ app, untilWindow }) {
    await app.ask('resize', 0, 500, 360);
    await untilWindow(({ width }) => width === 500);
    return pictureOf([500, 360], []);
  },
  async 'hidden and shown'({ app, untilWindow }) {
    await app.ask('hide', 0);
    await untilWindow((window) => !window, true);
    await app.ask('show', 0);
    await untilWindow(({ minimised }) => !minimised);
    return pictureOf([500, 360], []);
  },
  async 'shaped and faded'({ app, x, id }) {
    await app.ask('shape', 0);
    const name = '_NET_WM_WINDOW_OPACITY';
    await x.tool('xprop', '-id', id, '-f', name, '32c', '-set', name, 0x80000000);
    return pictureOf([500, 360], [], [[0, 0, 30, 30]]);
  },
  async 'with a menu'({ app, untilWindow }) {
    const { x, y } = await untilWindow(() => true);
    await app.ask('bare', 1, x + 300, y + 200, 100, 80, 0, 32, 'menu');
    return pictureOf([500, 360], [[300, 200, 50, 80]], [[0, 0, 30, 30]]);
  },
};

for (const manager of MANAGERS) {
  test(`nothing behind a window shows, under ${manager}`, async (t) => {
    const { x, gateway, other, describe, watch } = await startDesk(t, manager);
    let seed = 0;
    const changeBehind = () => other.ask('draw', 15, 150, 100, 850, 700, 'noise', ++seed, 0, 0);

    /** A picture is taken once, and must be right at once. A stream's may take a moment. */
    const WAYS = {
      screenshot: (t, id) => async (expected) => {
        const got = await gateway.screenshot({ window: id });
        await untilSame({ picture: () => got }, () => expected, 0);
      },
      async stream(t, id) {
        const viewer = await watch(t, id);
        viewer.onUpdate = () =>
          assert.ok(
            viewer.rgb.every((byte) => INK.includes(byte)),
            'another window shows',
          );
        return (expected) => untilSame(viewer, () => expected);
      },
    };

    async function start(t, way, ...windows) {
      await changeBehind();
      const app = startPainter(t, x.display);
      const id = Number(await app.ask('bare', 0, ...BOX, -1, ...windows[0]));
      for (const words of windows.slice(1)) await app.ask('bare', ...words);
      const untilWindow = (holds, mayBeGone) =>
        until('the window', async () => {
          const window = await describe(id);
          return (window || mayBeGone) && holds(window) && (window ?? true);
        });
      await untilWindow(({ minimised }) => !minimised);
      return { app, x, id, untilWindow, expect: await WAYS[way](t, id) };
    }

    for (const way of Object.keys(WAYS)) {
      for (const depth of [32, 24]) {
        await t.test(`${way} of a half-painted window of depth ${depth}`, async (t) => {
          const scene = await start(t, way, [depth, 'app']);
          for (const [name, step] of Object.entries(STEPS)) {
            const expected = await step(scene);
            await scene.expect(expected).catch((error) => assert.fail(`${name}: ${error}`));
            await changeBehind();
          }
        });

        await t.test(`${way} of a window of depth ${depth} with a part of another`, async (t) => {
          const part = [1, 250, 50, 100, 80, 0, depth === 32 ? 24 : 32, 'part'];
          const { app, expect } = await start(t, way, [depth, 'app'], part);
          await expect(pictureOf([400, 300], [[250, 50, 50, 80]]));
          await app.ask('move', 1, 250, 200);
          await expect(
            pictureOf(
              [400, 300],
              [
                [250, 50, 50, 80],
                [250, 200, 50, 80],
              ],
            ),
          );
        });
      }

      await t.test(`${way} of a part with its parent's background`, async (t) => {
        const part = [1, 250, 50, 100, 80, 0, 32, 'see-through'];
        const { expect } = await start(t, way, [32, 'app'], part);
        await expect(pictureOf([400, 300], [[250, 50, 50, 80]]));
      });
    }
  });
}
