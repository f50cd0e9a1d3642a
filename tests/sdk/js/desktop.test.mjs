// The desktop's calls: E2B's forms, the released forms, and links.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HANDED_BACK, answer, connect, error, raw, refusal, signLink } from './mock-gateway.mjs';

test('stream.start warns of ports', async (t) => {
  const warn = t.mock.method(console, 'warn', () => {});
  const { client } = await connect(t, [
    answer({ running: true, links: { control: { key: 'k' } } }),
  ]);
  await client.stream.start({ port: 8080 });
  assert.match(warn.mock.calls[0].arguments[0], /--listen/);
  assert.equal(client.stream.getAuthKey(), 'k');
});

test('launch falls back to a desktop file', async (t) => {
  const missing = refusal(422, 'launch_failed');
  const { client, requests } = await connect(t, [
    missing,
    answer({ pid: 7 }),
    missing,
    refusal(422, 'program_exited'),
  ]);
  assert.equal((await client.launch('org.app', 'a b')).pid, 7);
  assert.deepEqual(requests[1].json.command, ['gtk-launch', 'org.app', 'a b']);
  await assert.rejects(client.launch('nothing'), { code: 'launch_failed' });
});

test('a retry types only what was left', async (t) => {
  const stopped = answer(error('human_in_control', { completed: 0, typed: 2 }), 423);
  const { client, requests } = await connect(t, [stopped, HANDED_BACK, answer()]);
  await client.write('a😀cd', { retry: true });
  assert.deepEqual(requests[2].json.actions, [{ type: 'type', text: 'cd' }]);
});

test('other answers keep their class', async (t) => {
  for (const [step, code] of [
    [refusal(400, 'bad_request'), 'bad_request'],
    [raw('HTTP/1.1 302 X\r\nLocation: /elsewhere\r\nContent-Length: 0\r\n\r\n'), 'bad_answer'],
    [raw('RFB 003.008\n'), 'unreachable'],
  ]) {
    const { client } = await connect(t, [step]);
    await assert.rejects(client.getScreenSize(), { name: 'PortholeError', code });
  }
});

test('links name files only when they allow them', async (t) => {
  const { client, requests } = await connect(t, [answer({}), answer({})]);
  for (const files of [false, true]) await client.links.create('control', { files });
  assert.deepEqual(
    requests.map(({ json }) => json.files),
    [undefined, true],
  );

  const { key } = await signLink('s'.repeat(32), 'box', { role: 'control', files: true });
  assert.equal(JSON.parse(Buffer.from(key.split('.')[1], 'base64url')).files, true);
  await assert.rejects(signLink('s'.repeat(32), 'box', { files: true }), RangeError);
});
