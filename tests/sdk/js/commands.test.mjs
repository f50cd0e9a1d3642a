// `commands`, in the cases that a real gateway does not give on demand.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { until } from '../../e2e/lib/process.mjs';
import {
  HANDED_BACK,
  IN_TURN,
  STILL_DRIVING,
  SandboxError,
  answer,
  connect,
  output,
  raw,
  refusal,
  silence,
} from './mock-gateway.mjs';

const FIRST = answer(output({ stdout: 'a', next: 1 }));
const REST = answer(output({ stdout: 'b', next: 2, exit_code: 0 }));

test("takes E2B's options, and holds a background command only when asked", async (t) => {
  const ended = answer(output({ exit_code: 0, truncated: true }));
  const { client, requests } = await connect(t, [ended, ended, ended]);
  await client.commands.run('x', { envs: { A_B: '1' }, cwd: '~/a', stdin: true, timeoutMs: 0 });
  assert.deepEqual(requests[0].json, {
    command: 'x',
    env: { A_B: '1' },
    cwd: './a',
    keep_stdin_open: true,
    timeout_s: 0,
    background: true,
    hold_output: true,
  });
  for (const holdOutput of [undefined, true]) {
    const handle = await client.commands.run('x', { background: true, holdOutput });
    assert.equal((await handle.wait()).truncated, true);
    const { hold_output, timeout_s } = requests.at(-1).json;
    assert.deepEqual([hold_output, timeout_s], [Boolean(holdOutput), 60]);
  }
});

test('follows through a turn and a broken connection', async (t) => {
  const broken = raw('HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{');
  const { client, requests } = await connect(t, [FIRST, IN_TURN, HANDED_BACK, broken, REST]);
  const seen = [];
  const { stdout } = await client.commands.run('x', { onStdout: (text) => seen.push(text) });
  assert.deepEqual([stdout, seen], ['ab', ['a', 'b']]);
  assert.deepEqual(
    [1, 3, 4].map((i) => requests[i].query.after),
    ['1', '1', '1'],
  );
});

test('a turn that outlasts the wait leaves a handle', async (t) => {
  const { client } = await connect(t, [FIRST, IN_TURN, STILL_DRIVING, REST], { humanTimeoutS: 0 });
  const seen = [];
  const error = await client.commands
    .run('x', { onStdout: (text) => seen.push(text) })
    .catch((error) => error);
  assert.equal(error.name, 'HumanInControl');
  assert.deepEqual([(await error.handle.wait()).stdout, seen], ['ab', ['a', 'b']]);
});

test('starts after a turn only with retry', async (t) => {
  const { client } = await connect(t, [IN_TURN, HANDED_BACK, IN_TURN, HANDED_BACK, REST]);
  await assert.rejects(client.commands.run('x'), { name: 'HumanInControl', handedBack: true });
  assert.equal((await client.commands.run('x', { retry: true })).exitCode, 0);
});

test('kills a foreground command that is aborted, or whose callback throws', async (t) => {
  const { client, requests } = await connect(t, [FIRST, silence(), answer(), FIRST, answer()]);
  const controller = new AbortController();
  const running = client.commands.run('x', { signal: controller.signal });
  await until('the poll', () => requests.length === 2);
  controller.abort();
  await assert.rejects(running, { name: 'AbortError' });
  await assert.rejects(
    client.commands.run('x', { onStdout: () => Promise.reject(new RangeError()) }),
    RangeError,
  );
  assert.deepEqual([requests[2].route, requests[4].route], Array(2).fill('DELETE /commands/c1'));
});

test('a handle follows by itself, and goes on after a disconnect', async (t) => {
  const { client, requests } = await connect(t, [FIRST, silence(), REST]);
  const seen = [];
  const handle = await client.commands.run('x', {
    background: true,
    onStdout: (text) => seen.push([handle.pid, text]),
  });
  await until('the poll', () => requests.length === 2);
  assert.deepEqual([seen, handle.stdout, handle.exitCode], [[[42, 'a']], 'a', undefined]);
  const waiting = assert.rejects(handle.wait(), { code: 'disconnected' });
  await handle.disconnect();
  await Promise.all([waiting, requests[1].hungUp]);
  assert.equal((await handle.wait()).stdout, 'ab');
});

test("refusals have E2B's classes", async (t) => {
  for (const [statusCode, code, name] of [
    [400, 'bad_request', 'InvalidArgumentError'],
    [401, 'unauthorized', 'AuthenticationError'],
    [403, 'commands_off', 'PortholeError'],
    [422, 'command_failed', 'InvalidArgumentError'],
    [429, 'too_many_commands', 'RateLimitError'],
  ]) {
    const running = (await connect(t, [refusal(statusCode, code)])).client.commands.run('x');
    await assert.rejects(running, { name, code, statusCode });
    await assert.rejects(running, SandboxError);
  }
});

test('sends long input in parts, and waits for room', async (t) => {
  const listing = answer({ commands: [output({ id: 'old', exit_code: 0 }), output()] });
  const { client, requests } = await connect(t, [
    listing,
    answer(),
    refusal(429, 'stdin_full'),
    answer(),
  ]);
  const data = Buffer.alloc(768_000, 'ff00a1', 'hex');
  await client.commands.sendStdin(42, data);
  const taken = [1, 3].map((i) => Buffer.from(requests[i].json.stdin_base64, 'base64'));
  assert.ok(Buffer.concat(taken).equals(data));
  assert.equal(requests[1].route, 'POST /commands/c1/stdin');
});

test('refuses what it cannot honour', async (t) => {
  const { client } = await connect(t, [
    refusal(403, 'commands_off'),
    answer(output({ stdout: 'ada\n' })),
  ]);
  for (const options of [{ stdin: 'text' }, { user: 'ada' }, { user: 'root' }, { user: 'root' }])
    await assert.rejects(client.commands.run('x', options), { name: 'InvalidArgumentError' });
});

test('waitAndVerify runs a command until it passes', async (t) => {
  const failed = answer(output({ exit_code: 1 }));
  const { client } = await connect(t, [failed, answer(output({ exit_code: 0 })), REST, failed]);
  assert.equal(await client.waitAndVerify('x', ({ stdout }) => stdout === 'b', 60, 0), true);
  assert.equal(await client.waitAndVerify('x', () => true, 0, 0), false);
});
