// What may stand between a viewer and the gateway, and the certificates for it.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { example } from './docs.mjs';
import { Child, defer, freePort, run, temporaryFolder, untilListening } from './process.mjs';
import { listenOnLoopback } from './viewers.mjs';

export async function makeCertificate(scope, ...names) {
  const folder = temporaryFolder(scope);
  const { status, stderr } = await run(scope, 'certs/make-cert.sh', ['--out', folder, ...names]);
  assert.equal(status, 0, stderr);
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(folder, name));
  return { cert, key, pem: readFileSync(cert) };
}

/** The path of the nginx that the tests run. */
export function findNginx() {
  const folders = [...process.env.PATH.split(':'), '/usr/sbin'];
  const found = folders.map((folder) => join(folder, 'nginx')).find((path) => existsSync(path));
  assert.ok(found, 'nginx is missing; run `make deps`');
  return found;
}

/** nginx, ending TLS, with the location block of docs/deployment.md for each `{ prefix: port }`. */
export async function startNginx(scope, certificate, gateways, idleSeconds) {
  const folder = temporaryFolder(scope);
  const port = await freePort();
  const locations = Object.entries(gateways).map(([prefix, gatewayPort]) =>
    example('deployment.md', 'nginx').replace('/a/b/', prefix).replace('6080', gatewayPort),
  );
  const temporaryPaths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${folder};`,
  );
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; master_process off; error_log stderr; pid ${folder}/pid; events {}
     http {
       access_log ${folder}/access.log; ${temporaryPaths.join(' ')}
       proxy_read_timeout ${idleSeconds}s;
       server {
         listen 127.0.0.1:${port} ssl;
         ssl_certificate ${certificate.cert}; ssl_certificate_key ${certificate.key};
         ${locations.join('')}
       }
     }`,
  );
  new Child(scope, 'nginx', ['-c', join(folder, 'nginx.conf')], {
    PATH: `${process.env.PATH}:/usr/sbin`,
  });
  await untilListening(port);
  return { port, accessLog: () => readFileSync(join(folder, 'access.log'), 'utf8') };
}

/** A network that can fail, and never tells the gateway of that. */
export async function startFlakyNetwork(scope, gatewayPort) {
  const pairs = [];
  let isDown = false;
  const server = createServer((client) => {
    client.on('error', () => {});
    if (isDown) return client.destroy();
    const upstream = connect(gatewayPort, '127.0.0.1').on('error', () => {});
    pairs.push([client, upstream]);
    client.pipe(upstream).pipe(client);
  });
  const port = await listenOnLoopback(scope, server);
  defer(scope, () => pairs.flat().forEach((socket) => socket.destroy()));

  /** The open connections lose whatever is sent on them from now on, and neither end can tell. */
  function swallow() {
    for (const socket of pairs.flat()) socket.unpipe().resume();
  }
  /** Breaks the client's side of the open connections. */
  function cut() {
    swallow();
    for (const [client] of pairs) client.destroy();
  }
  return {
    port,
    swallow,
    cut,
    /** Refuses new connections, or takes them again. */
    setDown: (value) => (isDown = value),
    /** The link, by way of this network. */
    reroute: (url) => url.replace(gatewayPort, port),
  };
}

/** Spoils the name of the header that forbids framing, as a proxy that drops it would. Gives its port. */
export function startCarelessProxy(scope, gatewayPort) {
  const spoil = (bytes) =>
    Buffer.from(
      bytes.toString('latin1').replace(/content-(security-policy)/i, 'ignored-$1'),
      'latin1',
    );
  const server = createServer((client) => {
    const upstream = connect(gatewayPort, '127.0.0.1');
    for (const socket of [client, upstream]) socket.on('error', () => {});
    client
      .pipe(upstream)
      .on('data', (bytes) => client.write(spoil(bytes)))
      .on('end', () => client.end());
  });
  return listenOnLoopback(scope, server);
}

/** Gives the port that leads to `port` over it. */
export async function startSlowLink(
  scope,
  port,
  { bits = 5e6, roundTripMs = 60, queue = 256_000 } = {},
) {
  const relay = new Child(scope, 'build/tests/relay', [port, bits, roundTripMs, queue]);
  return Number((await relay.untilOutput(/\d+(?=\n)/))[0]);
}
