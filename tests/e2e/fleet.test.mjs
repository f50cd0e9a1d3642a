// Several gateways behind one nginx, with the flags of the Kubernetes pod; and their metrics.
import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { test } from 'node:test';
import { jwtVerify } from 'jose';
import { parse } from 'yaml';
import { startChromium } from './lib/browser.mjs';
import { INSTALLERS } from './lib/clients.mjs';
import { example } from './lib/docs.mjs';
import { BINARY, startInputSandbox } from './lib/gateway.mjs';
import { run, temporaryFolder, until } from './lib/process.mjs';
import { makeCertificate, startNginx } from './lib/proxies.mjs';
import { Viewer, openSocket } from './lib/rfb.mjs';
import { openView } from './lib/view.mjs';

const signingExample = (language) => example('deployment.md', language, 'Signed links');
const derive = (master, name) =>
  createHmac('sha256', master).update(`porthole-link-secret:${name}`).digest('hex');

async function startPod(t, name, master) {
  const folder = temporaryFolder(t);
  writeFileSync(join(folder, 'token'), `the-token-of-${name}-0123`);
  writeFileSync(join(folder, 'link-secret'), derive(master, name));
  const { containers } = parse(readFileSync('docs/deploy/kubernetes/base/pod.yaml', 'utf8')).spec;
  const flags = containers
    .at(-1)
    .args.slice(1)
    .map((word) => word.replace('$(SANDBOX)', name).replace(/\/(secrets|state)/, folder));
  return startInputSandbox(t, { flags });
}

test("links that the docs' commands and both clients sign open their own sandbox, and no other", async (t) => {
  const folder = temporaryFolder(t);
  const shell = await run(t, 'sh', [
    '-ec',
    `cd ${folder}; porthole() { ${resolve(BINARY)} "$@"; }\n${signingExample('sh')}`,
  ]);
  const master = readFileSync(join(folder, 'master'), 'utf8');
  const secret = derive(master.trim(), 'alpha');
  assert.equal(readFileSync(join(folder, 'link-secret'), 'utf8'), `${secret}\n`, shell.stderr);
  const urls = [shell.stdout.trim()];
  for (const [language, install] of Object.entries(INSTALLERS)) {
    const program = (await install(t)).start(t, signingExample(language), { MASTER: master });
    assert.equal(await program.exited, 0, program.stderr);
    urls.push(program.stdout.trim());
  }

  const [alpha, beta] = [
    await startPod(t, 'alpha', master.trim()),
    await startPod(t, 'beta', master.trim()),
  ];
  await alpha.painter.ask('draw', 0, 0, 0, 800, 600, 'text', 1, 0, 0);
  const paths = { '/s/alpha/': alpha.gateway.port, '/s/beta/': beta.gateway.port };
  const { port } = await startNginx(t, await makeCertificate(t, 'localhost'), paths, 60);
  const browser = await startChromium(t);
  const open = (url, state) =>
    openView(t, browser, url.replace('view.example', `localhost:${port}`), {
      ignoreHTTPSErrors: true,
      state,
    });
  for (const url of urls) {
    const { payload } = await jwtVerify(url.split('#key=')[1], Buffer.from(secret), {
      audience: 'alpha',
      algorithms: ['HS256'],
    });
    assert.equal(payload.role, 'view');
    await alpha.painter.untilShownBy(await open(url));
  }
  await open(urls[0].replace('/s/alpha', '/s/beta'), 'invalid');
  await beta.painter.untilShownBy(await open(beta.gateway.links.view));
});

test('/metrics needs the token, and counts what happens', async (t) => {
  const { painter, gateway } = await startInputSandbox(t);
  async function read() {
    const { text } = await gateway.request('/metrics', {
      headers: { Authorization: `Bearer ${gateway.token}` },
    });
    const samples = text
      .trim()
      .split('\n')
      .filter((line) => !/^# (HELP|TYPE) /.test(line));
    return Object.fromEntries(
      samples
        .map((line) => /^porthole_(\w+(?:\{le="[^"]+"\})?) ([\d.]+)$/.exec(line))
        .map(([, name, value]) => [name, Number(value)]),
    );
  }
  assert.equal((await gateway.request('/metrics')).status, 401);
  assert.deepEqual(
    Object.entries(await read()).filter(([, value]) => value),
    [['display_up', 1]],
  );

  await assert.rejects(openSocket(t, gateway.socketUrl('wrong')));
  await Viewer.connect(t, gateway.socketUrl(), { manual: true });
  const viewer = await Viewer.connect(t, gateway.socketUrl());
  await painter.untilShownBy(viewer);
  await painter.ask('draw', 0, 0, 0, 300, 300, 'text', 1, 0, 0);
  await painter.untilShownBy(viewer);
  viewer.click(1, 1);
  const metrics = await until('the turn', async () => (await read()).human_in_control && read());
  assert.deepEqual(
    [metrics.viewers, metrics.refused_keys_total, metrics.control_changes_total],
    [2, 1, 1],
  );
  for (const name of [
    'frames_captured_total',
    'frames_sent_total',
    'frames_skipped_total',
    'sent_bytes_total',
    'encode_seconds_sum',
    'round_trip_seconds_count',
  ]) {
    assert.ok(metrics[name] > 0, name);
  }
  assert.equal(metrics['encode_seconds_bucket{le="+Inf"}'], metrics.encode_seconds_count);
});
