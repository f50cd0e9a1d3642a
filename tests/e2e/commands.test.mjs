// Commands: their input, output and end, their limits, and what a person's turn does to them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openPage } from './lib/channel.mjs';
import { errorOf, openRequest } from './lib/files.mjs';
import { BINARY, startGateway } from './lib/gateway.mjs';
import { Child, temporaryFolder, until } from './lib/process.mjs';
import { LOCKED } from './lib/turns.mjs';
import { startXvfb } from './lib/xserver.mjs';

const MIB = 1 << 20;
const KEY = 'a-key-that-is-also-in-a-variable';

function isRunning(pid) {
  try {
    return !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));
  } catch {
    return false;
  }
}
const untilGone = (pid) => until(`process ${pid} to end`, () => !isRunning(pid));
const outcome = ({ exit_code, signal, timed_out }) => [exit_code, signal, timed_out];

test('commands', async (t) => {
  const x = await startXvfb(t, { size: '320x240' });
  const home = temporaryFolder(t);
  writeFileSync(join(home, 'key'), KEY);
  const gateway = await startGateway(
    t,
    x.display,
    ['--allow-commands', '--control-key-file', join(home, 'key')],
    {
      wrapper: ['sh', '-c', 'trap "" INT QUIT; exec "$@"', 'sh'],
      environment: { HOME: home, PORTHOLE_LOG_FORMAT: 'text', LINK: `/#key=${KEY}`, KEPT: 'yes' },
    },
  );
  const post = (body) => gateway.api('POST', '/commands', body);
  const sh = (script, fields) => post({ command: ['sh', '-c', script], ...fields });
  const start = (script, fields) => sh(script, { background: true, ...fields });
  const get = (id, query = {}) =>
    gateway.api('GET', `/commands/${id}?${new URLSearchParams(query)}`);
  const write = (id, body) => gateway.api('POST', `/commands/${id}/stdin`, body);
  const kill = (id) => gateway.api('DELETE', `/commands/${id}`);
  const untilEnded = (id) =>
    until('its end', async () => {
      const command = await get(id);
      return !command.running && command;
    });

  await t.test('take a script or a list, stdin, a folder and variables', async () => {
    mkdirSync(join(home, 'a folder'));
    const script = await post({
      command: 'shopt -q login_shell && echo "$PWD $NAME $DISPLAY"; cat >/dev/stderr; exit 3',
      cwd: 'a folder',
      env: { NAME: 'é "$x"' },
      stdin: 'in\n',
    });
    assert.deepEqual(
      [script.stdout, script.stderr, script.truncated, ...outcome(script)],
      [`${home}/a folder é "$x" ${x.display}\n`, 'in\n', false, 3, null, false],
    );
    assert.equal((await post({ command: ['echo', '$HOME; *'] })).stdout, '$HOME; *\n');
    const withPath = await post({ command: 'echo "$PATH $#"', env: { PATH: '/mine:/usr/bin' } });
    assert.equal(withPath.stdout, '/mine:/usr/bin 0\n');
    assert.deepEqual(outcome(await sh('kill -TERM $$')), [null, 15, false]);
    assert.equal((await sh('wc -c', { stdin: 'x'.repeat(3 * MIB) })).stdout, `${3 * MIB}\n`);
    assert.equal((await sh('true', { stdin: 'x'.repeat(MIB) })).exit_code, 0);
  });

  await t.test('refuse bad input with its cause', async () => {
    const before = (await gateway.api('GET', '/commands')).commands.length;
    for (const [body, ...expected] of [
      [{ command: ['no-such-program'] }, 422, 'command_failed', /no such program/],
      [{ command: ['true'], cwd: '/nowhere' }, 422, 'command_failed', /folder \/nowhere/],
      [{ command: [1] }, 400, 'bad_request', /as strings/],
      [{ command: 'x'.repeat(200_000) }, 400, 'bad_request', /128 KiB/],
      [{ command: 'true', env: { 'A=B': '' } }, 400, 'bad_request', /A=B/],
      [{ command: 'true', env: { A: 1 } }, 400, 'bad_request', /string/],
      [{ command: 'true', stdin_base64: '!' }, 400, 'bad_request', /base64/],
      [{ command: 'true', encoding: 'hex' }, 400, 'bad_request', /encoding/],
      [{ command: 'true', hold_output: true }, 400, 'bad_request', /background/],
    ]) {
      await gateway.expectError(expected, 'POST', '/commands', body);
    }
    assert.equal((await gateway.api('GET', '/commands')).commands.length, before);
  });

  await t.test('return at their exit, and a child that has the pipes lives on', async () => {
    const child = 'until [ -e go ]; do sleep 0.02; done; head -c 300000 /dev/zero && touch done';
    const { id, stdout } = await sh(`(${child}; exec sleep 600) & echo $!`);
    writeFileSync(join(home, 'go'), '');
    await until('the child to have written', () => existsSync(join(home, 'done')));
    await kill(id);
    await untilGone(Number(stdout));
  });

  await t.test('end with their whole group, at a timeout or a DELETE', async () => {
    const script = 'trap "" TERM; sleep 600 & echo $!; wait';
    const late = await sh(script, { timeout_s: 1 });
    assert.deepEqual(outcome(late), [null, 9, true]);
    await untilGone(Number(late.stdout));

    const { id } = await start(script);
    const { stdout } = await get(id, { wait: 30 });
    await Promise.all([kill(id), kill(id)]);
    assert.deepEqual(outcome(await get(id)), [null, 9, false]);
    await untilGone(Number(stdout));
  });

  await t.test('keep the end of long output, or all of it if it is held', async () => {
    const expected = execFileSync('seq', ['400000'], { maxBuffer: 8 * MIB, encoding: 'utf8' });
    const cut = await sh('seq 400000');
    assert.deepEqual([cut.truncated, cut.next], [true, expected.length]);
    assert.ok(cut.stdout === expected.slice(-MIB));

    // With a pipe this large, it exits while most of its output is unread.
    const enlarge = 'perl -e "fcntl(STDOUT, 1031, 1 << 20) or die"';
    const { id, pid } = await start(`${enlarge}; seq 260000`, { hold_output: true });
    await untilGone(pid);
    let all = '';
    for (let part = { running: true, next: 0 }; part.running; all += part.stdout) {
      part = await get(id, { after: part.next, wait: 30 });
      assert.equal(part.truncated, false);
    }
    assert.ok(all === expected.slice(0, expected.indexOf('260001')));
  });

  await t.test('give bytes exactly, and text in whole characters', async () => {
    const bytes = Buffer.from(Array.from({ length: 256 }, (_, i) => i)).toString('base64');
    assert.equal((await sh('cat', { stdin_base64: bytes, encoding: 'base64' })).stdout, bytes);
    assert.equal((await sh(String.raw`printf 'a\0\377b\342'`)).stdout, 'a\0\ufffdb\ufffd');

    const { id } = await start('cat', { keep_stdin_open: true });
    await write(id, { stdin_base64: Buffer.from([0x61, 0xe2, 0x82]).toString('base64') });
    const first = await get(id, { wait: 30 });
    const waiting = get(id, { after: first.next, wait: 30 });
    await write(id, { stdin_base64: 'rA==', close: true });
    assert.deepEqual([first.stdout, (await waiting).stdout], ['a', '€']);
    assert.equal((await untilEnded(id)).exit_code, 0);
    await gateway.expectError([409, 'stdin_closed'], 'POST', `/commands/${id}/stdin`, {
      stdin: 'x',
    });
    await gateway.expectError([400, 'bad_request', /beyond/], 'GET', `/commands/${id}?after=5`);
  });

  await t.test('get no secret, descriptor or signal mask of the gateway', async () => {
    const { stdout } = await post({ command: ['env'] });
    assert.match(stdout, /^KEPT=yes$/m);
    assert.doesNotMatch(stdout, new RegExp(`PORTHOLE_|${KEY}|${gateway.token}`));
    assert.equal((await sh('ls /proc/$$/fd')).stdout, '0\n1\n2\n');
    const signals = await post({ command: ['grep', '^Sig[BI]', '/proc/self/status'] });
    assert.match(signals.stdout, /^SigBlk:\s+0+\nSigIgn:\s+0+\n$/);
  });

  await t.test('go on when their caller hangs up', async () => {
    const { request } = openRequest(gateway, 'POST', '/commands');
    request.end(JSON.stringify({ command: 'read a; echo $a', keep_stdin_open: true }));
    const { id } = await until('it to run', async () =>
      (await gateway.api('GET', '/commands')).commands.find(({ running }) => running),
    );
    request.destroy();
    await write(id, { stdin: 'still here\n' });
    assert.equal((await untilEnded(id)).stdout, 'still here\n');
  });

  await t.test('go on during a turn, and a private one only keeps their output back', async (t) => {
    const page = await openPage(t, gateway, { key: KEY });
    const script = 'echo before; until [ -e turn ]; do sleep 0.02; done; echo during; rm turn';
    const foreground = gateway.call('POST', '/commands', { command: ['sh', '-c', script] });
    const { id } = await until('it to run', async () =>
      (await gateway.api('GET', '/commands')).commands.find(({ running }) => running),
    );
    const { next } = await get(id, { wait: 30 });
    page.say('take_over', { private: false });
    await gateway.untilControl({ turn: 'held' });
    assert.equal((await get(id)).stdout, 'before\n');
    await gateway.expectError(LOCKED, 'DELETE', `/commands/${id}`);

    const follower = openRequest(gateway, 'GET', `/commands/${id}?after=${next}&wait=600`);
    page.say('take_over', { private: true });
    const { status, body } = await foreground;
    assert.deepEqual([status, body.error.id], [423, id]);
    assert.deepEqual(await errorOf(follower.response), LOCKED);
    writeFileSync(join(home, 'turn'), '');
    await until('it to go on', () => !existsSync(join(home, 'turn')));
    await gateway.expectError(LOCKED, 'GET', `/commands/${id}`);

    page.say('done');
    await gateway.untilControl({ turn: null });
    assert.equal((await untilEnded(id)).stdout, 'before\nduring\n');
  });

  await t.test('run from the command line', async (t) => {
    const words = ['run', '--env', 'A=b c', 'echo "$A"; seq 300000 | tail -c 1500000 >&2; exit 2'];
    const ran = await gateway.command(words);
    assert.deepEqual([ran.status, ran.stdout, ran.stderr.length], [2, 'b c\n', 1_500_000]);
    const late = await gateway.command(['run', '--timeout', '100ms', '--', 'sleep', '600']);
    assert.deepEqual([late.status, /timeout/.test(late.stderr)], [137, true]);

    const id = (await gateway.command(['run', '--background', '--stdin', 'cat'])).stdout.trim();
    await gateway.command(['commands', 'write', id, 'hello', '--close']);
    assert.equal((await gateway.command(['commands', 'output', id, '--follow'])).stdout, 'hello');
    assert.match((await gateway.command(['commands'])).stdout, / 9 +sleep 600\n/);

    const environment = { ...gateway.runtime, DISPLAY: x.display };
    const interrupted = new Child(t, BINARY, ['run', 'echo $$; exec sleep 600'], environment);
    const [pid] = await interrupted.untilOutput(/^\d+/);
    interrupted.process.kill('SIGSTOP');
    await until('it to stop', () =>
      /^State:\s+T/m.test(readFileSync(`/proc/${interrupted.pid}/status`)),
    );
    assert.equal(await interrupted.stop('SIGINT'), 130);
    await untilGone(pid);
  });

  await t.test('are limited, leave no zombie, and end with the gateway', async () => {
    const unread = await start('echo kept', { hold_output: true });
    for (let i = 0; i < 2; i++)
      await Promise.all(Array.from({ length: 35 }, () => post({ command: ['true'] })));
    assert.equal((await get(unread.id)).stdout, 'kept\n');
    const pids = [];
    for (let i = 0; i < 64; i++)
      pids.push((await post({ command: ['sleep', '600'], background: true })).pid);
    await gateway.expectError([429, 'too_many_commands'], 'POST', '/commands', { command: 'true' });
    assert.equal((await gateway.api('GET', '/commands')).commands.length, 128);
    const states = execFileSync('ps', ['-o', 'stat=', '--ppid', gateway.child.pid]).toString();
    assert.doesNotMatch(states, /Z/);
    assert.doesNotMatch(gateway.child.stderr, /sleep|echo/);
    await gateway.child.stop();
    await Promise.all(pids.map(untilGone));
  });
});
