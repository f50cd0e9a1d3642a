// Installed, packaged, and as a container's first process.
import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Gateway, RELEASE_BINARY, expectToStream } from './lib/gateway.mjs';
import { descendants, output, temporaryFolder, until } from './lib/process.mjs';
import { freeDisplay } from './lib/xserver.mjs';

test('make install gives a hardened binary that streams from anywhere, and a man page', async (t) => {
  const folder = temporaryFolder(t);
  await output(t, 'make', ['install', `DESTDIR=${folder}`, 'PREFIX=/opt/p'], { MAKEFLAGS: '' });
  const binary = join(folder, 'opt/p/bin/porthole');
  await expectToStream(t, { binary, wrapper: ['env', '-C', '/'] });

  const facts = await output(t, 'readelf', [
    '--dynamic',
    '--program-headers',
    '--dyn-syms',
    '--wide',
    binary,
  ]);
  for (const mark of [
    /Flags: NOW PIE/,
    /GNU_RELRO/,
    /GNU_STACK.* RW /,
    /__stack_chk_fail/,
    /printf_chk/,
  ])
    assert.match(facts, mark);

  const manual = await output(t, 'groff', [
    ...['-man', '-Tascii', '-P-cbou', '-rHY=0', '-rLL=200n'],
    join(folder, 'opt/p/share/man/man1/porthole.1'),
  ]);
  const help = await output(t, binary, ['--help']);
  for (const name of help.match(/(?<=^ {2})(--)?[a-z-]+( [a-z]+)?/gm))
    assert.ok(manual.includes(name), name);
});

test('the package names its libraries, and what it holds streams', async (t) => {
  const folder = temporaryFolder(t);
  const file = join(
    'build',
    readdirSync('build').find((name) => name.endsWith('.deb')),
  );
  assert.match(await output(t, 'dpkg-deb', ['--field', file, 'Depends']), /libwebsockets/);
  await output(t, 'dpkg-deb', ['--extract', file, folder]);
  assert.ok(existsSync(join(folder, 'usr/share/man/man1/porthole.1.gz')));
  await expectToStream(t, {
    binary: join(folder, 'usr/bin/porthole'),
    wrapper: ['env', '-C', '/'],
  });
});

test('as process 1 it reaps orphans, and ends on SIGTERM', async (t) => {
  const wrapper = [
    'unshare',
    '--pid',
    '--fork',
    '--kill-child',
    ...(process.getuid() ? ['--map-root-user'] : []),
  ];
  const folder = temporaryFolder(t);
  const orphan = `(sleep 0.2; touch ${folder}/done) &`;
  const gateway = await new Gateway(
    t,
    ['desktop', '--display', freeDisplay(), '--', 'sh', '-c', orphan],
    { binary: RELEASE_BINARY, wrapper, environment: { HOME: folder } },
  ).ready();
  const [first] = descendants(gateway.child.pid);
  await until(
    'only Xvfb and fluxbox to be left',
    () => existsSync(join(folder, 'done')) && descendants(first).length === 2,
  );
  process.kill(first, 'SIGTERM');
  assert.equal(await gateway.child.exited, 0);
});
