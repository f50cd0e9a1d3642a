// Starting programs.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { QUIET_FLAGS } from './lib/browser.mjs';
import { startDesk } from './lib/desks.mjs';
import { startInputSandbox } from './lib/gateway.mjs';
import { defer, descendants, temporaryFolder, until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';

test('launching', async (t) => {
  const token = 'the-gateways-token-0123456789';
  const { gateway } = await startInputSandbox(t, { environment: { PORTHOLE_TOKEN: token } });
  gateway.token = token;
  const folder = temporaryFolder(t);
  const launch = (command, wait_s) => gateway.api('POST', '/launch', { command, wait_s });
  const refuse = (expected, command, wait_s) =>
    gateway.expectError(expected, 'POST', '/launch', { command, wait_s });

  await t.test('what goes wrong is named, and every child is reaped', async () => {
    for (const command of [[], [''], ['ls', 1], 'ls'])
      await refuse([400, 'bad_request', /'command' must be/], command);
    await refuse([422, 'launch_failed', /no-such-program: no such program/], ['no-such-program']);
    await refuse([422, 'launch_failed', /no shell reads it/], ['ls -l']);
    await refuse([422, 'launch_failed', /Permission denied/], ['/dev/null']);
    await refuse(
      [422, 'program_exited', /status 3.*it said: no luck$/],
      ['sh', '-c', 'echo no luck >&2; exit 3'],
      30,
    );
    await refuse([422, 'program_exited', /status 0, and opened no window/], ['true'], 2);
    await launch(['touch', join(folder, '$(x); y')]);
    await until('the file', () => existsSync(join(folder, '$(x); y')));
    await until('no child to be left', () => descendants(gateway.child.pid).length === 0);
  });

  await t.test("a person's turn refuses it, and names one that had already started", async (t) => {
    const waiting = gateway.call('POST', '/launch', { command: ['sleep', '600'], wait_s: 60 });
    const [pid] = await until(
      'it to start',
      () => descendants(gateway.child.pid).length > 0 && descendants(gateway.child.pid),
    );
    defer(t, () => process.kill(pid));
    (await Viewer.connect(t, gateway.socketUrl())).click(1, 1);
    assert.equal((await waiting).body.error.pid, pid);
    await refuse([423, 'human_in_control'], ['true']);
    await gateway.api('POST', '/control/release');
  });

  await t.test(
    'it inherits no secret or descriptor, and lives on and may write after the gateway',
    async (t) => {
      const { pid, window } = await launch(['sleep', '600']);
      defer(t, () => process.kill(pid));
      assert.deepEqual([window, readdirSync(`/proc/${pid}/fd`)], [null, ['0', '1', '2']]);
      assert.doesNotMatch(readFileSync(`/proc/${pid}/environ`, 'utf8'), /PORTHOLE_/);

      const [go, done] = [join(folder, 'go'), join(folder, 'done')];
      await launch([
        'sh',
        '-ec',
        'until [ -e "$0" ]; do sleep 0.05; done; seq 100000 >&2; touch "$1"',
        go,
        done,
      ]);
      await gateway.child.stop();
      writeFileSync(go, '');
      await until('it to go on', () => existsSync(done));
      assert.doesNotMatch(gateway.child.stderr, /no luck/);
    },
  );
});

test("it waits for the program's own window, also when a running browser opens it", async (t) => {
  const profile = temporaryFolder(t);
  const { gateway, describe } = await startDesk(t, 'fluxbox');
  const launch = (...command) => gateway.api('POST', '/launch', { command, wait_s: 60 });
  const flags = [
    ...QUIET_FLAGS,
    '--no-sandbox',
    '--ozone-platform=x11',
    `--user-data-dir=${profile}`,
  ];
  const browse = (title, ...more) =>
    launch('chromium', ...flags, ...more, `data:text/html,<title>${title}</title>`);
  const untilTitle = (id, title) =>
    until(title, async () => (await describe(id)).title.startsWith(title));

  const first = await browse('First');
  defer(t, async () => {
    process.kill(-first.pid, 'SIGKILL');
    await until('Chromium to end', () => !existsSync(`/proc/${first.pid}`));
  });
  await untilTitle(first.window, 'First');
  assert.equal((await browse('Tab')).window, first.window);
  const second = await browse('Second', '--new-window');
  assert.notEqual(second.window, first.window);
  await untilTitle(second.window, 'Second');

  const go = join(profile, 'go');
  const late = launch(
    'sh',
    '-c',
    'touch "$0.waiting"; until [ -e "$0" ]; do sleep 0.05; done; xterm -title Late -e cat',
    go,
  );
  await until('the shell', () => existsSync(`${go}.waiting`));
  await browse('Unrelated', '--new-window');
  writeFileSync(go, '');
  await untilTitle((await late).window, 'Late');
});
