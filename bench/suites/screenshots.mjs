// Screenshots of real pages that have just changed, and a click with its settled picture.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startSandboxChromium } from '../../tests/e2e/lib/browser.mjs';
import { RELEASE_BINARY, startGateway } from '../../tests/e2e/lib/gateway.mjs';
import { temporaryFolder } from '../../tests/e2e/lib/process.mjs';
import { startXvfb } from '../../tests/e2e/lib/xserver.mjs';
import { median, timesLess } from '../report.mjs';

const [OURS, PEERS] = ['Porthole', 'scrot and ImageMagick'];
const MANUAL = 'file:///usr/share/doc/python3/html';
const PAGES = `index library/os library/re library/datetime library/turtle tutorial/classes
  reference/datamodel howto/logging whatsnew/3.8 c-api/init`.split(/\s+/);

/** Each gives the picture's bytes. The peers' click is that of Anthropic's reference loop. */
function ways(column, { x, gateway, file }) {
  const call = async (path, options) => {
    const headers = { Authorization: `Bearer ${gateway.token}` };
    const { status, bytes } = await gateway.request(`/api/v1${path}`, { headers, ...options });
    assert.equal(status, 200);
    return bytes;
  };
  const shell = async (command) => (await x.tool('sh', '-c', command), readFileSync(file));
  const shoot = `scrot --pointer --overwrite ${file}`;
  const shrink = `${shoot} && convert-im6 ${file} -resize 1024x640! ${file}`;
  return {
    [OURS]: {
      whole: () => call('/screenshot?pointer=true'),
      scaled: () => call('/screenshot?pointer=true&width=1024'),
      async click(coordinate) {
        const action = { action: 'left_click', coordinate };
        const body = JSON.stringify({ dialect: 'anthropic', action, size: [1024, 640] });
        const { image, changed, settled } = JSON.parse(
          await call('/computer', { method: 'POST', body }),
        );
        assert.ok(changed && settled);
        return image;
      },
    },
    [PEERS]: {
      whole: () => shell(shoot),
      scaled: () => shell(shrink),
      click: async ([left, top]) =>
        (
          await shell(
            `xdotool mousemove --sync ${Math.round(1.25 * left)} ${Math.round(1.25 * top)} click 1 && ${shrink}`,
          )
        ).toString('base64'),
    },
  }[column];
}

export const screenshots = {
  columns: [OURS, PEERS],

  async measure(scope, column) {
    const x = await startXvfb(scope, { size: '1280x800' });
    const gateway = await startGateway(scope, x.display, ['--no-stream'], {
      binary: RELEASE_BINARY,
    });
    const flags = ['--window-size=1280,800', '--window-position=0,0'];
    const browser = await startSandboxChromium(scope, { DISPLAY: x.display }, ...flags);
    const page = await browser.newPage({ viewport: null });
    const way = ways(column, { x, gateway, file: join(temporaryFolder(scope), 'shot.png') });
    const results = {
      wholeMs: [],
      wholeBytes: [],
      scaledMs: [],
      scaledBytes: [],
      clickMs: [],
      clickBytes: [],
    };

    for (const [i, name] of PAGES.entries()) {
      for (const kind of ['whole', 'scaled', 'click']) {
        await page.goto('about:blank');
        await page.goto(`${MANUAL}/${name}.html`);
        // A click anywhere changes the page, as one on a menu or a check box would.
        await page.evaluate(() =>
          addEventListener('click', (event) => (event.preventDefault(), scrollBy(0, 100))),
        );
        await gateway.call('GET', '/screenshot?settle_ms=300&format=jpeg&width=1');
        const start = performance.now();
        const picture = await way[kind]([900 + i, 400]);
        results[`${kind}Ms`].push(performance.now() - start);
        results[`${kind}Bytes`].push(picture.length);
      }
    }
    return Object.fromEntries(
      Object.entries(results).map(([key, values]) => [key, median(values)]),
    );
  },

  rows: [
    { title: 'a PNG screenshot, ms', key: 'wholeMs', ...timesLess(PEERS, 10) },
    {
      title: 'its size, kB',
      key: 'wholeBytes',
      unit: 1000,
      target: 'at most 1.3x',
      judge: (of) => [of(OURS) <= 1.3 * of(PEERS), `${(of(OURS) / of(PEERS)).toFixed(2)}x`],
    },
    { title: 'the same, 1024 wide, ms', key: 'scaledMs', ...timesLess(PEERS, 20) },
    { title: 'its size, kB', key: 'scaledBytes', unit: 1000 },
    { title: 'a click and its picture, 1024 wide, ms', key: 'clickMs', ...timesLess(PEERS, 5) },
  ],
};
