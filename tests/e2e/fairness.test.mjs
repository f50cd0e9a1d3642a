// One client cannot use up what the gateway allows those who have yet to prove themselves.
import assert from 'node:assert/strict';
import { createCipheriv } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { test } from 'node:test';
import { startSandbox } from './lib/gateway.mjs';
import { defer, until } from './lib/process.mjs';
import { openSocket } from './lib/rfb.mjs';
import { ByteQueue } from './lib/wire.mjs';

const FLAGS = ['--vnc-listen', '127.0.0.1:0', '--vnc-auth'];

async function dial(t, port, localAddress) {
  const socket = connect({ port, host: '127.0.0.1', localAddress }).on('error', () => {});
  socket.input = new ByteQueue();
  socket.send = socket.write;
  socket.on('data', (data) => socket.input.push(data)).on('close', () => socket.input.end());
  defer(t, () => socket.destroy());
  await once(socket, 'connect');
  return socket;
}

/** Gives "ok", or the reason for the refusal. VNC's DES has the bits of its key reversed. */
async function logIn(socket, password) {
  const reverse = (byte) => parseInt([...byte.toString(2).padStart(8, 0)].reverse().join(''), 2);
  const key = Buffer.from(password.slice(0, 8)).map(reverse);
  socket.send(Buffer.from('RFB 003.008\n\x02'));
  const challenge = (await socket.input.read(30)).subarray(14);
  socket.send(createCipheriv('des-ede3', Buffer.concat([key, key, key]), null).update(challenge));
  if ((await socket.input.u32()) === 0) return 'ok';
  return String(await socket.input.read(await socket.input.u32()));
}

function guessUntilRefused(open) {
  const guess = async () => logIn(await open(), 'guessing');
  return until('the throttle', async () =>
    /too many/.test(await Promise.all(Array.from({ length: 8 }, guess))),
  );
}

async function start(t) {
  const { gateway } = await startSandbox(t, { flags: FLAGS });
  return {
    gateway,
    password: gateway.keys.view,
    native: (address) => dial(t, gateway.nativePort, address),
    proxied: (forwardedFor, localAddress) =>
      openSocket(t, gateway.socketUrl(null), {
        localAddress,
        headers: { 'X-Forwarded-For': forwardedFor },
      }),
  };
}

test('a guesser of passwords shuts out only itself', async (t) => {
  const { native, password } = await start(t);
  await guessUntilRefused(() => native('127.0.0.2'));
  assert.equal(await logIn(await native('127.0.0.1'), password), 'ok');
});

test('so does one behind a proxy, whatever it puts in the header and its /64', async (t) => {
  const { proxied, password } = await start(t);
  let count = 0;
  const forged = () => `${`192.0.2.${++count % 250}, `.repeat(30)}2001:db8:0:1::${count}`;
  await guessUntilRefused(() => proxied(forged()));
  assert.equal(await logIn(await proxied('2001:db8:0:2::1'), password), 'ok');
});

test('a peer that makes up clients is still held back, and so are many peers', async (t) => {
  const { native, proxied, password } = await start(t);
  let count = 0;
  await guessUntilRefused(() => proxied(`2001:db8:${++count}::1`, '127.0.0.2'));
  assert.equal(await logIn(await native('127.0.0.1'), password), 'ok');
  await guessUntilRefused(() => native(`127.0.${1 + (++count >> 7)}.${1 + (count & 127)}`));
});

test('idle connections push out only those of their own client', async (t) => {
  const { gateway, native, proxied, password } = await start(t);
  const waiting = [await native('127.0.0.1'), await proxied('192.0.2.1', '127.0.0.2')];
  const idle = [];
  while (idle.length < 70) idle.push(await proxied('192.0.2.2', '127.0.0.2'));
  await idle[0].untilClosed();
  for (const socket of waiting) assert.equal(await logIn(socket, password), 'ok');

  const silent = await dial(t, gateway.port, '127.0.0.1');
  const crowd = [];
  while (crowd.length < 520) crowd.push(await dial(t, gateway.port, '127.0.0.2'));
  await until('the oldest of the crowd to go', () => crowd[0].closed);
  silent.write('GET /healthz HTTP/1.1\r\n\r\n');
  assert.equal(String(await silent.input.read(12)), 'HTTP/1.1 200');
});
