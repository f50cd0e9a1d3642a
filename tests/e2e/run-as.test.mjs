// --run-as, with two real users: root for the gateway, and nobody for the agent.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileUrl } from './lib/files.mjs';
import { BINARY, Gateway, startGateway } from './lib/gateway.mjs';
import { postMcp } from './lib/mcp.mjs';
import { descendants, run, temporaryFolder, until } from './lib/process.mjs';
import { startXvfb } from './lib/xserver.mjs';

if (process.getuid() !== 0) {
  const words = ['--preserve-env=GATEWAY', process.execPath, process.argv[1]];
  process.exit(spawnSync('sudo', words, { stdio: 'inherit' }).status ?? 1);
}

const USER = 'nobody';
const [UID, GID] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, USER])));
const TOKEN = 'the-apps-token-0123456789';
const AGENT = { Authorization: 'Bearer an-agents-token-0123456789' };

/** A folder that anyone may enter, with the agent's token and a root that is the user's own. */
function prepare(t) {
  const folder = temporaryFolder(t);
  const [root, agentFile] = [join(folder, 'root'), join(folder, 'agent')];
  fs.chmodSync(folder, 0o755);
  fs.mkdirSync(root);
  fs.chownSync(root, UID, GID);
  fs.writeFileSync(agentFile, AGENT.Authorization.split(' ')[1]);
  return { folder, root, agentFlags: ['--agent-token-file', agentFile] };
}

const agentRuns = async (gateway, script) =>
  (await gateway.call('POST', '/commands', { command: ['sh', '-c', script] }, AGENT)).body;

test("nothing that the agent starts or reads gets at the app's token", async (t) => {
  const { folder, root, agentFlags } = prepare(t);
  const flags = ['--run-as', USER, '--allow-commands', '--files-root', folder, ...agentFlags];
  const runtime = join(folder, 'runtime');
  fs.mkdirSync(runtime);
  const gateway = await new Gateway(t, ['desktop', '--size', '320x240', ...flags, '--', 'xev'], {
    environment: { XDG_RUNTIME_DIR: runtime },
  }).ready();
  const { pid } = gateway.child;
  assert.doesNotMatch(gateway.child.stderr, /no boundary/);

  const who = await agentRuns(gateway, 'id -u; id -G; echo $USER $XDG_RUNTIME_DIR >/dev/stdout');
  assert.equal(who.stdout, `${UID}\n${GID}\n${USER}\n`);
  assert.match(
    (await agentRuns(gateway, 'grep Cap[PE] /proc/self/status')).stdout,
    /^(\w+:\s+0+\n)+$/,
  );
  for (const script of [
    `cat ${gateway.tokenPath}`,
    `cat /proc/${pid}/environ`,
    `ls /proc/${pid}/fd`,
    `cat /proc/${pid}/mem`,
  ]) {
    assert.match((await agentRuns(gateway, script)).stderr, /Permission denied/);
  }

  const denied = [403, 'permission_denied'];
  await gateway.expectError(denied, 'GET', fileUrl(gateway.tokenPath), undefined, AGENT);
  await gateway.expectError(denied, 'PUT', fileUrl('agent'), 'x', AGENT);
  const { owner } = await gateway.api('PUT', fileUrl('root/new/file'), 'x');
  assert.deepEqual([owner, fs.statSync(join(root, 'new')).uid], [USER, UID]);
  for (const thread of fs.readdirSync(`/proc/${pid}/task`))
    assert.match((await agentRuns(gateway, `kill -0 ${thread}`)).stderr, /not permitted/);

  // The agent can click a menu or type into a terminal, so those are the user's too.
  const launched = await gateway.api('POST', '/launch', {
    command: ['xterm', '-e', 'sleep', '600'],
    wait_s: 30,
  });
  assert.notEqual(launched.window, null);
  const users = execFileSync('ps', ['-o', 'comm=,user=', '-p', descendants(pid).join()], {
    encoding: 'utf8',
  });
  for (const line of [
    'Xvfb +root',
    ...['fluxbox', 'xev', 'xterm'].map((name) => `${name} +${USER}`),
  ])
    assert.match(users, new RegExp(`^${line}$`, 'm'));
});

test('the user is let into a display that needs a cookie, and its commands die with a crash', async (t) => {
  const { folder } = prepare(t);
  const authority = join(folder, 'authority');
  const field = (bytes) => Buffer.concat([Buffer.from([0, bytes.length]), Buffer.from(bytes)]);
  const entry = ['', '', 'MIT-MAGIC-COOKIE-1', 'sixteen bytes !!'].map(field);
  fs.writeFileSync(authority, Buffer.concat([Buffer.from([255, 255]), ...entry]), { mode: 0o600 });
  const { display } = await startXvfb(t, { size: '320x240', flags: ['-auth', authority] });
  const gateway = await startGateway(t, display, ['--run-as', String(UID), '--allow-commands'], {
    environment: { XAUTHORITY: authority },
  });
  assert.equal((await gateway.api('POST', '/commands', { command: ['xrandr'] })).exit_code, 0);

  const { pid } = await gateway.api('POST', '/commands', {
    command: ['sleep', '600'],
    background: true,
  });
  gateway.expectedStatus = 'SIGKILL';
  await gateway.child.stop('SIGKILL');
  await until(
    'the command to end',
    () => !/^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', pid]).stdout),
  );
});

test('a boundary that would not hold is refused, and a missing one is warned of', async (t) => {
  const { folder, root, agentFlags } = prepare(t);
  const { display } = await startXvfb(t, { size: '320x240' });
  const tokenFile = join(folder, 'token');
  fs.writeFileSync(tokenFile, TOKEN, { mode: 0o644 });
  fs.writeFileSync(join(root, 'token'), TOKEN, { mode: 0o600 });
  for (const [flags, cause] of [
    [['--run-as', 'no-such-user'], /there is no user/],
    [['--run-as', 'root'], /that user is root/],
    [['--run-as', USER, '--token-file', tokenFile], /nobody can get at \S+token/],
    [['--run-as', USER, '--token-file', join(root, 'token')], /only root can change/],
    [['--run-as', USER, '--files-root', temporaryFolder(t)], /Permission denied/],
    [['--allow-commands', '--no-launch'], /--no-launch forbids/],
  ]) {
    const { status, stderr } = await run(
      t,
      BINARY,
      ['serve', '--display', display, ...flags],
      {},
      20_000,
    );
    assert.notEqual(status, 0);
    assert.match(stderr, cause);
  }

  const gateway = await startGateway(t, display, ['--allow-commands', ...agentFlags]);
  assert.match(gateway.child.stderr, /the agent's token is no boundary.*--run-as/);
  assert.equal((await agentRuns(gateway, `cat ${gateway.tokenPath}`)).stdout, gateway.token);
});

test('a server of --mcp-server belongs to the user', async (t) => {
  const flags = ['--run-as', USER, '--mcp-server', 'who=id -u >&2'];
  const gateway = await startGateway(t, (await startXvfb(t)).display, flags);
  const { body } = await postMcp(gateway, { id: 1, method: 'initialize' }, { path: '/mcp/who' });
  assert.match(body.error.message, new RegExp(`It said: ${UID}\\b`));
});
