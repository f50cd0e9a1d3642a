// One private turn in Chromium, through real stillness, pauses, grabs and kills. The simulation has
// these too, but it cannot see what libwebsockets and XCB make of them.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { connect } from 'node:net';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { startChromium } from '../e2e/lib/browser.mjs';
import { MARKER, findColour } from '../e2e/lib/desks.mjs';
import { RELEASE_BINARY, startGateway, startInputSandbox } from '../e2e/lib/gateway.mjs';
import { readKeymap } from '../e2e/lib/keymap.mjs';
import { seededRandom } from '../e2e/lib/painter.mjs';
import { freePort, until } from '../e2e/lib/process.mjs';
import { Viewer } from '../e2e/lib/rfb.mjs';
import { LOCKED, PADLOCK, fixedKeyFlags, showSecret, untilColour } from '../e2e/lib/turns.mjs';
import { openView } from '../e2e/lib/view.mjs';
import { openNoVnc } from '../e2e/lib/viewers.mjs';

const KEY = 'a-fixed-control-key-0123456789';
const random = seededRandom(Number(process.env.SEED ?? 1));

test('endurance', async (t) => {
  const flags = [...fixedKeyFlags(t, KEY), '--listen', `127.0.0.1:${await freePort()}`];
  const options = { binary: RELEASE_BINARY, wrapper: ['prlimit', `--data=${512 << 20}`] };
  const { x, painter, ...sandbox } = await startInputSandbox(t, { flags, ...options });
  let { gateway } = sandbox;
  const keymap = await readKeymap(x);
  const browser = await startChromium(t);
  const driver = await openView(t, browser, gateway.links.control);
  await openView(t, browser, gateway.links.view);
  const stock = await openNoVnc(t, browser, 1.7, gateway.socketUrl(gateway.keys.view));

  const request = await gateway.api('POST', '/control/requests', { reason: 'Sign in' });
  await driver.part('accept').click();
  await gateway.untilControl({ private: true });
  await showSecret(painter);

  const guests = new Set();
  let mayHangUp = false;
  async function expectOnlyGuestsLeft() {
    const { events } = await gateway.api('GET', '/events');
    const left = events.filter(({ type, link }) => type === 'viewer_left' && !guests.has(link));
    assert.deepEqual(
      left.filter(({ reason }) => !(mayHangUp && reason === 'it hung up')),
      [],
    );
  }

  /** The driver still types and sees the exact picture, and the agent and a guest get neither. */
  async function expectTurnGoesOn(t) {
    await driver.untilState('live');
    await until('the driver', async () => (await gateway.api('GET', '/control')).viewer);
    await painter.ask('draw', 0, 400, 300, 300, 200, 'text', random(0, 999), 0, 0);
    await painter.untilShownBy(driver);
    const typed = painter.typed();
    await driver.click(20, 20);
    await driver.page.keyboard.type('ok');
    await painter.expectTyped(`${typed}ok`);

    await gateway.expectError(LOCKED, 'GET', '/screenshot');
    const link = await gateway.api('POST', '/links', { role: 'view' });
    guests.add(link.id);
    const guest = await Viewer.connect(t, gateway.socketUrl(link.key));
    await untilColour(guest, PADLOCK);
    assert.equal(findColour(guest.picture(), MARKER), undefined);
    await guest.close();
    await expectOnlyGuestsLeft();
  }

  async function phase(name, body) {
    await t.test(name, async (t) => {
      await body(t);
      await expectTurnGoesOn(t);
    });
    const { pid } = gateway.child;
    const peakMib = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024;
    t.diagnostic(
      `${name}: ${readdirSync(`/proc/${pid}/fd`).length} descriptors, ` +
        `${(gateway.memoryKib() / 1024).toFixed(1)} MiB, peak ${peakMib.toFixed(0)} MiB`,
    );
  }

  await phase('a still screen for 3 minutes', () => pause(180_000));

  await phase('X and the gateway paused 20 times, once for 70 s', async () => {
    mayHangUp = true; // our page gives up on a silent gateway after 13 s, and connects again
    for (let i = 0; i < 20; i++) {
      await painter.ask('draw', 0, 400, 0, 400, 300, 'article', i, 0, 200);
      await pause(random(0, 30));
      for (const pid of [x.pid, gateway.child.pid]) process.kill(pid, 'SIGSTOP');
      await pause(i === 10 ? 70_000 : random(10, 2500));
      for (const pid of [gateway.child.pid, x.pid]) process.kill(pid, 'SIGCONT');
    }
  });

  await phase('X grabbed for 40 s, while the driver moves the mouse', async () => {
    await painter.ask('grab');
    for (const end = Date.now() + 40_000; Date.now() < end;) {
      await driver.page.mouse.move(random(200, 500), random(200, 500), { steps: 20 });
      assert.equal((await gateway.request('/healthz')).status, 200);
    }
    await painter.ask('ungrab');
  });

  assert.deepEqual(await stock.page.evaluate(() => window.seen.map(({ type }) => type)), [
    'connect',
  ]);

  await phase(
    'the gateway killed 10 times, with a key down and a keycode borrowed',
    async (inner) => {
      for (let i = 0; i < 10; i++) {
        const presses = painter.followPresses();
        await driver.page.keyboard.insertText(String.fromCodePoint(0x4e00 + i));
        await driver.page.keyboard.down('Shift');
        await until('both keys', () => presses.presses().length >= 2 && painter.heldDown() === 1);
        gateway.expectedStatus = await gateway.child.stop('SIGKILL');
        gateway = await startGateway(t, x.display, flags, options);
        await until('the key to be released', () => painter.heldDown() === 0);
        assert.deepEqual(await readKeymap(x), keymap);
        await driver.page.keyboard.up('Shift');
        await expectTurnGoesOn(inner);
      }
    },
  );

  await driver.button('Done').click();
  await gateway.untilEvent({ type: 'control_request_ended', request: request.id, state: 'done' });

  await t.test('X grabbed, under 2,000 abandoned calls of the agent', async () => {
    const head = `HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${gateway.token}\r\n`;
    const text = JSON.stringify({ text: 'x'.repeat(50_000) });
    const calls = [
      `GET /api/v1/screenshot ${head}\r\n`,
      `GET /api/v1/windows ${head}\r\n`,
      `PUT /api/v1/clipboard ${head}Content-Length: ${text.length}\r\n\r\n${text}`,
    ];
    await painter.ask('grab');
    for (let i = 0; i < 2000; i++) {
      const socket = connect(gateway.port, '127.0.0.1').on('error', () => {});
      await new Promise((resolve) => socket.write(calls[random(0, 2)], resolve));
      assert.equal((await gateway.request('/healthz')).status, 200);
      socket.destroy();
    }
    await painter.ask('ungrab');
    await painter.untilShownBy(driver, { picture: () => gateway.screenshot() });
    await expectOnlyGuestsLeft();
  });
});
