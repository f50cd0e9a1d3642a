// Links that a backend signs, made here by an independent library, and taking them back.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { UnsecuredJWT } from 'jose';
import { openChannel } from './lib/channel.mjs';
import { BINARY, startGateway, startInputSandbox } from './lib/gateway.mjs';
import { run } from './lib/process.mjs';
import { Viewer, openSocket } from './lib/rfb.mjs';
import { SECRET, claimsWith, inSeconds, sign, signingSettings } from './lib/signing.mjs';
import { startVncClient } from './lib/viewers.mjs';

test('signed links', async (t) => {
  const { flags, environment } = signingSettings(t);
  const { painter, gateway } = await startInputSandbox(t, {
    flags: [...flags, '--vnc-listen', '127.0.0.1:0'],
    environment,
  });
  const connect = async (t, more) => Viewer.connect(t, gateway.socketUrl(await sign(more)));

  await t.test('carry their role, label and window', async (t) => {
    const observer = await connect(t, { label: 'Ada', aud: ['other', 'box'] });
    const bound = await openChannel(t, gateway, {
      key: await sign({ jti: 'bound', window: '0x123' }),
    });
    observer.type('no');
    await observer.sync();
    (await connect(t, { role: 'control', jti: 'two' })).type('yes');
    await painter.expectTyped('yes');
    await painter.untilShownBy(observer);
    assert.equal(bound.state().curtain, true);
    const listed = (await gateway.api('GET', '/links')).links.find(({ id }) => id === 'one');
    assert.deepEqual([listed.label, listed.signed, listed.key], ['Ada', true, null]);

    const guesser = startVncClient(t, gateway, 'raw', 'rgb', (await sign()).slice(0, 8));
    assert.notEqual(await guesser.child.exited, 0);
  });

  await t.test('whatever is wrong with one, it is refused', async (t) => {
    const [head, , signature] = (await sign()).split('.');
    const keys = [
      new UnsecuredJWT(claimsWith()).encode(),
      [head, (await sign({ role: 'control' })).split('.')[1], signature].join('.'),
      await sign({}, { secret: `${SECRET}!` }),
      await sign({}, { alg: 'HS512' }),
    ];
    for (const wrong of [
      { aud: 'other' },
      { aud: undefined },
      { role: 'admin' },
      { exp: undefined },
      { exp: inSeconds(-1) },
      { exp: inSeconds(90_000) },
      { nbf: inSeconds(300) },
      { jti: undefined },
      { jti: 'a/b' },
      { window: 'active' },
    ]) {
      keys.push(await sign(wrong));
    }
    for (const key of keys)
      await assert.rejects(openSocket(t, gateway.socketUrl(key)), { status: 401 });
    await gateway.child.untilLog(/signed link was refused: 'exp' must be/);
    assert.ok(!keys.some((key) => gateway.child.stderr.includes(key)));
    await gateway.expectError([401, 'unauthorized'], 'GET', '/links', undefined, {
      Authorization: `Bearer ${await sign()}`,
    });
  });

  await t.test('one outlives a stop and a start, but not its expiry', async (t) => {
    const key = await sign({ exp: inSeconds(4), jti: 'brief' });
    await Viewer.connect(t, gateway.socketUrl(key));
    await gateway.api('DELETE', '/stream');
    await gateway.api('POST', '/stream', {});
    assert.equal(
      (await (await Viewer.connect(t, gateway.socketUrl(key))).socket.untilClosed()).code,
      4002,
    );
    assert.equal((await openChannel(t, gateway, { key })).socket.closure.code, 4002);
  });
});

test('a revoked one stays revoked across a crash, whether it was used or not', async (t) => {
  const { flags, environment, state, list } = signingSettings(t);
  const { x, gateway } = await startInputSandbox(t, { flags, environment });
  const viewers = [];
  for (const role of ['view', 'control'])
    viewers.push(await Viewer.connect(t, gateway.socketUrl(await sign({ role }))));
  await Promise.all(['one', 'unused'].map((id) => gateway.api('DELETE', `/links/${id}`)));
  for (const { socket } of viewers) assert.equal((await socket.untilClosed()).code, 4001);
  for (const secret of [gateway.keys.view, gateway.token])
    await gateway.expectError([404, 'link_not_found'], 'DELETE', `/links/${secret}`);
  gateway.expectedStatus = await gateway.child.stop('SIGKILL');
  assert.deepEqual(
    [readdirSync(state), JSON.parse(readFileSync(list)).version],
    [['revoked-box.json'], 1],
  );

  const next = await startGateway(t, x.display, flags, { environment });
  for (const jti of ['one', 'unused'])
    assert.equal(
      (await openChannel(t, next, { key: await sign({ jti }) })).socket.closure.code,
      4001,
    );
  await Viewer.connect(t, next.socketUrl(await sign({ jti: 'three' })));

  rmSync(state, { recursive: true });
  writeFileSync(state, '');
  await next.expectError(
    [507, 'not_saved', /until the gateway restarts: cannot write/],
    'DELETE',
    '/links/three',
  );
  await assert.rejects(openSocket(t, next.socketUrl(await sign({ jti: 'three' }))), {
    body: /revoked/,
  });
});

test('version 1 of the list opens, and old entries make room; what is not understood is left alone', async (t) => {
  const { flags, environment, state, list } = signingSettings(t);
  mkdirSync(state);
  for (const [text, message] of [
    ['{"version": 2}', /newer Porthole/],
    ['{"vers', /not a list of revoked links/],
  ]) {
    writeFileSync(list, text);
    const { status, stderr } = await run(
      t,
      BINARY,
      ['serve', '--display', ':29999', ...flags],
      environment,
    );
    assert.deepEqual([status, message.test(stderr), readFileSync(list, 'utf8')], [1, true, text]);
  }

  const old = Object.fromEntries(Array.from({ length: 2000 }, (_, i) => [`old${i}`, 1700000000]));
  writeFileSync(list, JSON.stringify({ version: 1, revoked: { ...old, one: inSeconds(-80_000) } }));
  const { gateway } = await startInputSandbox(t, { flags, environment });
  await gateway.api('DELETE', '/links/two');
  await assert.rejects(openSocket(t, gateway.socketUrl(await sign())), { body: /revoked/ });
  assert.deepEqual(Object.keys(JSON.parse(readFileSync(list)).revoked), ['one', 'two']);
});

test('a short secret, or one with no name, is refused', async (t) => {
  const { flags, environment, list } = signingSettings(t);
  const serve = (...words) =>
    run(t, BINARY, ['serve', '--display', ':29999', ...words], environment);
  assert.match((await serve(...flags.slice(2))).stderr, /need both --link-secret-file and --name/);
  writeFileSync(flags[3], 'x'.repeat(31));
  assert.match((await serve(...flags)).stderr, /holds 31 characters, and needs 32/);
  assert.ok(!existsSync(list));
});
