// The main jobs in Firefox and WebKitGTK, with a real X pointer and keyboard in place of a driver.
import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { startFirefox, startWebKit } from './lib/browser.mjs';
import { findColour } from './lib/desks.mjs';
import { startInputSandbox } from './lib/gateway.mjs';
import { startPainter } from './lib/painter.mjs';
import { until } from './lib/process.mjs';
import { KEY } from './lib/wire.mjs';
import { listenOnLoopback } from './lib/viewers.mjs';
import { startXvfb } from './lib/xserver.mjs';

const [PICTURE, CORNER] = [0x12c456, 0xfe01fd];

/** An app that keeps reporting where the view's parts are. A mark shows where its page begins. */
const app = (gateway, link) => `<!doctype html><title>App</title>
  <div style="position: fixed; inset: 0; width: 4px; height: 4px; background: #${CORNER.toString(16)}"></div>
  <script type="module" src="${gateway.url}/porthole-view.js"></script>
  <div style="display: flex"><porthole-view style="max-height: 560px" src="${link}"></porthole-view></div>
  <script type="module">
    const view = document.querySelector('porthole-view');
    for (const load = Math.random(); ; await new Promise((resolve) => setTimeout(resolve, 50))) {
      const usable = [...view.shadowRoot.querySelectorAll('[id]:not([aria-disabled])')].filter((part) => part.offsetWidth);
      const parts = Object.fromEntries(usable.map((part) => [part.id, part.getBoundingClientRect()]));
      const body = JSON.stringify({ load, parts, driver: view.control?.driver, focused: view.shadowRoot.activeElement?.id });
      await fetch('/', { method: 'POST', body }).catch(() => {});
    }
  </script>`;

for (const [name, start] of Object.entries({ Firefox: startFirefox, WebKitGTK: startWebKit })) {
  test(`a sign-in in ${name}`, async (t) => {
    const { x, painter, gateway } = await startInputSandbox(t);
    await painter.ask('draw', 0, 0, 0, 800, 600, 'flat', PICTURE, 0, 0);
    const link = await gateway.api('POST', '/links', { role: 'control', single_use: true });
    let report = { parts: {} };
    const site = createServer(async (request, response) => {
      if (request.method === 'POST') report = await json(request).catch(() => report);
      response.setHeader('Content-Type', 'text/html');
      response.end(request.method === 'POST' ? '' : app(gateway, link.url));
    });
    const desk = await startXvfb(t, { size: '1000x800' });
    await start(t, desk.display, `http://localhost:${await listenOnLoopback(t, site)}/`);
    const seen = startPainter(t, desk.display);
    await until('the picture', async () => findColour(await seen.screen(), PICTURE), 90_000);
    const [left, top] = findColour(await seen.screen(), CORNER);
    const xdotool = (...words) => desk.tool('xdotool', ...words);
    async function doubleClick(id) {
      const box = await until(id, () => report.parts[id]);
      await xdotool(
        'mousemove',
        Math.round(left + box.x + box.width / 2),
        Math.round(top + box.y + box.height / 2),
      );
      await xdotool('click', '--repeat', 2, '--delay', 200, 1);
    }
    await xdotool('search', '--onlyvisible', '--name', '^App', 'windowfocus');

    const { id } = await gateway.api('POST', '/control/requests', { reason: 'Sign in' });
    await doubleClick('accept');
    await until('the keyboard', () => report.driver === 'you' && report.focused === 'field');
    const owner = desk.start('xclip', '-quiet', '-selection', 'clipboard');
    owner.process.stdin.end('pä€密');
    await owner.untilLog(/Waiting for/);
    await xdotool('type', 'Hi, <Ada>');
    await xdotool('key', 'ctrl+v');
    await painter.expectTyped('Hi, <Ada>v');
    assert.equal(await x.tool('xclip', '-o', '-selection', 'clipboard'), 'pä€密');

    await xdotool('keydown', 'Shift_L');
    await until('a held key', () => painter.heldDown() === 1);
    await xdotool('keyup', 'Shift_L');
    await until('its release', () => painter.heldDown() === 0);

    const { load } = report;
    await xdotool('key', 'shift+Escape');
    await until('the keyboard to be left', () => report.focused !== 'field');
    await xdotool('key', 'F5');
    await until('the reload', () => report.load !== load && report.focused === 'field');
    const { expectPresses } = painter.followPresses();
    await xdotool('key', 'Tab', 'x');
    await expectPresses(KEY.tab, 0x78);
    await doubleClick('picture');
    await expectPresses(KEY.tab, 0x78, 1, 1);

    await doubleClick('done');
    await gateway.untilEvent({ type: 'control_request_ended', request: id, state: 'done' });
    await until('the view to hear of it', () => report.driver === 'agent');
    await gateway.act({ type: 'type', text: '!' });
  });
}
