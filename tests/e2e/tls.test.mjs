// TLS in the gateway, and in a proxy before it.
import assert from 'node:assert/strict';
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { copyFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { connect } from 'node:tls';
import { startChromium } from './lib/browser.mjs';
import { BINARY, startSandbox } from './lib/gateway.mjs';
import { freePort, run, until } from './lib/process.mjs';
import { makeCertificate, startNginx } from './lib/proxies.mjs';
import { Viewer } from './lib/rfb.mjs';
import { canvasPicture, newPage } from './lib/viewers.mjs';
import { startXvfb } from './lib/xserver.mjs';

const fingerprintOf = ({ pem }) => new X509Certificate(pem).fingerprint256;

async function handshake(port, options) {
  const socket = connect({ port, host: '127.0.0.1', rejectUnauthorized: false, ...options });
  await once(socket, 'secureConnect');
  const result = {
    fingerprint: socket.getPeerCertificate().fingerprint256,
    version: socket.getProtocol(),
    alpn: socket.alpnProtocol,
  };
  socket.destroy();
  return result;
}

test('certs/make-cert.sh covers the names given, and overwrites nothing', async (t) => {
  const { pem, key } = await makeCertificate(t, 'box.test', '10.1.2.3', '::1');
  assert.match(
    new X509Certificate(pem).subjectAltName,
    /^DNS:box.test, IP Address:10.1.2.3, IP Address:0:/,
  );
  assert.equal(statSync(key).mode & 0o777, 0o600);
  assert.match((await run(t, 'certs/make-cert.sh', ['--out', dirname(key)])).stderr, /--force/);
  assert.equal((await run(t, 'certs/make-cert.sh', ['--out', dirname(key), 'a,DNS:b'])).status, 2);
});

test('TLS', async (t) => {
  const [first, second] = [await makeCertificate(t), await makeCertificate(t)];
  const { painter, gateway } = await startSandbox(t, {
    flags: ['--tls-cert', first.cert, '--tls-key', first.key],
  });
  gateway.ca = [first.pem, second.pem];
  await painter.open(0, [0, 0, 800, 600], 'noise');
  const viewer = await Viewer.connect(t, gateway.socketUrl(), { ca: first.pem });
  const expectServing = async (certificate, seed) => {
    assert.equal((await handshake(gateway.port)).fingerprint, fingerprintOf(certificate));
    await painter.ask('draw', 0, 0, 0, 800, 600, 'noise', seed, 0, 0);
    await painter.untilShownBy(viewer);
    assert.equal((await gateway.command(['stream', 'status'])).status, 0);
  };

  await t.test('is 1.2 or later, with HTTP/1.1', async () => {
    assert.equal(
      (await handshake(gateway.port, { ALPNProtocols: ['h2', 'http/1.1'] })).alpn,
      'http/1.1',
    );
    assert.equal((await handshake(gateway.port, { maxVersion: 'TLSv1.2' })).version, 'TLSv1.2');
    const old = { minVersion: 'TLSv1', maxVersion: 'TLSv1.1', ciphers: 'DEFAULT@SECLEVEL=0' };
    await assert.rejects(handshake(gateway.port, old), {
      code: 'ERR_SSL_TLSV1_ALERT_PROTOCOL_VERSION',
    });
  });

  await t.test('serves the page and the API', async (t) => {
    const page = await newPage(t, await startChromium(t), { ignoreHTTPSErrors: true });
    assert.match(gateway.links.control, /^https:/);
    await page.goto(gateway.links.control);
    await painter.untilShownBy({ picture: () => canvasPicture(page) });
    const { last_seq } = await gateway.api('GET', '/events');
    await Promise.all([
      gateway.api('GET', `/events?after=${last_seq}&wait=30`),
      gateway.api('POST', '/links', `{"role":"view"}${' '.repeat(100_000)}`),
    ]);

    const remote = (...flags) => gateway.command(['health', '--url', gateway.url, ...flags]);
    assert.match((await remote()).stderr, /not trusted/);
    assert.match((await remote('--ca-file', second.cert)).stderr, /not trusted/);
    assert.equal((await remote('--ca-file', first.cert)).status, 0);
  });

  await t.test('a viewer that stops reading for a while catches up', async () => {
    viewer.socket.pause();
    for (let seed = 10; seed < 16; seed++)
      await painter.ask('draw', 0, 0, 0, 800, 600, 'noise', seed, 0, 0);
    viewer.socket.resume();
    await painter.untilShownBy(viewer);
  });

  await t.test('a bad pair on SIGHUP leaves the old one serving', async () => {
    copyFileSync(second.cert, first.cert);
    gateway.child.process.kill('SIGHUP');
    await gateway.child.untilLog(/does not match.*old certificate is still/);
    writeFileSync(first.cert, second.pem.subarray(0, 200));
    gateway.child.process.kill('SIGHUP');
    await gateway.child.untilLog(/does not hold whole certificates/);
    await expectServing(first, 1);
  });

  await t.test('a good pair is taken up without dropping viewers', async () => {
    copyFileSync(second.cert, first.cert);
    copyFileSync(second.key, first.key);
    gateway.child.process.kill('SIGHUP');
    await gateway.child.untilLog(/reloaded/);
    await expectServing(second, 2);
  });
});

test('a bad pair at the start is refused, with the cause', async (t) => {
  const [first, second] = [await makeCertificate(t), await makeCertificate(t)];
  const { display } = await startXvfb(t);
  for (const [cert, key, cause] of [
    [first.cert, second.key, /does not match/],
    [first.key, first.cert, /does not hold whole certificates/],
    [first.cert, first.cert, /holds no private key/],
    [first.cert, `${first.key}.absent`, /No such file/],
  ]) {
    const words = [
      'serve',
      '--display',
      display,
      '--listen',
      '127.0.0.1:0',
      '--tls-cert',
      cert,
      '--tls-key',
      key,
    ];
    const { status, stderr } = await run(t, BINARY, words);
    assert.match(stderr, cause);
    assert.equal(status, 1);
  }
});

test('behind nginx, under a prefix, a still screen outlasts a short idle timeout', async (t) => {
  const certificate = await makeCertificate(t);
  const port = await freePort();
  const nginx = await startNginx(t, certificate, { '/a/b/': port }, 8);
  const base = `https://127.0.0.1:${nginx.port}/a/b`;
  const { painter, gateway } = await startSandbox(t, {
    flags: ['--listen', `127.0.0.1:${port}`, '--public-url', base],
  });
  assert.equal(gateway.links.control, `${base}/#key=${gateway.keys.control}`);
  await painter.open(0, [0, 0, 800, 600]);

  const page = await newPage(t, await startChromium(t), { ignoreHTTPSErrors: true });
  const headers = (await page.goto(gateway.links.control)).headers();
  assert.match(headers['content-security-policy'], /default-src 'none'; script-src 'self'; /);
  assert.equal(headers['referrer-policy'], 'no-referrer');
  await painter.untilShownBy({ picture: () => canvasPicture(page) });

  const viewer = await Viewer.connect(
    t,
    `${base.replace('http', 'ws')}/websockify?key=${gateway.keys.view}`,
    { ca: certificate.pem },
  );
  let pings = 0;
  viewer.socket.on('ping', () => pings++);
  await until(
    'three pings, which span more than the timeout',
    () => pings >= 3 || viewer.socket.closure,
  );
  const command = await gateway.command(['events', '--url', base, '--ca-file', certificate.cert], {
    PORTHOLE_TOKEN: gateway.token,
  });
  assert.deepEqual(command.stdout.match(/viewer_\w+/g), ['viewer_joined', 'viewer_joined']);

  await page.close();
  await until("nginx to log the page's sockets", () => /ticket=/.test(nginx.accessLog()));
  assert.ok(!nginx.accessLog().includes(gateway.keys.control));
});
