// Slow work is done off the event loop, and nothing that hangs takes the loop with it.
import assert from 'node:assert/strict';
import { X509Certificate, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { connect as connectSecurely } from 'node:tls';
import { inflateSync } from 'node:zlib';
import { Gateway, RELEASE_BINARY, startInputSandbox, startSandbox } from './lib/gateway.mjs';
import { defer, freePort, output, temporaryFolder, until, untilListening } from './lib/process.mjs';
import { makeCertificate } from './lib/proxies.mjs';
import { Viewer } from './lib/rfb.mjs';
import { CUT, MESSAGE } from './lib/wire.mjs';
import { startXvfb } from './lib/xserver.mjs';

const MIB = 1 << 20;
const { O_NONBLOCK, O_RDWR, O_WRONLY } = fs.constants;

const expectAlive = async (gateway) =>
  assert.equal((await gateway.request('/healthz')).status, 200);

/** The result of a call on a descriptor that does not block, or undefined if it would have to. */
function unlessBlocked(call) {
  try {
    return call();
  } catch (error) {
    assert.match(error.code, /EAGAIN|ENXIO/);
  }
}

/** A gateway whose stdout and stderr are a pipe that another writer has filled. */
async function startWithFullPipe(t) {
  const path = join(temporaryFolder(t), 'log');
  await output(t, 'mkfifo', [path]);
  const fd = fs.openSync(path, O_RDWR | O_NONBLOCK);
  defer(t, () => fs.closeSync(fd));
  while (unlessBlocked(() => fs.writeSync(fd, '\n'.repeat(4096))));

  const [{ display }, port] = [await startXvfb(t), await freePort()];
  const token = 'the-gateways-token-0123456789';
  const gateway = new Gateway(t, ['serve', '--display', display, '--listen', `127.0.0.1:${port}`], {
    wrapper: ['sh', '-c', 'exec "$@" >"$0" 2>&1', path],
    environment: { PORTHOLE_TOKEN: token },
  });
  Object.assign(gateway, { token, url: `http://127.0.0.1:${port}` });
  await untilListening(port);
  await until('an answer', () => Promise.race([gateway.request('/healthz'), pause(1000)]));

  let log = '';
  const bytes = Buffer.alloc(MIB);
  const readLog = () => {
    for (let count; (count = unlessBlocked(() => fs.readSync(fd, bytes)));)
      log += bytes.toString('utf8', 0, count);
    return log;
  };
  return { gateway, readLog };
}

test('a full log pipe loses its oldest lines, and not the links or the last', async (t) => {
  const { gateway, readLog } = await startWithFullPipe(t);
  for (let count = 0; count < 300; count++)
    await gateway.api('POST', '/links', { role: 'view', label: '\x01'.repeat(200) });
  gateway.child.process.kill();
  await until('the last line', () => /stream_ended/.test(readLog()));
  await gateway.child.exited;
  const log = readLog();
  assert.match(log, /^Control: +http.*\nView: +http/m);
  const lost = Number(/warning: (\d+) log lines were lost/.exec(log)[1]);
  const kept = log.match(/link_created .*label="(\\u0001){200}" role="view"\n/g).length;
  assert.ok(kept > 100 && kept < 300 && kept + lost >= 300, `${kept} kept, and ${lost} lost`);
});

test('a log pipe that is never read does not keep the gateway from ending', async (t) => {
  const { gateway } = await startWithFullPipe(t);
  assert.equal(await gateway.child.stop(), 0);
});

test('a certificate that takes for ever to read holds up neither serving nor stopping', async (t) => {
  const [first, second] = [await makeCertificate(t), await makeCertificate(t)];
  const { gateway } = await startSandbox(t, {
    flags: ['--tls-cert', first.cert, '--tls-key', first.key],
  });
  gateway.ca = [first.pem, second.pem];
  fs.copyFileSync(second.key, first.key);
  fs.rmSync(first.cert);
  await output(t, 'mkfifo', [first.cert]);
  const reload = () => {
    gateway.child.process.kill('SIGHUP');
    return until('it to open the file', () =>
      unlessBlocked(() => fs.openSync(first.cert, O_WRONLY | O_NONBLOCK)),
    );
  };

  const fd = await reload();
  await expectAlive(gateway);
  fs.writeSync(fd, second.pem);
  fs.closeSync(fd);
  await gateway.child.untilLog(/reloaded/);
  const socket = connectSecurely({ port: gateway.port, rejectUnauthorized: false });
  await once(socket, 'secureConnect');
  const { fingerprint256 } = socket.getPeerCertificate();
  socket.destroy();
  assert.equal(fingerprint256, new X509Certificate(second.pem).fingerprint256);

  const neverWritten = await reload();
  defer(t, () => fs.closeSync(neverWritten));
  assert.equal(await gateway.child.stop(), 0);
});

test("programs and their cats are not the loop's children, and quick exits are seen", async (t) => {
  const { gateway } = await startSandbox(t);
  const { pid } = await gateway.api('POST', '/launch', { command: ['sleep', '600'] });
  defer(t, () => process.kill(pid));
  const tasks = `/proc/${gateway.child.pid}/task`;
  const childrenOf = (task) => fs.readFileSync(`${tasks}/${task}/children`, 'utf8').match(/\d+/g);
  await until('the cat', () => fs.readdirSync(tasks).some((task) => childrenOf(task)?.length > 1));
  assert.equal(childrenOf(gateway.child.pid), null);

  const launch = { command: ['false'], wait_s: 20 };
  await Promise.all(
    Array.from({ length: 40 }, () =>
      gateway.expectError([422, 'program_exited', /status 1/], 'POST', '/launch', launch),
    ),
  );
});

test('large JSON and clipboard text are worked on by another thread', async (t) => {
  const { x, gateway } = await startSandbox(t, { binary: RELEASE_BINARY });
  const tasks = `/proc/${gateway.child.pid}/task`;
  const workOf = (task) => parseInt(fs.readFileSync(`${tasks}/${task}/schedstat`, 'utf8'));
  const measure = () => [
    workOf(gateway.child.pid),
    fs.readdirSync(tasks).reduce((sum, task) => sum + workOf(task), 0),
  ];
  /** The loop still moves the bytes. Were the work its own, its share would be all but 1. */
  async function expectHelp(name, work) {
    const before = measure();
    await work();
    const [loop, all] = measure().map((used, i) => used - before[i]);
    t.diagnostic(`${name}: the loop did ${Math.round(loop / 1e6)} of ${Math.round(all / 1e6)} ms`);
    assert.ok(loop / all < 0.85, `the loop did ${loop / all} of ${name}`);
  }
  const text = 'é\n\t'.repeat(1.5 * MIB);
  const viewer = await Viewer.connect(t, gateway.socketUrl(), {
    manual: true,
  });
  viewer.setEncodings(['extendedClipboard']);
  const untilNotice = (flag) =>
    until('the message', () => viewer.notices.find(({ flags }) => flags === (flag | CUT.text)));

  await expectHelp('parsing', () => gateway.api('PUT', '/clipboard', { text }));
  await expectHelp('writing', () => gateway.api('GET', '/clipboard'));
  await untilNotice(CUT.notify);
  await expectHelp('compressing', () => {
    viewer.send(MESSAGE.extendedCut(CUT.request));
    return untilNotice(CUT.provide);
  });
  const sent = inflateSync((await untilNotice(CUT.provide)).data).subarray(4, -1);
  assert.ok(String(sent) === text.replaceAll('\n', '\r\n'));
  await expectHelp('inflating', () => {
    viewer.send(MESSAGE.extendedCut(CUT.provide, `!${text}`));
    return viewer.sync();
  });
  assert.ok((await x.tool('xclip', '-o', '-selection', 'clipboard')) === `!${text}`);
});

test('large text keeps its place among keys and other text, even if its sender hangs up', async (t) => {
  const { x, painter, gateway } = await startInputSandbox(t);
  const pasted = () => x.tool('xclip', '-o', '-selection', 'clipboard');
  const tap = (letter) => [true, false].map((down) => MESSAGE.key(letter.charCodeAt(0), down));
  const large = (start) => MESSAGE.extendedCut(CUT.provide, start.padEnd(8 * MIB));
  const viewer = await Viewer.connect(t, gateway.socketUrl(), { manual: true });

  const latin1 = MESSAGE.cutText(randomBytes(MIB).toString('hex'));
  viewer.send(...tap('a'), large('1'), ...tap('b'), latin1, MESSAGE.cutText('small'), ...tap('c'));
  await until('the keys', () => painter.typed() === 'abc');
  assert.equal(await pasted(), 'small');

  viewer.send(large('2'), large('3'), ...tap('d'));
  viewer.socket.close();
  await until('the last key', () => painter.typed() === 'abcd');
  await gateway.untilEvent({ type: 'viewer_left', reason: 'it hung up' });
});

test('a request that is half sent outlasts the timeouts of libwebsockets', async (t) => {
  const { gateway } = await startSandbox(t);
  const head = `POST /api/v1/links HTTP/1.1\r\nAuthorization: Bearer ${gateway.token}\r\n`;
  const request = `${head}Content-Length: 15\r\n\r\n{"role":"view"}`;
  const halves = [20, request.length - 5].map((cut) => {
    const socket = connect(gateway.port, '127.0.0.1');
    socket.write(request.slice(0, cut));
    return { socket, rest: request.slice(cut), answer: socket.toArray() };
  });
  await Promise.all(halves.map(({ socket }) => once(socket, 'connect')));
  await gateway.untilAsleep();
  gateway.child.process.kill('SIGSTOP');
  await pause(11_000); // the longest of them is 10 s
  gateway.child.process.kill('SIGCONT');
  await gateway.untilAsleep();
  for (const { socket, rest, answer } of halves) {
    socket.write(rest);
    assert.match(String(Buffer.concat(await answer)), /^HTTP\/1.1 201 /);
  }
});
