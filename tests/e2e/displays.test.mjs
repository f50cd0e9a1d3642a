// X servers of every kind, and those that are not there.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { BINARY, Gateway, startSandbox } from './lib/gateway.mjs';
import { run, temporaryFolder, until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { freeDisplay, startXvfb } from './lib/xserver.mjs';

async function expectStreaming(t, x) {
  const { painter, gateway } = await startSandbox(t, { x: { size: '643x401', ...x } });
  await painter.open(0, [0, 0, 643, 401]);
  const viewer = await Viewer.connect(t, gateway.socketUrl());
  await painter.untilShownBy(viewer);
  await painter.open(1, [31, 17, 77, 53], 'noise');
  await painter.untilShownBy(viewer);
  return { gateway, viewer };
}

const serve = (t, display, environment) =>
  run(t, BINARY, ['serve', '--display', display, '--listen', '127.0.0.1:0'], environment);

function segmentsOf(pid) {
  const rows = readFileSync('/proc/sysvipc/shm', 'utf8').trim().split('\n').slice(1);
  return rows
    .map((row) => row.trim().split(/\s+/))
    .filter((fields) => Number(fields[4]) === pid)
    .map((fields) => fields[2]);
}

test('shared memory is private, marked for removal, and given up with the last viewer', async (t) => {
  const { gateway, viewer } = await expectStreaming(t);
  assert.deepEqual(new Set(segmentsOf(gateway.child.pid)), new Set(['1600']));
  assert.doesNotMatch(gateway.child.stderr, /warning/);
  await viewer.close();
  await until('the segments to go', () => segmentsOf(gateway.child.pid).length === 0);
});

for (const [name, x] of [
  ['without MIT-SHM', { flags: ['-extension', 'MIT-SHM'] }],
  [
    'in another IPC namespace',
    { wrapper: ['unshare', '--ipc', ...(process.getuid() ? ['--map-root-user'] : [])] },
  ],
]) {
  test(`a server ${name} is read plainly, with one line in the log`, async (t) => {
    const { gateway } = await expectStreaming(t, x);
    assert.equal(gateway.child.stderr.match(/read through the socket/g).length, 1);
  });
}

for (const depth of [15, 16]) {
  test(`depth ${depth} is exact`, (t) => expectStreaming(t, { depth }));
}

test('a server that cannot be streamed is refused, with the cause', async (t) => {
  for (const [options, cause] of [
    [{ depth: 8 }, /depth 8.*-screen 0 800x600x24/],
    [{ flags: ['-extension', 'XTEST'] }, /lacks the XTEST extension/],
    [{ size: '9000x50' }, /over 8192 pixels/],
  ]) {
    const gateway = await serve(t, (await startXvfb(t, options)).display);
    assert.equal(gateway.status, 1);
    assert.match(gateway.stderr, cause);
  }
});

test('a display that cannot be opened is explained', async (t) => {
  const authority = join(temporaryFolder(t), 'authority');
  writeFileSync(
    authority,
    Buffer.from(`\xff\xff\0\0\0\0\0\x12MIT-MAGIC-COOKIE-1\0\x10${'c'.repeat(16)}`, 'latin1'),
  );
  const locked = await startXvfb(t, { flags: ['-auth', authority] });
  const frozen = await startXvfb(t);
  frozen.child.process.kill('SIGSTOP');

  await Promise.all(
    [
      [freeDisplay(), /no X server is running there/],
      ['nonsense', /not a display's name/],
      [locked.display, /refused us; set XAUTHORITY/],
      [frozen.display, /does not answer/],
    ].map(async ([display, cause]) => {
      const gateway = await serve(t, display, { XAUTHORITY: '/dev/null' });
      assert.equal(gateway.status, 1, gateway.stderr);
      assert.match(gateway.stderr, new RegExp(`cannot open display ${display}: .*${cause.source}`));
    }),
  );
});

test('a display that is still starting is waited for', async (t) => {
  const display = freeDisplay();
  const gateway = new Gateway(t, ['serve', '--display', display]);
  await gateway.child.untilLog(/waiting for display/);
  await startXvfb(t, { display });
  await gateway.ready();
  assert.equal((await gateway.request('/healthz')).status, 200);
});
