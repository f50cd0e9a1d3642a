// The files of docs/deploy on a real control plane. Run it with `make test-fleet`.
// The tests share one cluster, and each leaves alpha and beta running.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { decodeJwt } from 'jose';
import { QUIET_FLAGS, startChromium } from '../e2e/lib/browser.mjs';
import { readPng, untilSame } from '../e2e/lib/painter.mjs';
import { output, run, until } from '../e2e/lib/process.mjs';
import { makeCertificate } from '../e2e/lib/proxies.mjs';
import { Viewer, openSocket } from '../e2e/lib/rfb.mjs';
import { openView } from '../e2e/lib/view.mjs';
import { HOST, startFleet } from './cluster/fleet.mjs';
import { request } from './cluster/request.mjs';

let fleet, cluster, browser, alpha, beta;
let cleanUp = () => {};
const scope = { after: (step) => (cleanUp = step) };

const asViewer = () => ({ ca: fleet.certificate.pem, servername: HOST, headers: { Host: HOST } });
const fromOutside = (path, options) =>
  request(`https://${fleet.routerAddress}`, path, { ...asViewer(), ...options });
const socketUrl = (name, key) => `wss://${fleet.routerAddress}/s/${name}/websockify?key=${key}`;
const open = (t, url, state) => openView(t, browser, url, { ignoreHTTPSErrors: true, state });
const routerLog = () => fleet.routers.map((pod) => pod.containers.nginx.log()).join('');
const screenOf = async (sandbox) => readPng((await sandbox.api('/api/v1/screenshot')).bytes);

/** A change takes a moment to reach kube-proxy's rules and the router's cache of names. */
function untilStatus(path, status, options) {
  let answer;
  return until(
    () => `${status} for ${path}, not ${answer.status} ${answer.text}\n${routerLog()}`,
    async () => {
      answer = await fromOutside(path, options).catch((error) => ({ text: error.message }));
      return answer.status === status && answer;
    },
  );
}

async function untilServed({ name, pod }) {
  await pod.untilReady();
  await untilStatus(`/s/${name}/healthz`, 200);
}

async function startSandbox(name) {
  const sandbox = await fleet.addSandbox(name);
  await sandbox.pod.start('desktop', 'gateway');
  await untilServed(sandbox);
  return sandbox;
}

/** Opens a terminal of that colour, which writes what is typed into /tmp/typed. */
async function openTerminal({ pod, api }, colour) {
  const command = ['-e', 'sh', '-c', 'cat >/tmp/typed'];
  pod.containers.desktop.spawn('xterm', '-bg', colour, '-geometry', '80x24+0+0', ...command);
  await until('the terminal', async () => /xterm/i.test((await api('/api/v1/windows')).text));
}

before(async () => {
  fleet = await startFleet(scope);
  cluster = fleet.cluster;
  for (const router of fleet.routers) {
    await router.start('nginx');
    await router.untilReady();
  }
  alpha = await startSandbox('alpha');
  beta = await startSandbox('beta');
  browser = await startChromium(scope, {
    args: [...QUIET_FLAGS, `--host-resolver-rules=MAP ${HOST} ${fleet.routerAddress}`],
  });
});
after(() => cleanUp());

test('the namespace refuses a pod that breaks its level, or has an unknown field', async () => {
  const create = (change) => {
    const spec = structuredClone(alpha.pod.object.spec);
    change(spec.containers[0]);
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'other' }, spec };
    return cluster.create(pod, '--validate=strict', '--dry-run=server');
  };
  await create(() => {});
  await assert.rejects(
    create((container) => delete container.securityContext.capabilities),
    /violates PodSecurity "restricted/,
  );
  await assert.rejects(
    create((container) => (container.readynessProbe = {})),
    /unknown field/,
  );
});

test('no admitted container gets a service account token, or unbounded memory', async () => {
  const { items } = await cluster.get('pods');
  const containers = items.flatMap(({ spec }) => spec.containers);
  assert.equal(containers.length, 6);
  for (const { name, volumeMounts, resources, imagePullPolicy } of containers) {
    assert.doesNotMatch(JSON.stringify(volumeMounts), /serviceaccount/, name);
    assert.ok(resources.limits.memory, name);
    assert.equal(imagePullPolicy, 'IfNotPresent', name);
  }
});

test("the network policy's selectors find the sandboxes and the router", async () => {
  const { podSelector, ingress } = (await cluster.get('networkpolicy', 'sandboxes')).spec;
  async function select({ matchLabels = {}, matchExpressions = [] }) {
    const terms = [
      ...Object.entries(matchLabels).map((pair) => pair.join('=')),
      ...matchExpressions.map(({ key, operator }) => (operator === 'Exists' ? key : `!${key}`)),
    ];
    const { items } = await cluster.get('pods', `--selector=${terms.join(',')}`);
    return items.map(({ metadata }) => metadata.name);
  }
  const names = (pods) => pods.map(({ object }) => object.metadata.name);
  assert.deepEqual(await select(podSelector), names([alpha.pod, beta.pod]));
  const peers = ingress.flatMap(({ from }) => from).map((peer) => select(peer.podSelector));
  assert.deepEqual((await Promise.all(peers)).flat(), names(fleet.routers));
});

test('a signed link shows and drives its own sandbox, and opens no other', async (t) => {
  await openTerminal(alpha, 'red');
  await openTerminal(beta, 'blue');
  const view = await open(t, alpha.link);
  await untilSame(view, () => screenOf(alpha));
  await untilSame(await open(t, beta.link), () => screenOf(beta));
  assert.ok(!(await screenOf(alpha)).rgb.equals((await screenOf(beta)).rgb));
  await open(t, alpha.link.replace('/s/alpha', '/s/beta'), 'invalid');

  await view.click(200, 200);
  await view.untilDriving();
  await view.page.keyboard.type('hello\n');
  const typedIn = ({ pod }) => pod.containers.desktop.exec('cat', '/tmp/typed');
  await until('the line to arrive', async () => (await typedIn(alpha)) === 'hello\n');
  assert.equal(await typedIn(beta), '');
  await alpha.api('/api/v1/control/release', 'POST');
});

test('the gateway captures through shared memory, and the desktop cannot read its secrets', async () => {
  const { desktop, gateway } = alpha.pod.containers;
  assert.match(await gateway.exec('cat', '/proc/1/maps'), /SYSV/);
  assert.match(
    await gateway.exec('porthole', 'link', 'list'),
    /https:\/\/view.example\/s\/alpha\//,
  );
  const find = (container) =>
    container.exec('sh', '-c', 'cat /secrets/token /proc/*/root/secrets/token || true');
  assert.ok((await find(gateway)).includes(alpha.token));
  assert.equal(await find(desktop), '');
});

test('the API and the metrics answer inside the cluster, and not through the router', async () => {
  const headers = { Host: HOST, Authorization: `Bearer ${alpha.token}` };
  for (const path of ['/api/v1/links', '/metrics']) {
    assert.equal((await alpha.api(path)).status, 200, path);
  }
  const statuses = {
    '/s/alpha/api/v1/links': 403,
    '/s/alpha/metrics': 403,
    '/s/alpha/mcp': 403,
    '/s/alpha//api/v1/links': 403,
    '/s/alpha/%61pi/v1/links': 403,
    '/s/beta/../alpha/metrics?x': 403,
    '/s/alpha/%2561pi/v1/links': 404,
    '/s/alpha/metrics%3f': 404,
    '/api/v1/links': 404,
  };
  for (const [path, status] of Object.entries(statuses)) {
    assert.equal((await fromOutside(path, { headers })).status, status, path);
  }
});

test('a path without its final slash is redirected, and keeps its key', async (t) => {
  const { status, headers } = await fromOutside('/s/alpha?stats=1');
  assert.deepEqual([status, headers.location], [308, '/s/alpha/?stats=1']);
  await open(t, alpha.link.replace('/#', '#'));
});

test('a sandbox is 404 before it is applied, 503 until it is ready, and 404 once deleted', async () => {
  const name = '123'.padEnd(55, '0'); // the longest name, and one that YAML could take for a number
  const path = `/s/${name}/`;
  assert.match((await untilStatus(path, 404)).text, /no sandbox of that name/);
  for (const other of ['/', '/s/', '/s/Alpha/', '/s/alpha.sandboxes/', '/s/alpha:80/']) {
    assert.match((await untilStatus(other, 404)).text, /is at \/s\/NAME\//);
  }
  const sandbox = await fleet.addSandbox(name);
  assert.match((await untilStatus(path, 503)).text, /not answering/);

  // Until its display first appears, the gateway does not listen. No liveness probe may run then.
  await sandbox.pod.start('gateway');
  await sandbox.pod.containers.gateway.child.untilLog(/waiting for display/);
  assert.equal(await sandbox.pod.passes('gateway', 'startupProbe'), false);
  await sandbox.pod.start('desktop');
  await untilServed(sandbox);
  assert.equal(await sandbox.pod.passes('gateway', 'startupProbe'), true);

  await fleet.shell(`kubectl -n sandboxes delete -k ${name} --wait=false`);
  await sandbox.pod.finish();
  await untilStatus(path, 404);
});

test('a desktop that was killed starts again, and an open page comes back', async (t) => {
  const view = await open(t, beta.link);
  await beta.pod.containers.desktop.stop('SIGKILL');
  await beta.pod.untilReady(false);
  await untilStatus('/s/beta/', 503);
  await untilStatus('/s/alpha/', 200);
  assert.equal(await beta.pod.passes('gateway', 'livenessProbe'), true);

  await beta.pod.start('desktop');
  await untilServed(beta);
  await openTerminal(beta, 'green');
  await view.untilState('live');
  await untilSame(view, () => screenOf(beta));
});

test('a frozen gateway fails its liveness probe, and its successor knows the revoked links', async (t) => {
  const sign = 'porthole link sign --master-secret-file master --name beta --role view --ttl 15m';
  const link = (await fleet.shell(`${sign} --public-url https://${HOST}/s/beta`)).trim();
  const key = link.split('#key=')[1];
  await Viewer.connect(t, socketUrl('beta', key), asViewer());
  const { status, text } = await beta.api(`/api/v1/links/${decodeJwt(key).jti}`, 'DELETE');
  assert.ok(status < 300, text);

  beta.pod.containers.gateway.signal('SIGSTOP');
  assert.equal(await beta.pod.passes('gateway', 'livenessProbe'), false);
  await beta.pod.containers.gateway.stop('SIGKILL');
  await beta.pod.start('gateway');
  await untilServed(beta);
  await Viewer.connect(t, socketUrl('beta', beta.key), asViewer());
  await assert.rejects(openSocket(t, socketUrl('beta', key), asViewer()), { status: 401 });
});

test("no key reaches the router's logs, even from a query and when the request fails", async (t) => {
  const start = fleet.routers.map((pod) => pod.containers.nginx.child.stdout.length);
  const newLines = () =>
    fleet.routers
      .flatMap((pod, i) =>
        pod.containers.nginx.child.stdout.slice(start[i]).split('\n').slice(0, -1),
      )
      .map((line) => JSON.parse(line))
      .map(({ path, status }) => `${status} ${path}`);

  (await Viewer.connect(t, socketUrl('alpha', alpha.key), asViewer())).socket.terminate();
  await assert.rejects(openSocket(t, socketUrl('beta', alpha.key), asViewer()), { status: 401 });
  await assert.rejects(openSocket(t, socketUrl('nobody', alpha.key), asViewer()), { status: 404 });
  await fromOutside(`/s/alpha/vnc.html?password=${alpha.key}`, {
    headers: { Host: HOST, Referer: `https://${HOST}/s/beta/vnc.html?password=${beta.key}` },
  });
  const expected = [
    '101 /s/alpha/websockify',
    '401 /s/beta/websockify',
    '404 /s/nobody/websockify',
    '200 /s/alpha/vnc.html',
  ];
  await until(
    () => `the log to have ${expected}:\n${newLines().join('\n')}`,
    () => expected.every((line) => newLines().includes(line)),
  );
  for (const secret of [alpha.key, beta.key, alpha.token, 'ticket=']) {
    assert.ok(!routerLog().includes(secret), routerLog());
  }
});

test('the router serves a renewed certificate without a restart', async () => {
  const renewed = await makeCertificate(scope, HOST);
  await assert.rejects(fromOutside('/s/alpha/', { ca: renewed.pem }), /self-signed/);
  await cluster.kubectl('delete', 'secret', 'view-example-tls');
  await cluster.kubectl(
    ...['create', 'secret', 'tls', 'view-example-tls'],
    ...['--cert', renewed.cert, '--key', renewed.key],
  );
  for (const router of fleet.routers) await router.fillVolumes();
  fleet.certificate = renewed;
  assert.equal((await fromOutside('/s/alpha/')).status, 200);
});

test('Docker Compose accepts compose.yaml, but only with a token', async (t) => {
  const words = ['--file', 'docs/deploy/compose.yaml', 'config', '--format', 'json'];
  assert.match(
    (await run(t, 'docker-compose', words)).stderr,
    /PORTHOLE_TOKEN.*set it to a secret/,
  );
  const config = await output(t, 'docker-compose', words, { PORTHOLE_TOKEN: 'x'.repeat(16) });
  const { build, ports } = JSON.parse(config).services.sandbox;
  assert.equal(build.context, process.cwd());
  assert.deepEqual(
    ports.map((port) => port.host_ip),
    ['127.0.0.1'],
  );
});
