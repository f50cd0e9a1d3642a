// The command line, and the build's own messages.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { BINARY, startGateway } from './lib/gateway.mjs';
import { Child, run, temporaryFolder } from './lib/process.mjs';
import { startXvfb } from './lib/xserver.mjs';

test('--help and --version', async (t) => {
  assert.match((await run(t, BINARY, ['--version'])).stdout, /^porthole \d+\.\d+\.\d+\n$/);
  assert.match((await run(t, BINARY, ['--help'])).stdout, /serve.*\n.*desktop/);
  const { status, stdout } = await run(t, BINARY, ['serve', '--help']);
  assert.equal(status, 0);
  assert.match(stdout, /--listen HOST:PORT .*127\.0\.0\.1:6080/);
  assert.doesNotMatch(stdout, /--size/);
});

test('wrong usage is status 2, and names the cause', async (t) => {
  for (const [line, cause, environment] of [
    ['srve', /unknown command 'srve'; did you mean 'serve'/],
    ['serve --veiw-only', /unknown flag --veiw-only; did you mean --view-only/],
    ['serve -x', /two dashes/],
    ['serve extra', /'extra' was not expected/],
    ['serve', /no display/],
    ['serve --listen', /--listen needs a value/],
    ['serve --listen 6080', /--listen '6080': it must be HOST:PORT/],
    ['serve --listen=localhost:70000', /port must be a number/],
    ['serve --allow-origin app.example', /must start with http/],
    ['serve --allow-origin https://app.example/page', /has no path/],
    ['link', /`link` needs a second word\n[^]*link new .*\n.*link list/],
    ['stream stat', /did you mean 'stream sta/],
    ['stream switch', /name a window/],
    ['serve --window 12x', /--window '12x': it must be a window's id/],
    ['link revoke', /needs ID/],
    ['link new --ttl soon', /--ttl 'soon': it must be a duration/],
    ['link new --lable x', /did you mean --label/],
    ['serve --display :1 --tls-cert c', /go together/],
    ['serve --display :1 --vnc-listen 127.0.0.1:0 --vnc-auth=false', /needs --vnc-auth/],
    ['serve --mcp-server a/b=cat', /must be NAME=COMMAND/],
    ['serve --mcp-server a=cat --mcp-server a=tac', /another server has that name/],
    ['desktop --size 0x600', /WIDTHxHEIGHT/],
    ['serve', /PORTHOLE_NO_AUTH 'maybe': it must be true or false/, { PORTHOLE_NO_AUTH: 'maybe' }],
  ]) {
    const { status, stderr } = await run(t, BINARY, line.split(' '), environment);
    assert.match(stderr, cause);
    assert.equal(status, 2, line);
  }
});

test('a failure is status 1, and names the cause', async (t) => {
  const folder = temporaryFolder(t);
  const file = (name, text) => (writeFileSync(join(folder, name), text), join(folder, name));
  const good = file('good', 'k'.repeat(32));
  const other = await startGateway(t, (await startXvfb(t)).display);
  const { display } = await startXvfb(t);

  for (const [flags, cause] of [
    [['--listen', `127.0.0.1:${other.port}`], /cannot listen on .*another program/],
    [['--view-key-file', join(folder, 'absent')], /cannot read .*absent: No such file/],
    [['--view-key-file', file('short', 'hunter2\n')], /holds 7 characters, and needs 16/],
    [['--view-key-file', file('two', `${'a'.repeat(30)}\n${'b'.repeat(30)}`)], /one word/],
    [
      ['--view-key-file', good, '--control-key-file', file('alike', 'k'.repeat(30)), '--vnc-auth'],
      /begin alike/,
    ],
    [['--view-key-file', good, '--token-file', good], /is the API's token/],
    [['--view-key-file', good, '--control-key-file', good], /view key is the control key/],
  ]) {
    const { status, stderr } = await run(t, BINARY, [
      'serve',
      '--display',
      display,
      '--listen',
      '127.0.0.1:0',
      ...flags,
    ]);
    assert.match(stderr, cause);
    assert.equal(status, 1);
  }
});

test('flags may come from the environment, and links stay out of a piped stdout', async (t) => {
  const { display } = await startXvfb(t);
  const gateway = new Child(t, BINARY, ['serve'], {
    DISPLAY: display,
    PORTHOLE_LISTEN: '127.0.0.1:0',
  });
  await gateway.untilLog(/--print-links/);
  assert.equal(await gateway.stop(), 0);
  assert.equal(gateway.stdout, '');
  assert.doesNotMatch(gateway.stderr, /key=/);
});

test('a build without a library names the package', async (t) => {
  const { status, stderr } = await run(t, 'make', ['check-libraries'], {
    PKG_CONFIG_LIBDIR: temporaryFolder(t),
  });
  assert.notEqual(status, 0);
  assert.match(stderr, /packages are missing: .*libwebsockets-dev/);
});
