// What clients of the API send, or leave unread, takes bounded memory.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { test } from 'node:test';
import { RELEASE_BINARY, startSandbox } from './lib/gateway.mjs';
import { untilSame } from './lib/painter.mjs';
import { defer, until } from './lib/process.mjs';

const MIB = 1 << 20;
const CAPPED = { binary: RELEASE_BINARY, wrapper: ['prlimit', `--data=${512 * MIB}`] };
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

function expectPeakUnder(t, gateway, mib) {
  const status = readFileSync(`/proc/${gateway.child.pid}/status`, 'utf8');
  const peak = Math.round(/VmHWM:\s+(\d+)/.exec(status)[1] / 1024);
  t.diagnostic(`a peak of ${peak} MiB`);
  assert.ok(peak < mib, `the peak was ${peak} MiB`);
}

/** A body of about this size, whose one field is a list of as many items as fit. */
function listOf(field, item, size) {
  const count = Math.floor((size - field.length - 6) / (item.length + 1));
  return `{"${field}":[${`${item},`.repeat(count - 1)}${item}]}`;
}

/** Sends a GET, and reads nothing. */
async function ask(t, gateway, path) {
  const socket = connect(gateway.port, '127.0.0.1').pause();
  defer(t, () => socket.on('error', () => {}).destroy());
  await once(socket, 'connect');
  socket.write(`GET /api/v1${path} HTTP/1.1\r\nAuthorization: Bearer ${gateway.token}\r\n\r\n`);
  return socket;
}

test('24 MiB of tiny values are refused without being built', async (t) => {
  const { gateway } = await startSandbox(t, CAPPED);
  for (const item of ['{}', '""', '{"":{"":{}}}']) {
    const body = listOf('text', item, 24 * MIB);
    await gateway.expectError([400, 'bad_request', /too many keys/], 'PUT', '/clipboard', body);
  }
  const mostThatIsParsed = `{"a":[${'{},'.repeat(174_000)}1],"text":"${'x'.repeat(23 * MIB)}"}`;
  await gateway.expectError([400, 'bad_request', /'a'/], 'PUT', '/clipboard', mostThatIsParsed);
  expectPeakUnder(t, gateway, 150);
});

test('many large bodies at once are each served or refused', async (t) => {
  const { gateway } = await startSandbox(t, CAPPED);
  const body = JSON.stringify({ text: 'x'.repeat(8 * MIB) });
  const answers = await Promise.all(times(40, () => gateway.call('PUT', '/clipboard', body)));
  const statuses = answers.map(({ status }) => status);
  assert.ok(statuses.includes(204) && statuses.every((status) => [204, 413].includes(status)));
  expectPeakUnder(t, gateway, 256);
});

test('the densest bodies that a route can use are still read to their end', async (t) => {
  const { gateway } = await startSandbox(t);
  for (const action of ['{"type":"click"}', '{"type":"move","x":1,"y":1}']) {
    const body = listOf('actions', action, MIB - 2).replace(/]}$/, ',0]}');
    const last = JSON.parse(body).actions.length - 1;
    await gateway.expectError([400, 'bad_request', RegExp(`\\[${last}]`)], 'POST', '/input', body);
  }
  const command = listOf('command', '""', MIB);
  await gateway.expectError([400, 'bad_request', /must be a program/], 'POST', '/launch', command);
  const text = 'é'.repeat(4 * MIB - 10);
  await gateway.api('PUT', '/clipboard', `{"text":"${'\\u00e9'.repeat(text.length)}"}`);
  assert.ok((await gateway.api('GET', '/clipboard')).text === text);
});

test('bodies that wait for a frozen X server are not all parsed, and each is answered', async (t) => {
  const { painter, gateway } = await startSandbox(t, CAPPED);
  await painter.ask('grab');
  const body = listOf('command', '{}', MIB / 2 - 1000);
  const calls = times(30, () => gateway.call('POST', '/launch', body));
  assert.equal((await Promise.race(calls)).status, 503);
  await gateway.api('POST', '/links', { role: 'view' });
  await painter.ask('ungrab');
  for (const { status } of await Promise.all(calls)) assert.ok([400, 503].includes(status));
  expectPeakUnder(t, gateway, 150);
});

test('unread screenshots make way for a client that reads', async (t) => {
  const { painter, gateway } = await startSandbox(t, CAPPED);
  await painter.open(0, [0, 0, 800, 600], 'noise');
  for (let count = 0; count < 130; count++) await ask(t, gateway, '/screenshot');
  await untilSame({ picture: () => gateway.screenshot() }, painter.screen);
  expectPeakUnder(t, gateway, 150);
});

test('so does unread text, and a slow reader gets all of its own', async (t) => {
  const { gateway } = await startSandbox(t, CAPPED);
  const text = 'x'.repeat(8 * MIB);
  await gateway.api('PUT', '/clipboard', { text });
  const slow = await ask(t, gateway, '/clipboard');
  const pieces = [];
  const read = () => pieces.push(slow.read() ?? Buffer.of());
  await until('the start of the answer', () => read() && pieces.at(-1).length > 0);
  const reading = setInterval(read, 100);
  defer(t, () => clearInterval(reading));

  for (let count = 0; count < 14; count++) await ask(t, gateway, '/clipboard');
  assert.ok((await gateway.api('GET', '/clipboard')).text === text);
  clearInterval(reading);
  const answer = String(Buffer.concat([...pieces, ...(await slow.toArray())]));
  assert.ok(answer.endsWith(`\r\n\r\n{"text":"${text}"}\n`), `only ${answer.length} bytes came`);
  expectPeakUnder(t, gateway, 150);
});

test('many clients that all read are all served', async (t) => {
  const { painter, gateway } = await startSandbox(t, CAPPED);
  await painter.open(0, [0, 0, 800, 600], 'noise');
  for (let count = 0; count < 300; count++)
    await gateway.api('POST', '/links', { role: 'view', label: 'x'.repeat(200) });
  const paths = ['/screenshot', '/links', '/events'];
  const answers = await Promise.all(times(90, (i) => gateway.call('GET', paths[i % 3])));
  assert.deepEqual(new Set(answers.map(({ status }) => status)), new Set([200]));
});
