// The API: its description, its token, the stream's life, events, and bad input.
import assert from 'node:assert/strict';
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { startSandbox } from './lib/gateway.mjs';
import { OPERATIONS } from './lib/openapi.mjs';
import { temporaryFolder, until } from './lib/process.mjs';
import { Viewer, openSocket } from './lib/rfb.mjs';

test('openapi.yaml has exactly the routes and the fields of the route table', async (t) => {
  const { gateway } = await startSandbox(t);
  const line = ({ method, path, fields }) => `${method} ${path} ${[...fields].sort()}`;
  const described = OPERATIONS.map(({ parameters = [], requestBody, ...route }) => ({
    ...route,
    fields: [
      ...parameters.filter((parameter) => parameter.in === 'query').map(({ name }) => name),
      ...Object.keys(requestBody?.content['application/json']?.schema.properties ?? {}),
    ],
  }));
  const { routes } = await gateway.api('GET', '/');
  assert.deepEqual(routes.map(line).sort(), described.map(line).sort());
});

test("every route needs the token, and no viewer's key will do", async (t) => {
  const { gateway } = await startSandbox(t, { flags: ['--no-auth'] });
  const { key } = (await gateway.api('GET', '/stream')).links.control;
  for (const { method, path } of OPERATIONS) {
    await gateway.expectError(
      [401, 'unauthorized'],
      method,
      path.replace('{id}', '1'),
      undefined,
      {},
    );
  }
  for (const token of [key, gateway.token.slice(0, -1), `${gateway.token}x`]) {
    await gateway.expectError([401, 'unauthorized'], 'GET', '/links', undefined, {
      Authorization: `Bearer ${token}`,
    });
  }
  assert.equal(statSync(gateway.tokenPath).mode & 0o777, 0o600);
  await gateway.child.stop();
  assert.ok(!gateway.child.stderr.includes(gateway.token));
  assert.deepEqual(readdirSync(dirname(gateway.tokenPath)), []);
});

test('a token may come from a file as Windows saves it, or from the environment', async (t) => {
  const token = 'abcdefghijklmnopqrstuvwxyz012345';
  const file = join(temporaryFolder(t), 'token');
  writeFileSync(file, `\ufeff${token}\r\n`);
  for (const options of [
    { flags: ['--token-file', file] },
    { environment: { PORTHOLE_TOKEN: token } },
  ]) {
    const { gateway } = await startSandbox(t, options);
    gateway.token = token;
    await gateway.api('GET', '/stream');
    assert.equal((await gateway.command(['viewers'], options.environment)).status, 0);
  }
});

test('there is one stream, and stopping it closes its viewers and kills its links', async (t) => {
  const { painter, gateway } = await startSandbox(t, { flags: ['--no-stream'] });
  assert.equal((await gateway.api('GET', '/stream')).running, false);
  assert.equal((await gateway.request('/healthz')).status, 200);
  await assert.rejects(openSocket(t, gateway.socketUrl('any')), { status: 503 });
  await gateway.expectError([409, 'no_stream'], 'POST', '/links', { role: 'view' });

  const starts = await Promise.all([1, 2, 3, 4].map(() => gateway.call('POST', '/stream')));
  assert.deepEqual(starts.map(({ status }) => status).sort(), [201, 409, 409, 409]);
  await gateway.expectError([409, 'stream_running', /stop it/], 'POST', '/stream', {});
  const { links, ...stream } = await gateway.api('GET', '/stream');
  assert.deepEqual(stream, {
    running: true,
    window: null,
    minimised: false,
    width: 800,
    height: 600,
    viewers: 0,
    require_auth: true,
    view_only: false,
  });
  assert.equal(links.view.url, `${gateway.url}/#key=${links.view.key}`);

  const extra = await gateway.api('POST', '/links', { role: 'control' });
  const keys = [links.control.key, links.view.key, extra.key];
  const viewers = await Promise.all(keys.map((key) => Viewer.connect(t, gateway.socketUrl(key))));
  await painter.untilShownBy(...viewers);
  await gateway.api('DELETE', '/stream');
  for (const { socket } of viewers)
    assert.deepEqual(await socket.untilClosed(), { code: 4003, reason: 'stream stopped' });
  await gateway.untilEvent({ type: 'stream_ended', reason: 'stopped' });
  await gateway.api('DELETE', '/stream');

  const again = await gateway.api('POST', '/stream', { view_only: true });
  for (const key of keys)
    await assert.rejects(openSocket(t, gateway.socketUrl(key)), { status: 401 });
  assert.equal(again.links.control.role, 'view');
  await painter.untilShownBy(await Viewer.connect(t, gateway.socketUrl(again.links.control.key)));
});

test('a stream without auth has no observer link, and refuses foreign origins', async (t) => {
  const { gateway } = await startSandbox(t, { flags: ['--no-stream'] });
  const { links } = await gateway.api('POST', '/stream', { require_auth: false });
  assert.deepEqual([links.control.url, links.view], [`${gateway.url}/`, null]);
  await gateway.expectError([409, 'auth_off', /protect nothing/], 'POST', '/links', {
    role: 'view',
  });
  await Viewer.connect(t, gateway.socketUrl(null));
  await assert.rejects(openSocket(t, gateway.socketUrl(null), { origin: 'https://evil.example' }), {
    status: 403,
  });
});

test('--view-only cannot be lifted through the API', async (t) => {
  const { gateway } = await startSandbox(t, { flags: ['--no-stream', '--view-only'] });
  assert.equal((await gateway.api('POST', '/stream', { view_only: false })).view_only, true);
  assert.equal((await gateway.api('POST', '/links', { role: 'control' })).role, 'view');
});

test('a long poll misses nothing, and learns when it has fallen behind', async (t) => {
  const { gateway } = await startSandbox(t);
  const churn = async (count) => {
    for (let i = 0; i < count; i++) await gateway.api('POST', '/links', { role: 'view' });
  };
  const seen = [];
  const poll = async () => {
    for (let after = 0; after < 41;) {
      const { events, last_seq, missed } = await gateway.api(
        'GET',
        `/events?after=${after}&wait=60`,
      );
      assert.ok(events.length > 0 && missed === 0);
      seen.push(...events.map(({ seq }) => seq));
      after = last_seq;
    }
  };
  await Promise.all([poll(), churn(40)]);
  assert.deepEqual(
    seen,
    Array.from({ length: 41 }, (_, i) => i + 1),
  );

  await churn(1100);
  const { events, missed } = await gateway.api('GET', '/events?after=41');
  assert.deepEqual([missed, events.length, events[0].seq], [76, 1024, 118]);
  await gateway.expectError([410, 'events_restarted'], 'GET', '/events?after=5000');
});

test('a held request outlasts five seconds, and is answered when the gateway stops', async (t) => {
  const { gateway } = await startSandbox(t);
  const last = gateway.api('GET', '/events?after=1&wait=600');
  assert.deepEqual((await gateway.api('GET', '/events?after=1&wait=6')).events, []);
  await gateway.child.stop();
  assert.deepEqual(
    (await last).events.map(({ type, reason }) => [type, reason]),
    [['stream_ended', 'shutdown']],
  );
});

test('held requests are limited, and abandoned ones are let go at once', async (t) => {
  const { gateway } = await startSandbox(t);
  const descriptors = () => readdirSync(`/proc/${gateway.child.pid}/fd`).length;
  const before = descriptors();
  const sockets = Array.from({ length: 256 }, () => connect(gateway.port, '127.0.0.1'));
  const request = `GET /api/v1/events?after=1&wait=600 HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${gateway.token}\r\n\r\n`;
  for (const socket of sockets) socket.write(request);
  sockets[0].write(request);
  await until('all to be held', () => descriptors() === before + 2 * 256);
  await gateway.expectError([429, 'too_many_waiting', /256/], 'GET', '/events?after=1&wait=1');
  for (const socket of sockets) socket.destroy();
  await until('the descriptors to be closed', () => descriptors() === before);
});

for (const format of ['text', 'json']) {
  test(`events go to the log as ${format}, where a label stays text`, async (t) => {
    const { gateway } = await startSandbox(t, { flags: ['--log-format', format] });
    const label = 'Zoë "x"\n2030-01-01 info: forged \x1b[2J';
    const link = await gateway.api('POST', '/links', { role: 'view', label });
    await Viewer.connect(t, gateway.socketUrl(link.key));
    await gateway.api('DELETE', `/links/${link.id}`);
    await gateway.child.stop();

    const lines = gateway.child.stderr.trim().split('\n');
    assert.ok(
      !lines.some(
        (line) => line.startsWith('2030') || line.includes('\x1b') || line.includes(link.key),
      ),
    );
    const joined = lines.find((line) => line.includes('viewer_joined'));
    if (format === 'text')
      return assert.match(
        joined,
        /info: viewer_joined seq=3 viewer=1 role="view" .*label="Zoë \\"x\\"\\u000a2030/,
      );
    const entries = lines.map((line) => JSON.parse(line)).filter(({ type }) => type);
    assert.deepEqual(
      entries.map(({ type }) => type),
      [
        'stream_started',
        'link_created',
        'viewer_joined',
        'link_revoked',
        'viewer_left',
        'stream_ended',
      ],
    );
    assert.equal(JSON.parse(joined).label, label);
  });
}

test('bad input is named', async (t) => {
  const { gateway } = await startSandbox(t);
  for (const [body, cause] of [
    [{}, /'role' is required/],
    [{ role: 'admin' }, /'role' must be "view" or "control"/],
    [{ role: 1 }, /'role' must be a string/],
    [{ role: 'view', ttl: 5 }, /unknown field 'ttl'; this takes role, ttl_s/],
    [{ role: 'view', ttl_s: '5' }, /'ttl_s' must be a number/],
    [{ role: 'view', ttl_s: 0 }, /'ttl_s'/],
    [{ role: 'view', ttl_s: 1e30 }, /'ttl_s'/],
    [{ role: 'view', single_use: 'yes' }, /'single_use' must be true or false/],
    [{ role: 'view', label: 'x'.repeat(201) }, /'label'.* 200 bytes/],
    [{ role: 'view', window: -1 }, /'window' must be a window's id/],
    ['{"role": "view",}', /malformed at line 1/],
    ['{"role": "view", "role": "control"}', /duplicate/],
    ['[]', /must be an object/],
    [`{"role": ${'['.repeat(5000)}`, /depth of 16/],
  ]) {
    await gateway.expectError([400, 'bad_request', cause], 'POST', '/links', body);
  }
  await gateway.expectError(
    [400, 'bad_request', /'role' is in the query/],
    'POST',
    '/links?role=view',
  );
  await gateway.expectError(
    [400, 'bad_request', /'after' must be a whole number/],
    'GET',
    '/events?after=x',
  );
  await gateway.expectError([400, 'bad_request', /'wait'.* 3600/], 'GET', '/events?wait=9999');
  await gateway.expectError(
    [400, 'bad_request', /unknown field 'since'/],
    'GET',
    '/events?since=1',
  );
  await gateway.expectError([400, 'bad_request', /unknown field/], 'GET', '/events?%ff=%fe');
  await gateway.expectError([404, 'route_not_found'], 'GET', '/streams');
  await gateway.expectError([405, 'method_not_allowed', /GET, POST/], 'PUT', '/links', {});
  await gateway.expectError(
    [413, 'body_too_large', /1048576/],
    'POST',
    '/links',
    ' '.repeat(5_000_000),
  );
  assert.equal((await gateway.api('GET', '/links')).links.length, 2);
});

test('a body may be large, chunked, slow or announced', async (t) => {
  const { gateway } = await startSandbox(t);
  const headers = { Authorization: `Bearer ${gateway.token}` };
  const body = `\ufeff{"role": "view"}${' '.repeat(900_000)}`;
  for (const more of [{}, { 'Transfer-Encoding': 'chunked' }]) {
    assert.equal((await gateway.call('POST', '/links', body, { ...headers, ...more })).status, 201);
  }

  const socket = connect(gateway.port, '127.0.0.1');
  let answer = '';
  socket.on('data', (data) => (answer += data));
  socket.write(
    `POST /api/v1/links HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${gateway.token}\r\nExpect: 100-continue\r\nContent-Length: 15\r\n\r\n`,
  );
  await until('to be asked for the body', () => answer.includes('100 Continue'));
  for (const byte of '{"role":"view"}') await new Promise((resolve) => socket.write(byte, resolve));
  await until('the link', () => answer.includes('201 Created'));

  const bare = connect(gateway.port, '127.0.0.1');
  bare.write(
    `POST /api/v1/stream HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${gateway.token}\r\n\r\n`,
  );
  assert.match(String(Buffer.concat(await bare.toArray())), /^HTTP\/1.1 409/);
});

test('no request, however odd, leaves the gateway spinning', async (t) => {
  const { gateway } = await startSandbox(t);
  const token = `Authorization: Bearer ${gateway.token}\r\n`;
  const get = 'GET /healthz HTTP/1.1\r\n\r\n';
  for (const text of [
    `GET /api/v1/events?after=1&wait=60 HTTP/1.1\r\n${token}\r\n${get}${get}`,
    `GET /api/v1/events?after=1&wait=60 HTTP/1.1\r\n${token}Content-Length: 2\r\n\r\n{}${get}`,
    `GET /api/v1/events?after=1&wait=0.01 HTTP/1.1\r\n${token}\r\n${get}`,
    `POST /api/v1/stream HTTP/1.1\r\n${token}Content-Length: 2\r\n\r\n{}${get}`,
    `POST /api/v1/stream HTTP/1.1\r\n${token}Content-Length: 0\r\n\r\n${get}`,
    `POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}${get}`,
    `GET / HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}${get}`,
    `GET / HTTP/1.1\r\nContent-Length: -1\r\n\r\n${get}`,
    `GET / HTTP/1.1\r\nUpgrade: other\r\n\r\n${get}`,
    `${get}GET / HTTP/1.1\r\nHo`,
    'PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n',
  ]) {
    const socket = connect(gateway.port, '127.0.0.1').on('error', () => {});
    t.after(() => socket.destroy());
    socket.write(text);
  }
  await gateway.untilAsleep();
});
