// What the API counts and measures tells nothing of a private turn, during it or afterwards.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openPage } from './lib/channel.mjs';
import { startDesk } from './lib/desks.mjs';
import { startInputSandbox } from './lib/gateway.mjs';
import { until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { OPERATIONS } from './lib/openapi.mjs';
import { beginPrivateTurn } from './lib/turns.mjs';
import { MESSAGE } from './lib/wire.mjs';

/** The status and the text of every route that reads. A route that is added later is among them. */
async function readEverything(gateway, request) {
  const answers = {};
  for (const { path } of OPERATIONS.filter(({ method }) => method === 'GET')) {
    const { status, text } = await gateway.call('GET', path.replace('{id}', request.id));
    answers[path] = `${status} ${text}`;
  }
  return answers;
}

async function readMetric(gateway, name) {
  const { text } = await gateway.call('GET', '/metrics');
  return Number(new RegExp(`^porthole_${name} (\\S+)`, 'm').exec(text)[1]);
}

test('no answer changes while a person types, draws and resizes in private', async (t) => {
  const { painter, gateway } = await startInputSandbox(t, { flags: ['--allow-resize'] });
  const encodings = ['tight', 'alphaCursor', 'extendedDesktopSize', 'fence', 'continuousUpdates'];
  const driver = await Viewer.connect(t, gateway.socketUrl(), { encodings });
  const observer = await openPage(t, gateway, { key: gateway.keys.view });
  await painter.untilShownBy(driver, observer.viewer);
  const request = await beginPrivateTurn(gateway, driver);
  await until('the page to hear', () => observer.state().curtain);
  const [before, state] = [await readEverything(gateway, request), observer.state()];
  const [frames, bytes] = [
    await readMetric(gateway, 'frames_captured_total'),
    await readMetric(gateway, 'sent_bytes_total'),
  ];

  for (const [seed, letter] of [...'correct horse battery staple'].entries()) {
    driver.type(letter);
    driver.send(MESSAGE.pointer(seed, seed));
    await painter.ask('draw', 0, 0, 0, 200, 200, 'noise', seed, 0, 0);
    await painter.untilShownBy(driver);
  }
  driver.send(MESSAGE.resize(400, 300));
  await until('the new size', () => driver.width === 400);
  assert.deepEqual(await readEverything(gateway, request), before);
  assert.deepEqual(observer.state(), state);

  // With nobody left to be sent the screen, all that could still be counted is the turn itself.
  await Promise.all([driver.close(), observer.viewer.close()]);
  await until('them to leave', async () => (await gateway.api('GET', '/stream')).viewers === 0);
  await gateway.api('POST', '/control/release');
  assert.equal((await gateway.api('GET', '/stream')).width, 800);
  assert.equal(await readMetric(gateway, 'frames_captured_total'), frames);
  assert.equal(await readMetric(gateway, 'sent_bytes_total'), bytes);

  await painter.untilShownBy(await Viewer.connect(t, gateway.socketUrl()));
  assert.ok((await readMetric(gateway, 'frames_captured_total')) > frames);
});

test('a window that is minimised in private is told of only if it still is afterwards', async (t) => {
  const { x, gateway, other, watch } = await startDesk(t, 'fluxbox');
  const id = await other.openApp(0, [50, 50, 300, 200]);

  await until(
    'the window',
    async () => (await gateway.call('GET', `/screenshot?window=${id}`)).status === 200,
  );
  const driver = await watch(t, id);
  const request = await beginPrivateTurn(gateway, driver);
  const before = await readEverything(gateway, request);
  const isMinimised = () => /minimised/.test(driver.rects('desktopName').at(-1)?.data);
  for (const command of ['windowminimize', 'windowactivate', 'windowminimize']) {
    await x.tool('xdotool', command, id);
    await until(command, () => isMinimised() === (command === 'windowminimize'));
    assert.deepEqual(await readEverything(gateway, request), before);
  }

  await gateway.api('POST', '/control/release');
  assert.equal((await gateway.api('GET', '/stream')).minimised, true);
  const { events } = await gateway.api('GET', '/events');
  assert.deepEqual(
    events.map(({ type }) => type).filter((type) => type.startsWith('window_')),
    ['window_minimised'],
  );
});
