// What was revoked stays revoked: across restarts, editors and steps of the clock.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startGateway, startSandbox } from './lib/gateway.mjs';
import { temporaryFolder } from './lib/process.mjs';
import { Viewer, openSocket } from './lib/rfb.mjs';
import { inSeconds, sign, signingSettings } from './lib/signing.mjs';
import { fixedKeyFlags } from './lib/turns.mjs';
import { steppableClock } from './lib/wall-clock.mjs';
import { startXvfb } from './lib/xserver.mjs';

const KEYS = ['first-fixed-key-0123456789', 'other-fixed-key-0123456789'];
const DAY_S = 24 * 3600;

const expectRefused = (t, gateway, key) =>
  assert.rejects(openSocket(t, gateway.socketUrl(key)), { status: 401 });

async function revokeControlLink(gateway) {
  const { links } = await gateway.api('GET', '/stream');
  await gateway.api('DELETE', `/links/${links.control.id}`);
}

test('a fixed key stays revoked in the next stream and after a crash, also beside another gateway', async (t) => {
  const environment = { XDG_STATE_HOME: temporaryFolder(t) };
  const list = join(environment.XDG_STATE_HOME, 'porthole/revoked.json');
  const start = (x, key) => startGateway(t, x.display, fixedKeyFlags(t, key), { environment });
  const displays = [await startXvfb(t), await startXvfb(t)];
  const gateways = await Promise.all(KEYS.map((key, i) => start(displays[i], key)));
  assert.ok(!existsSync(list));
  await Promise.all(gateways.map(revokeControlLink));
  assert.doesNotMatch(readFileSync(list, 'utf8'), /fixed-key/);

  await gateways[0].api('DELETE', '/stream');
  await gateways[0].api('POST', '/stream');
  await expectRefused(t, gateways[0], KEYS[0]);
  for (const gateway of gateways) gateway.expectedStatus = await gateway.child.stop('SIGKILL');
  for (const [i, key] of KEYS.entries()) {
    const next = await start(displays[i], key);
    await expectRefused(t, next, key);
    assert.match(next.child.stderr, /--control-key-file has been revoked/);
    await Viewer.connect(t, next.socketUrl());
    await next.child.stop();
  }
  const key = 'a-new-fixed-key-0123456789';
  assert.equal((await start(displays[0], key)).keys.control, key);
});

test('with nowhere to keep the list, a fixed key works, and revoking it says so', async (t) => {
  const environment = { XDG_STATE_HOME: join(temporaryFolder(t), 'file') };
  writeFileSync(environment.XDG_STATE_HOME, '');
  const { gateway } = await startSandbox(t, { flags: fixedKeyFlags(t, KEYS[0]), environment });
  const { links } = await gateway.api('GET', '/stream');
  await gateway.expectError([507, 'not_saved'], 'DELETE', `/links/${links.control.id}`);
  await expectRefused(t, gateway, KEYS[0]);
});

test('the sample of version 1 opens, also with a BOM, CRLF and empty lines', async (t) => {
  const x = await startXvfb(t);
  const sample = readFileSync('tests/samples/revoked-v1.json', 'utf8');
  for (const text of [sample, `\ufeff${sample.replaceAll('\n', '\r\n\r\n')}`]) {
    const { flags, environment, state, list } = signingSettings(t);
    mkdirSync(state);
    writeFileSync(list, text);
    const gateway = await startGateway(t, x.display, flags, { environment });
    for (const jti of Object.keys(JSON.parse(sample).revoked))
      await expectRefused(t, gateway, await sign({ jti }));
    await Viewer.connect(t, gateway.socketUrl(await sign({ jti: 'two' })));
    await gateway.child.stop();
  }
});

for (const when of ['while the gateway runs', 'as the gateway starts']) {
  test(`a wall clock that is ahead ${when} prunes nothing that is still valid`, async (t) => {
    const { flags, environment, state, list } = signingSettings(t);
    const revoked = Array.from({ length: 1100 }, (_, i) => [`id${i}`, inSeconds(-60)]);
    mkdirSync(state);
    writeFileSync(list, JSON.stringify({ version: 1, revoked: Object.fromEntries(revoked) }));
    const clock = steppableClock(t, environment);
    if (when.endsWith('starts')) clock.setOffset(3 * DAY_S);
    const { gateway } = await startSandbox(t, { flags, ...clock.options });
    clock.setOffset(3 * DAY_S);
    await gateway.api('DELETE', '/links/more');
    const { time } = await gateway.untilEvent({ type: 'link_revoked' });
    assert.ok(Date.parse(time) / 1000 > inSeconds(2 * DAY_S), 'the clock did not step');

    clock.setOffset(0);
    await expectRefused(t, gateway, await sign({ jti: 'id0' }));
    assert.equal(Object.keys(JSON.parse(readFileSync(list)).revoked).length, 1101);
  });
}
