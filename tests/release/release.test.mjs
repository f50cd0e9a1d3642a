// What is checked before a release, and is too slow for CI.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { test } from 'node:test';
import { expectToStream } from '../e2e/lib/gateway.mjs';
import { output, run, temporaryFolder } from '../e2e/lib/process.mjs';

test('a fresh clone builds without x264 too, installs, and streams once the clone is gone', async (t) => {
  const [clone, root] = [temporaryFolder(t), temporaryFolder(t)];
  await output(t, 'git', ['clone', `file://${resolve('.')}`, clone]);
  await output(
    t,
    'make',
    ['-C', clone, '-j2', 'install', 'H264=0', `PREFIX=${root}`],
    { MAKEFLAGS: '' },
    600_000,
  );
  await output(t, 'rm', ['-rf', clone]);
  await expectToStream(t, { binary: join(root, 'bin/porthole') });
});

test('systemd finds nothing wrong with the unit', async (t) => {
  const file = join(temporaryFolder(t), 'porthole.service');
  writeFileSync(
    file,
    readFileSync('docs/deploy/porthole.service', 'utf8').replace('/usr/bin/porthole', '/bin/true'),
  );
  const { status, stderr } = await run(t, 'systemd-analyze', ['verify', file]);
  assert.deepEqual([status, stderr], [0, '']);
});
