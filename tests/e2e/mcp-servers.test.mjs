// --mcp-server: the sandbox's own stdio servers, behind /mcp/NAME.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startSandbox } from './lib/gateway.mjs';
import { AGENT_TOKEN, WAYS, agentTokenFlags, connectMcp, postMcp } from './lib/mcp.mjs';
import { temporaryFolder, until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { beginPrivateTurn } from './lib/turns.mjs';

const TOKEN = 'the-apps-token-0123456789';

/** It knows no `initialize`, and answers anything else with the version that the request names. */
const MODERN_SERVER = `require('readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const text = params._meta?.['io.modelcontextprotocol/protocolVersion'];
  const result = { capabilities: { tools: {} }, content: [{ type: 'text', text }] };
  const answer = method === 'initialize' ? { error: { code: -32601, message: 'No' } } : { result };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
});`;

function isAlive(pid) {
  try {
    return !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));
  } catch {
    return false;
  }
}

const untilGone = (pid) => until(`process ${pid} to end`, () => !isAlive(pid));

async function startWithServers(t) {
  const folder = temporaryFolder(t);
  const [notesFile, modernFile] = [join(folder, 'notes'), join(folder, 'modern.cjs')];
  writeFileSync(notesFile, '');
  writeFileSync(modernFile, MODERN_SERVER);
  const servers = [
    `sample=exec node tests/e2e/lib/mcp-server.mjs ${notesFile}`,
    `modern=node ${modernFile}`,
    'absent=no-such-program',
    `waiting=echo $$ >${join(folder, 'pid')}; exec sleep 1000`,
  ];
  const { gateway } = await startSandbox(t, {
    flags: [...servers.flatMap((each) => ['--mcp-server', each]), ...agentTokenFlags(t)],
    environment: { PORTHOLE_TOKEN: TOKEN, A_COPY: TOKEN },
  });
  gateway.token = TOKEN;
  const notes = () => readFileSync(notesFile, 'utf8').split('\n');
  return {
    gateway,
    folder,
    notes,
    untilNote: (note) => until(`the note '${note}'`, () => notes().includes(note)),
    connect: (way) => connectMcp(t, gateway, { server: 'sample', token: AGENT_TOKEN, ...way }),
  };
}

async function sharesOneServer(t) {
  const { gateway, folder, notes, untilNote, connect } = await startWithServers(t);
  const clients = await Promise.all(WAYS.map(connect));
  const [mcp] = clients;

  await t.test('it is greeted once, and promises nothing that needs a session', async () => {
    for (const { client, toolNames } of clients) {
      assert.equal(client.getServerVersion().name, 'sample');
      assert.equal(client.getInstructions(), 'A sample.');
      assert.deepEqual(client.getServerCapabilities(), { tools: {} });
      assert.ok((await toolNames()).includes('echo'));
    }
    assert.deepEqual(notes(), ['initialized', '']);
    assert.match(await mcp.use('ask'), /takes no requests/);
    const params = { level: 'debug' };
    const setLevel = { id: 1, method: 'logging/setLevel', params };
    assert.equal(
      (await postMcp(gateway, setLevel, { path: '/mcp/sample' })).body.error.code,
      -32601,
    );
  });

  await t.test('clients with the same ids get their own progress and answers', async () => {
    const steps = clients.map(() => []);
    const calls = clients.map(({ use }, i) =>
      use('hold', { name: `of ${i}` }, { onprogress: (step) => steps[i].push(step) }),
    );
    await until('progress', () => steps.every((list) => list.length > 0));
    for (const i of [...clients.keys()].reverse()) {
      await mcp.use('release', { name: `of ${i}` });
      assert.equal(await calls[i], `of ${i}`);
      assert.deepEqual(steps[i], [{ progress: 1, total: 2, message: `of ${i}` }]);
    }
  });

  await t.test('a cancellation reaches it from each client', async () => {
    for (const [i, { call }] of clients.entries()) {
      const canceller = new AbortController();
      const ended = assert.rejects(call('hold', { name: i }, { signal: canceller.signal }));
      await untilNote(`holds ${i}`);
      canceller.abort();
      await Promise.all([ended, untilNote(`cancelled ${i}`)]);
    }
  });

  await t.test('values pass unchanged, and half a character is mended', async () => {
    const values = { pi: Math.PI, large: 2 ** 53 - 1, list: [null, 'é\n😀'] };
    for (const { call, use } of clients) {
      assert.deepEqual((await call('echo', values)).structuredContent, values);
      assert.equal(await use('repeat', { text: 'é', count: 200_000 }), 'é'.repeat(200_000));
    }
    assert.equal(await mcp.use('halve', { text: '😀' }), '\ufffd');
  });

  await t.test('a private turn closes it, also for an answer that is on its way', async (t) => {
    const underWay = mcp.refused('hold', { name: 'turn' }, { onprogress: () => {} });
    await untilNote('holds turn');
    await beginPrivateTurn(gateway, await Viewer.connect(t, gateway.socketUrl()));
    assert.match(await underWay, /^human_in_control: .*may have been done/);
    await untilNote('cancelled turn');
    for (const { refused } of clients) assert.match(await refused('pid'), /wait_for_human/);
    await assert.rejects(mcp.toolNames(), /human_in_control/);
    await assert.rejects(connect({ token: TOKEN, era: 'legacy' }), /human_in_control/);

    await gateway.api('POST', '/control/release');
    await mcp.use('release', { name: 'turn' });
    await mcp.use('pid');
    assert.doesNotMatch(JSON.stringify(mcp.received), /LATE/);
  });

  await t.test('a server of the modern era serves a legacy client', async () => {
    const legacy = await connect({ server: 'modern', era: 'legacy' });
    assert.equal(await legacy.use('version'), '2026-07-28');
  });

  await t.test('it gets no token and no descriptor, and ends with the gateway', async () => {
    const greeting = { id: 1, method: 'initialize' };
    const waiting = postMcp(gateway, greeting, { path: '/mcp/waiting' });
    const pid = await until('the server', () => {
      const text = readdirSync(folder).includes('pid') && readFileSync(join(folder, 'pid'), 'utf8');
      return (
        text && readFileSync(`/proc/${parseInt(text)}/comm`, 'utf8') === 'sleep\n' && parseInt(text)
      );
    });
    await until('only three descriptors', () => readdirSync(`/proc/${pid}/fd`).join() === '0,1,2');
    const environment = readFileSync(`/proc/${pid}/environ`, 'utf8');
    assert.ok(environment.includes(`DISPLAY=${gateway.display}`));
    assert.ok(!environment.includes(TOKEN));

    const child = await mcp.use('child');
    await gateway.child.stop();
    assert.match((await waiting).body.error.message, /^interrupted/);
    await Promise.all([pid, child].map(untilGone));
  });
}

async function outlivesFaults(t) {
  const { gateway, connect, untilNote } = await startWithServers(t);
  const mcp = await connect();
  await assert.rejects(connect({ server: 'absent', era: 'legacy' }), /status 127.*not found/s);

  const child = await mcp.use('child');
  const crash = await mcp.refused('crash');
  assert.match(crash, /^The server sample exited with status 3\. The next call starts it/);
  assert.doesNotMatch(crash + gateway.child.stderr, /A-SECRET/);
  await untilGone(child);
  assert.match(await mcp.refused('chatter'), /over 100,000 lines/);
  assert.match(await mcp.refused('repeat', { text: 'x', count: 17 * 2 ** 20 }), /over 16 MiB/);

  const pid = await mcp.use('pid');
  const canceller = new AbortController();
  const frozen = assert.rejects(mcp.call('freeze', {}, { signal: canceller.signal }));
  await untilNote('frozen');
  const stuck = mcp.refused('echo', { more: 'x'.repeat(500_000) });
  await gateway.screenshot();
  canceller.abort();
  await frozen;
  assert.match(await stuck, /has stopped answering/);
  assert.notEqual(await mcp.use('pid'), pid);
  await untilGone(pid);
}

// The second spends most of its time in the wait for a ping.
test('a server behind the gateway', { concurrency: 2 }, (t) =>
  Promise.all([
    t.test('is shared by all clients', sharesOneServer),
    t.test('is replaced after a crash, a flood or a hang', outlivesFaults),
  ]),
);
