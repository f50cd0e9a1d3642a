// Every request gets an answer that names the cause, however it was spoilt on its way.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import { test } from 'node:test';
import { connect as connectSecurely } from 'node:tls';
import { startSandbox } from './lib/gateway.mjs';
import { makeCertificate } from './lib/proxies.mjs';
import { Viewer, openSocket } from './lib/rfb.mjs';

const head = (line, headers = {}) =>
  `${line} HTTP/1.1\r\n${Object.entries({ Host: 'localhost', ...headers })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}: ${value}\r\n`)
    .join('')}\r\n`;

const HEALTH = head('GET /healthz');
const LARGE = [431, /over the limit of 32 kB/];
const NOT_HTTP = [501, /HTTP\/1.1 alone, with the methods GET/];

function spoiltRequests({ keys, token }) {
  const upgrade = (headers, path = `/websockify?key=${keys.view}`) =>
    head(`GET ${path}`, {
      Connection: 'Upgrade',
      Upgrade: 'websocket',
      'Sec-WebSocket-Version': 13,
      'Sec-WebSocket-Key': Buffer.alloc(16).toString('base64'),
      ...headers,
    });
  const post = head('POST /api/v1/links', {
    Authorization: `Bearer ${token}`,
    'Content-Length': 50,
  });
  // prettier-ignore
  return {
    'an upgrade without Connection': [upgrade({ Connection: undefined }), 426, /"Connection: Upgrade".*proxy/],
    'an upgrade with Connection: close': [upgrade({ Connection: 'close' }), 426, /Connection/],
    'the same on the channel': [upgrade({ Connection: 'keep-alive' }, '/channel'), 426, /Connection/],
    'an upgrade without Upgrade': [upgrade({ Upgrade: undefined, Connection: 'close' }), 426, /Upgrade/],
    'an upgrade without Host': [upgrade({ Host: undefined }), 400, /Host/],
    'an upgrade without its key': [upgrade({ 'Sec-WebSocket-Key': undefined }), 400, /Sec-WebSocket-Key/],
    'a foreign subprotocol': [upgrade({ 'Sec-WebSocket-Protocol': 'base64' }), 400, /"binary"/],
    'a long list of subprotocols': [upgrade({ 'Sec-WebSocket-Protocol': `${'x, '.repeat(50)}binary` }), 400, /126 characters/],
    'a list that is no list': [upgrade({ 'Sec-WebSocket-Protocol': '"x, binary' }), 400, /Sec-WebSocket-Protocol/],
    'an upgrade to something else': [upgrade({ Upgrade: 'TLS/1.0' }), 400, /no Upgrade but websocket/],
    'a cookie of 40 kB': [head('GET /', { Cookie: 'x'.repeat(40_000) }), ...LARGE],
    'a cookie of 70 kB': [head('GET /', { Cookie: 'x'.repeat(70_000) }), ...LARGE],
    'an unknown header of 2 MB': [upgrade({ 'X-Trace': 'x'.repeat(2e6) }), ...LARGE],
    'a URL of 70 kB': [head(`GET /?${'x'.repeat(70_000)}`), ...LARGE],
    'a query of 200 parameters': [head(`GET /?${'a=1&'.repeat(200)}`), 400, /at most 80 headers and parameters/],
    'a stray percent sign': [head('GET /?label=100%&x=1'), 400, /stray %/],
    'a zero in the URL': [head('GET /a%00'), 400, /%00/],
    'a line break in the URL': [head('GET /healthz%0D%0AOrigin:x'), 400, /%0A/],
    'a URL meant for a proxy': [head('GET http://localhost/'), 400, /starts with \//],
    'an unknown method': [head('PROPFIND /'), ...NOT_HTTP],
    CONNECT: [head('CONNECT 127.0.0.1:1'), ...NOT_HTTP],
    'HTTP/2 with prior knowledge': ['PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n', ...NOT_HTTP],
    'a head that stops': [HEALTH.slice(0, -2), 408, /within 10 seconds/],
    'a body that stops': [`${post}{`, 408, /within 10 seconds/],
    'a native viewer, which waits to be greeted': ['', 408, /--vnc-listen/],
  };
}

/** Everything that the gateway says until it hangs up. A reset fails the test. */
async function hear(socket) {
  return Buffer.concat(await socket.toArray()).toString('latin1');
}

function expectOnly(text, status, cause) {
  const [answerHead, body, ...rest] = text.split('\r\n\r\n');
  assert.match(answerHead, new RegExp(`^HTTP/1.1 ${status} \\w.*text/plain`, 's'));
  assert.match(body, cause);
  assert.deepEqual([/Content-Length: (\d+)/.exec(answerHead)[1], rest], [`${body.length}`, []]);
}

async function trySpoiltRequests(t, isSecure) {
  const certificate = isSecure && (await makeCertificate(t));
  const { gateway } = await startSandbox(t, {
    flags: isSecure ? ['--tls-cert', certificate.cert, '--tls-key', certificate.key] : [],
  });
  gateway.ca = certificate.pem;
  const address = { port: gateway.port, host: '127.0.0.1', ca: certificate.pem };
  const send = (text, open = isSecure ? connectSecurely : connect) => {
    const socket = open(address);
    socket.write(text);
    return socket;
  };
  const afterAnswer = async (request) => {
    const socket = send(request);
    await once(socket, 'readable');
    assert.match(String(socket.read()), /^HTTP\/1.1 200 /);
    return socket;
  };

  const cases = Object.entries(spoiltRequests(gateway)).map(([name, [text, ...expected]]) =>
    t.test(name, async () => {
      const sockets = [send(text)];
      if (text) {
        sockets.push(await afterAnswer(head('HEAD /healthz')));
        sockets[1].write(text);
      }
      for (const socket of sockets) expectOnly(await hear(socket), ...expected);
    }),
  );
  await Promise.all([
    ...cases,
    t.test('a connection that has had its answers ends without another', async () => {
      const [idle, closed] = [await afterAnswer(HEALTH), await afterAnswer(HEALTH)];
      assert.deepEqual([await hear(closed.end()), await hear(idle)], ['', '']);
    }),
    t.test('a client that hangs up in mid-request can still read why', async () => {
      const [post] = spoiltRequests(gateway)['a body that stops'];
      expectOnly(await hear(send(HEALTH.slice(0, -2)).end()), 400, /cut short/);
      expectOnly(await hear(send(post).end()), 400, /ended before its body/);
    }),
    t.test('the other scheme is named', async () => {
      if (!isSecure)
        return expectOnly(await hear(send('\x16\x03\x01\x02\x00')), 400, /use http:\/\//);
      const [upgrade] = spoiltRequests(gateway)['a foreign subprotocol'];
      for (const text of [HEALTH, upgrade.replace('base64', 'binary')])
        expectOnly(await hear(send(text, connect)), 400, /use https:\/\//);
      const { stderr } = await gateway.command([
        ...['link', 'list'],
        ...['--url', `http://127.0.0.1:${gateway.port}`, '--token-file', gateway.tokenPath],
      ]);
      assert.match(stderr, /use https:\/\//);
    }),
    t.test('as many parameters as the refusal allows, and empty ones, are taken', async () => {
      assert.equal((await gateway.request(`/healthz?${'a=1&'.repeat(77)}a=1`)).status, 200);
      for (const query of ['?', '?after=0&', '?&&after=0'])
        assert.equal((await gateway.call('GET', `/events${query}`)).status, 200);
    }),
  ]);
}

// Some wait for a deadline, so all run at once.
test('a spoilt request, the first on its connection or not', { concurrency: true }, async (t) => {
  await Promise.all([
    t.test('without TLS', (t) => trySpoiltRequests(t, false)),
    t.test('with TLS', (t) => trySpoiltRequests(t, true)),
  ]);
});

test("websockify's token works at any path", async (t) => {
  const { painter, gateway } = await startSandbox(t, {
    flags: ['--allow-origin', 'https://app.example'],
  });
  const base = `ws://127.0.0.1:${gateway.port}`;
  await painter.open(0, [0, 0, 300, 200]);
  for (const path of ['/', '/websockify/', '/vnc/ws', '/vnc.html', '/api/v1/vnc', '/healthz']) {
    const url = `${base}${path}?token=${gateway.keys.view}`;
    await painter.untilShownBy(await Viewer.connect(t, url));
    await assert.rejects(openSocket(t, `${url}x`), { status: 401 });
    await assert.rejects(openSocket(t, url, { headers: { Origin: 'https://other.example' } }), {
      status: 403,
    });
  }

  await gateway.api('DELETE', '/stream');
  await gateway.api('POST', '/stream', { require_auth: false });
  await painter.untilShownBy(await Viewer.connect(t, `${base}/`));
});
