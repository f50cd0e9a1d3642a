// The gateway's own MCP tools, with the official clients of both eras, over HTTP and stdio.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openPage } from './lib/channel.mjs';
import { BINARY, startInputSandbox, startSandbox } from './lib/gateway.mjs';
import { AGENT_TOKEN, WAYS, agentTokenFlags, connectMcp, postMcp, textOf } from './lib/mcp.mjs';
import { readPng } from './lib/painter.mjs';
import { Child, freePort, temporaryFolder, until } from './lib/process.mjs';

const BASIC_TOOLS = ['screenshot', 'computer', 'ask_human', 'wait_for_human'];
const CLICK = { action: 'left_click', coordinate: [30, 40] };

const pictureOf = ({ content }) =>
  readPng(Buffer.from(content.find(({ type }) => type === 'image').data, 'base64'));

async function startWorkshop(t) {
  const root = temporaryFolder(t);
  const flags = ['--allow-commands', '--files-root', root, ...agentTokenFlags(t)];
  const environment = { HOME: temporaryFolder(t) };
  return { root, ...(await startInputSandbox(t, { flags, environment })) };
}

const untilRequest = (gateway, reason) =>
  until(`the request '${reason}'`, async () => {
    const { request } = await gateway.api('GET', '/control');
    return request?.reason === reason && request;
  });

/** Starts a call, and gives a function that cancels it. */
function startCall(mcp, name, args) {
  const canceller = new AbortController();
  const ended = assert.rejects(mcp.call(name, args, { signal: canceller.signal }));
  return () => (canceller.abort(), ended);
}

test('each client, on each transport', { concurrency: 2 }, async (t) => {
  const play = (way) => async (t) => {
    const { gateway, painter } = await startWorkshop(t);
    const mcp = await connectMcp(t, gateway, { ...way, token: AGENT_TOKEN });
    assert.equal(mcp.client.getServerVersion().name, 'porthole');
    assert.match(mcp.client.getInstructions(), /ask_human/);
    assert.deepEqual(await mcp.toolNames(), [
      ...['screenshot', 'computer', 'run_command', 'follow_command'],
      ...['list_files', 'read_file', 'write_file', 'ask_human', 'wait_for_human'],
    ]);
    await assert.rejects(mcp.call('no_such_tool'), /no tool 'no_such_tool'/);

    const { rgb } = await gateway.screenshot({ pointer: true });
    assert.ok(pictureOf(await mcp.call('screenshot')).rgb.equals(rgb));
    await mcp.use('computer', { action: 'type', text: 'Hi' });
    assert.equal(painter.typed(), 'Hi');

    let cancel = startCall(mcp, 'computer', { action: 'hold_key', text: 'x', duration: 30 });
    const lastIsDown = () => painter.events().at(-1).down;
    await until('the key to go down', lastIsDown);
    await cancel();
    await until('the key to go up', () => !lastIsDown(), 10_000);

    cancel = startCall(mcp, 'run_command', { command: 'sleep 1000' });
    const command = async () => (await gateway.api('GET', '/commands')).commands[0];
    await until('the command to start', command);
    await cancel();
    await until('the command to be killed', async () => !(await command()).running);

    cancel = startCall(mcp, 'ask_human', { reason: 'Sign in' });
    const { id } = await untilRequest(gateway, 'Sign in');
    await cancel();
    assert.match(await mcp.use('wait_for_human', { request_id: id }), /^cancelled/);
  };
  await Promise.all(WAYS.map((way) => t.test(`${way.era} on ${way.transport}`, play(way))));
});

test('the tools', async (t) => {
  const { gateway, painter, root } = await startWorkshop(t);
  const agent = await connectMcp(t, gateway, { token: AGENT_TOKEN });
  const app = await connectMcp(t, gateway, { era: 'legacy' });

  await t.test('wrong arguments are explained to the model', async () => {
    for (const [name, args, words] of [
      ['computer', {}, /'action'/],
      ['computer', { action: 'dance' }, /dance/],
      ['computer', { ...CLICK, coordinate: [9000, 1] }, /off the screen/],
      ['screenshot', { settle: 1 }, /settle/],
      ['ask_human', { reason: 'Help', wait_s: 60 }, /wait_s.*50/],
      ['wait_for_human', { request_id: '../../links' }, /No request has that id/],
      ['follow_command', { id: 'x/stdin' }, /No command has that id/],
      ['follow_command', { id: '' }, /No command has that id/],
      ['read_file', { path: '../outside' }, /outside/],
      ['read_page', {}, /^browser_off: .*--browser/],
    ])
      assert.match(await agent.refused(name, args), words);
  });

  await t.test('a command is cut to its start and end, and can be followed', async () => {
    const run = (command, rest) => agent.use('run_command', { command, ...rest });
    assert.equal(
      await run('cat; echo bad >&2; exit 3', { stdin: 'é' }),
      'Exited with status 3.\n[stdout]\né\n[stderr]\nbad\n',
    );
    const long = await run('seq 50000');
    assert.match(long, /\[stdout\]\n1\n2\n.*\[\d+ bytes left out\].*\n50000\n$/s);
    assert.ok(long.length < 13_000);
    assert.match(await run('sleep 1000', { timeout_s: 0.05 }), /timeout_s was up/);

    const waiting = 'until [ -e go ]; do sleep 0.02; done; echo went; sleep 1000';
    const [, id] = /^Still running.* id "(\w+)"/.exec(await run(waiting, { wait_s: 0 }));
    writeFileSync(join(root, 'go'), '');
    await until('output', async () =>
      /^Still running.*went/s.test(await agent.use('follow_command', { id, wait_s: 0.05 })),
    );
    assert.match(await agent.use('follow_command', { id, kill: true }), /^Ended by signal/);
  });

  await t.test('files are written, listed, and read in parts', async () => {
    const text = `a${'é'.repeat(20_000)}`;
    assert.match(await agent.use('write_file', { path: 'in/long', text }), /^Made .* 40001 bytes/);
    assert.equal(readFileSync(join(root, 'in/long'), 'utf8'), text);
    const [, first, offset] = /^(.*)\n\[\d+ more bytes: .* offset (\d+)\]$/.exec(
      await agent.use('read_file', { path: 'in/long' }),
    );
    const rest = await agent.use('read_file', { path: 'in/long', offset: Number(offset) });
    assert.equal(first + rest, text);
    assert.match(await agent.use('list_files', { depth: 2 }), /in\/\n.*in\/long +40001 bytes/);

    assert.match(await agent.use('write_file', { path: 'in/long', text: '' }), /^Replaced/);
    assert.match(await agent.use('read_file', { path: 'in/long' }), /empty/);
    writeFileSync(join(root, 'binary'), Buffer.from([1, 0, 2]));
    assert.match(await agent.refused('read_file', { path: 'binary' }), /^not_text/);
    assert.match(await agent.refused('read_file', { path: 'absent' }), /^file_not_found/);
  });

  await t.test("only the API's token gets a link, which only watches", async (t) => {
    const countLinks = async () => (await gateway.api('GET', '/links')).links.length;
    const before = await countLinks();
    assert.match(await agent.refused('watch_link'), /^forbidden/);
    assert.match(await app.refused('watch_link', { role: 'control' }), /'role'/);
    assert.equal(await countLinks(), before);
    const [, key] = /#key=(\S+)/.exec(await app.use('watch_link'));
    assert.equal((await openPage(t, gateway, { key })).role, 'view');
  });

  await t.test(
    'a private turn closes every tool but the wait, and stales the screen',
    async (t) => {
      const person = await openPage(t, gateway, { key: gateway.keys.control });
      const asked = await agent.use('ask_human', { reason: 'Sign in', wait_s: 0.05 });
      const [, id] = /^pending: .*wait_for_human with request_id "(\w+)"/.exec(asked);
      assert.match(await agent.refused('ask_human', { reason: 'Again' }), /Call wait_for_human/);
      const underWay = agent.refused('run_command', { command: 'touch began; sleep 1000' });
      await until('the command', async () => /began/.test(await agent.use('list_files')));

      person.viewer.click(5, 5);
      assert.match(await underWay, /^human_in_control: .*do not run it again.*follow_command/s);
      for (const mcp of [agent, app]) {
        for (const [name, args] of Object.entries({
          screenshot: {},
          computer: CLICK,
          run_command: { command: 'true' },
          follow_command: { id: '1' },
          list_files: {},
          read_file: { path: 'began' },
          write_file: { path: 'new', text: '' },
        }))
          assert.match(await mcp.refused(name, args), /^human_in_control: .*Call wait_for_human/);
        assert.match(await mcp.use('wait_for_human', { wait_s: 0 }), /^active/);
      }
      assert.ok((await agent.toolNames()).includes('screenshot'));

      const resumed = agent.use('wait_for_human', { request_id: id });
      person.say('done');
      assert.match(await resumed, /^done/);
      assert.match(await agent.use('wait_for_human'), /^free/);

      const { expectPresses } = painter.followPresses();
      const rightClick = { ...CLICK, action: 'right_click' };
      await app.use('screenshot');
      assert.match(await agent.refused('computer', CLICK), /^screen_stale: .*screenshot/);
      await agent.use('screenshot');
      await agent.use('computer', rightClick);
      await expectPresses(3);
    },
  );

  await t.test('cancelling leaves the turn of a person who has begun', async (t) => {
    const person = await openPage(t, gateway, { key: gateway.keys.control });
    const headers = { 'Mcp-Session-Id': 'one' };
    const params = { name: 'ask_human', arguments: { reason: 'Pay' } };
    const asking = postMcp(gateway, { id: 7, method: 'tools/call', params }, { headers });
    await untilRequest(gateway, 'Pay');
    person.viewer.click(5, 5);
    await gateway.untilControl({ private: true });
    const cancel = { method: 'notifications/cancelled', params: { requestId: 7 } };
    assert.equal((await postMcp(gateway, cancel, { headers })).status, 202);
    assert.equal((await asking).text, '');
    assert.equal((await gateway.api('GET', '/control')).request.state, 'active');
    await gateway.api('POST', '/control/release');
  });

  await t.test("one client cannot cancel another's call of the same id", async () => {
    const params = { name: 'ask_human', arguments: { reason: 'Mine' } };
    const as = (session) => ({ headers: { 'Mcp-Session-Id': session } });
    const asking = postMcp(gateway, { id: 1, method: 'tools/call', params }, as('one'));
    const { id } = await untilRequest(gateway, 'Mine');
    const cancel = { method: 'notifications/cancelled', params: { requestId: 1 } };
    await postMcp(gateway, cancel, as('two'));
    await postMcp(gateway, cancel);
    await gateway.api('DELETE', `/control/requests/${id}`);
    assert.match(textOf((await asking).body.result), /^cancelled/);
  });
});

test('a gateway with no flags and a large screen', async (t) => {
  const { gateway, painter } = await startSandbox(t, { x: { size: '2912x1200' } });
  const ping = { id: 1, method: 'ping' };

  await t.test('lists only the basic tools, and scales pictures and points', async (t) => {
    await painter.open(0, [0, 0, 800, 600], 'flat');
    const mcp = await connectMcp(t, gateway);
    assert.deepEqual(await mcp.toolNames(), [...BASIC_TOOLS, 'watch_link']);
    assert.match(await mcp.refused('run_command', { command: 'id' }), /--allow-commands/);
    const { width, height } = pictureOf(await mcp.call('computer', CLICK));
    assert.deepEqual([width, height], [1456, 600]);
    const [{ x, y }] = painter.events();
    assert.deepEqual([x >> 1, y >> 1], CLICK.coordinate);
  });

  await t.test('needs a token, and refuses a foreign page even with one', async () => {
    const statusWith = async (headers) => (await postMcp(gateway, ping, { headers })).status;
    assert.equal(await statusWith({}), 200);
    assert.equal(await statusWith({ Authorization: '' }), 401);
    assert.equal(await statusWith({ Authorization: `Bearer ${gateway.keys.control}` }), 401);
    assert.equal(await statusWith({ Origin: gateway.url }), 200);
    assert.equal(await statusWith({ Origin: 'https://other.example' }), 403);
    assert.equal(await statusWith({ Origin: 'null' }), 403);
    assert.equal(await statusWith({ Origin: 'http://other.example', Host: 'other.example' }), 403);
  });

  await t.test('answers a bad message with the error of JSON-RPC', async () => {
    const modern = (version) => ({
      id: 1,
      method: 'tools/list',
      params: {
        _meta: {
          'io.modelcontextprotocol/protocolVersion': version,
          'io.modelcontextprotocol/clientCapabilities': {},
        },
      },
    });
    const headers = { 'MCP-Protocol-Version': '2026-07-28', 'Mcp-Method': 'tools/call' };
    for (const [status, code, ...how] of [
      [400, -32700, '{"id":'],
      [400, -32600, '[]'],
      [400, -32600, { id: {}, method: 'ping' }],
      [400, -32600, { id: 1, method: 'ping', params: 1 }],
      [200, -32601, { id: 1, method: 'é'.repeat(100) }],
      [200, -32602, { id: 1, method: 'tools/call' }],
      [200, -32602, { id: 1, method: 'tools/call', params: { name: 'screenshot', arguments: 1 } }],
      [400, -32020, modern('2026-07-28'), { headers }],
      [400, -32022, modern('2099-01-01')],
      [413, -32600, { ...ping, params: { text: 'x'.repeat(2 ** 20) } }],
      [405, -32600, undefined, { method: 'GET' }],
      [404, -32600, ping, { path: '/mcp/absent' }],
    ]) {
      const answer = await postMcp(gateway, ...how);
      assert.deepEqual([answer.status, answer.body.error.code], [status, code], answer.text);
    }
  });

  await t.test('`porthole mcp` finds it by its display, and outlives bad lines', async (t) => {
    const relay = async (flags, lines) => {
      const environment = { ...gateway.runtime, DISPLAY: gateway.display };
      const child = new Child(t, BINARY, ['mcp', ...flags], environment);
      child.process.stdin.end(lines.join('\n'));
      assert.equal(await child.exited, 0, child.stderr);
      return child.stdout.trim().split('\n').map(JSON.parse);
    };
    const line = JSON.stringify({ jsonrpc: '2.0', ...ping });
    const answers = await relay([], ['{', '', '[]', 'x'.repeat(17 * 2 ** 20), line]);
    assert.deepEqual(
      answers.map(({ error, result }) => error?.code ?? result),
      [-32700, -32600, -32600, {}],
    );
    const [{ id, error }] = await relay(
      ['--url', `http://127.0.0.1:${await freePort()}`, '--token-file', gateway.tokenPath],
      [line],
    );
    assert.equal(id, 1);
    assert.match(error.message, /cannot reach a gateway/);
  });
});
