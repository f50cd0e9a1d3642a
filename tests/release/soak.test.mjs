// Many connections, every fault, and each stated limit, against one gateway under a memory cap.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { connect } from 'node:net';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { openChannel } from '../e2e/lib/channel.mjs';
import { RELEASE_BINARY, startGateway } from '../e2e/lib/gateway.mjs';
import { seededRandom, startPainter } from '../e2e/lib/painter.mjs';
import { defer, output, until } from '../e2e/lib/process.mjs';
import { Viewer, openSocket } from '../e2e/lib/rfb.mjs';
import { CUT, ENCODING, MESSAGE } from '../e2e/lib/wire.mjs';
import { startXvfb } from '../e2e/lib/xserver.mjs';

const MIB = 1 << 20;
const CAP = 512 * MIB; // as in the Kubernetes pod
const random = seededRandom(Number(process.env.SEED ?? 1));
const pick = (list) => list[random(0, list.length - 1)];
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** A masked frame whose mask is zero. */
const frame = (opcode, bytes) =>
  Buffer.concat([
    Buffer.of(0x80 | opcode, 0xfe, bytes.length >> 8, bytes.length & 255, 0, 0, 0, 0),
    bytes,
  ]);
const upgrade = (path) =>
  Buffer.from(
    `GET ${path} HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n`,
  );

function session(encoding) {
  const messages = [
    Buffer.from('RFB 003.008\n\x01\x01'),
    MESSAGE.encodings([ENCODING[encoding] ?? encoding, ENCODING.fence, ENCODING.extendedClipboard]),
    MESSAGE.request(false, [0, 0, 800, 600]),
    MESSAGE.key(0x61, true),
    MESSAGE.pointer(5, 5, 1),
    MESSAGE.extendedCut(CUT.provide, 'text'),
  ];
  return frame(2, Buffer.concat(messages));
}

test('soak', async (t) => {
  let x = await startXvfb(t);
  let painter = startPainter(t, x.display);
  const gateway = await startGateway(t, x.display, [], {
    binary: RELEASE_BINARY,
    wrapper: ['prlimit', `--data=${CAP}`],
  });
  const { pid } = gateway.child;
  const descriptors = () => readdirSync(`/proc/${pid}/fd`).length;
  const status = (name) =>
    Number(new RegExp(`${name}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) /
    1024;
  const api = (line, more = '') =>
    `${line.replace(' ', ' /api/v1')} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${gateway.token}\r\n${more}\r\n`;
  const keys = async () => (await gateway.api('GET', '/stream')).links;

  function dial(t, bytes) {
    const socket = connect(gateway.port, '127.0.0.1').on('error', () => {});
    if (t) defer(t, () => socket.destroy());
    return new Promise((resolve) =>
      socket.on('close', () => resolve(socket)).write(bytes, () => resolve(socket)),
    );
  }

  /** A healthy viewer gets the exact picture, and then nothing is left. */
  async function settle(t, name) {
    await gateway.api('POST', '/control/release');
    const viewer = await Viewer.connect(t, gateway.socketUrl((await keys()).view.key));
    await painter.open(0, [0, 0, 800, 600], 'article', random(0, 999));
    await painter.untilShownBy(viewer);
    await viewer.close();
    await painter.ask('close', 0);
    await until(
      () => `descriptors to fall from ${descriptors()} to ${baseline}`,
      () => descriptors() <= baseline,
    );
    t.diagnostic(
      `${name}: ${descriptors()} descriptors, ${status('VmRSS').toFixed(1)} MiB, peak ${status('VmHWM').toFixed(0)} MiB`,
    );
    return status('VmRSS');
  }
  const baseline = descriptors();
  const first = await settle(t, 'at the start');
  async function phase(name, body) {
    await t.test(name, body);
    return settle(t, name);
  }

  async function dropMany(t) {
    const { control, view } = await keys();
    const watcher = await Viewer.connect(t, gateway.socketUrl(view.key));
    await painter.open(1, [0, 0, 800, 600]);
    const scripts = [
      ...['tight', 'raw', 16].map((encoding) => [
        upgrade(`/websockify?key=${control.key}`),
        session(encoding),
      ]),
      [
        upgrade('/channel'),
        frame(1, Buffer.from(JSON.stringify({ key: control.key }))),
        frame(1, Buffer.from('{"type":"stats"}')),
      ],
      [upgrade('/websockify?key=wrong')],
      [Buffer.from(api('GET /screenshot?settle_ms=50'))],
      [
        Buffer.from(api('POST /input', 'Content-Length: 40\r\n')),
        Buffer.from('{"actions":[{"type":"type","text":"a"}]}'),
      ],
    ];
    await Promise.all(
      times(20, async () => {
        for (let i = 0; i < 250; i++) {
          const [head, ...rest] = pick(scripts);
          const body = Buffer.concat(rest);
          const cut = random(0, 2)
            ? head.length + random(0, 2 * body.length)
            : random(1, head.length);
          const socket = await dial(null, head.subarray(0, cut));
          await pause(random(0, 10));
          if (cut > head.length) socket.write(body.subarray(0, cut - head.length));
          await pause(random(0, 10));
          if (random(0, 1)) socket.resetAndDestroy();
          else socket.destroy();
          if (i % 25 === 0)
            await painter.ask('draw', 1, 0, 0, 400, 300, 'article', 1, 0, random(0, 999));
        }
      }),
    );
    await painter.untilShownBy(watcher);
    await painter.ask('close', 1);
  }
  const half = await phase('5,000 connections, dropped at random points', dropMany);
  const whole = await phase('5,000 more', dropMany);
  assert.ok(whole < half + 4, 'memory grows with the connections');

  await phase('1,100 open at once', async (t) => {
    const url = gateway.socketUrl((await keys()).view.key);
    const outcomes = [];
    for (let i = 0; i < 1100; i++)
      outcomes.push(
        await Viewer.connect(t, url, { manual: true }).then(
          () => 101,
          ({ status }) => status,
        ),
      );
    assert.deepEqual(
      [101, 503].map((code) => outcomes.filter((each) => each === code).length),
      [1024, 76],
    );
  });

  await phase('2,000 abandoned long polls', async () => {
    const { last_seq } = await gateway.api('GET', '/events');
    const polls = [
      `/events?after=${last_seq}&wait=3600`,
      '/control?wait=3600',
      '/windows?title=never&wait=3600',
    ];
    for (let round = 0; round < 5; round++) {
      const sockets = await Promise.all(times(400, () => dial(null, api(`GET ${pick(polls)}`))));
      await gateway.request('/healthz');
      for (const socket of sockets) socket.destroy();
    }
  });

  await phase(
    '200 streams, half of them of a window that is destroyed in mid-capture',
    async (t) => {
      for (let i = 0; i < 200; i++) {
        await gateway.api('DELETE', '/stream');
        const window = i % 2 ? await painter.openApp(1, [20, 20, 500, 400]) : null;
        const { links } = await gateway.api('POST', '/stream', { window });
        const viewer = await Viewer.connect(t, gateway.socketUrl(links.view.key));
        if (!window) continue;
        const shot = gateway.call('GET', `/screenshot?window=${window}`);
        await pause(random(0, 15));
        await painter.ask('close', 1);
        assert.equal((await viewer.socket.untilClosed()).code, 4004);
        await shot;
      }
      await gateway.api('POST', '/stream', {});
    },
  );

  await phase('X killed and restarted 10 times', async (inner) => {
    for (let i = 0; i < 10; i++) {
      const viewer = await Viewer.connect(inner, gateway.socketUrl((await keys()).view.key));
      await x.crash();
      assert.equal((await viewer.socket.untilClosed()).code, 4005);
      x = await startXvfb(t, { display: x.display });
      await until('the display', async () => (await gateway.request('/healthz')).status === 200);
    }
    painter = startPainter(t, x.display);
  });

  await phase('descriptors exhausted', async (t) => {
    const viewer = await Viewer.connect(t, gateway.socketUrl((await keys()).view.key));
    const limit = (count) =>
      output({ after() {} }, 'prlimit', ['--pid', pid, `--nofile=${count}:`]);
    await limit(baseline + 40);
    defer(t, () => limit(4096));
    await Promise.all(times(200, () => dial(t, api('GET /control?wait=3600'))));
    await gateway.child.untilLog(/cannot accept connections/);
    await painter.open(1, [0, 0, 400, 300]);
    await painter.untilShownBy(viewer);
  });

  await phase('1,000 viewers that ask for raw pixels and read none', async (t) => {
    const { view } = await keys();
    const watcher = await Viewer.connect(t, gateway.socketUrl(view.key));
    for (let i = 0; i < 1000; i++) {
      const socket = await dial(t, upgrade(`/websockify?key=${view.key}`));
      await new Promise((resolve) => socket.once('data', resolve));
      socket.pause().write(session('raw'));
    }
    await gateway.untilEvent({ reason: 'viewer too slow' });
    await painter.ask('draw', 1, 0, 0, 400, 300, 'text', 3, 0, 0);
    await painter.untilShownBy(watcher);
  });

  await phase(
    '60 clipboard messages of 16 MiB and 60 bodies of 24 MiB, none finished',
    async (t) => {
      const url = gateway.socketUrl((await keys()).control.key);
      const [message, body] = [
        MESSAGE.cutText('x'.repeat(16 * MIB)).subarray(0, -1),
        Buffer.alloc(24 * MIB - 1, ' '),
      ];
      for (let i = 0; i < 60; i++) {
        const { socket } = await Viewer.connect(t, url, { manual: true });
        await new Promise((resolve) => socket.send(message, resolve));
        await dial(
          t,
          Buffer.concat([
            Buffer.from(api('PUT /clipboard', `Content-Length: ${24 * MIB}\r\n`)),
            body,
          ]),
        );
      }
      await gateway.untilEvent({ reason: 'too much clipboard text is arriving at once' });
    },
  );

  await phase('8 MiB copied to 200 controllers that read nothing', async (t) => {
    const url = gateway.socketUrl((await keys()).control.key);
    for (let i = 0; i < 200; i++) (await Viewer.connect(t, url, { manual: true })).socket.pause();
    await gateway.api('PUT', '/clipboard', { text: 'x'.repeat(8 * MIB) });
    await gateway.api('PUT', '/clipboard', { text: '' });
  });

  await phase(
    '4,096 links, 2,100 pages, 600 heads of 60 kB and 300 screenshots at once',
    async (t) => {
      const { view } = await keys();
      for (let i = 2; i < 4096; i++)
        await gateway.api('POST', '/links', { role: 'view', label: 'x'.repeat(200) });
      await gateway.expectError([429, 'too_many_links'], 'POST', '/links', { role: 'view' });
      for (let i = 0; i < 2100; i++)
        (await openChannel(t, gateway, { key: view.key })).socket.terminate();
      await Promise.all(
        times(600, () => dial(t, `GET / HTTP/1.1\r\nCookie: ${'x'.repeat(60_000)}`)),
      );
      const answers = await Promise.all(times(300, () => gateway.call('GET', '/screenshot')));
      assert.ok(answers.every((answer) => [200, 429].includes(answer.status)));
      await assert.rejects(openSocket(t, gateway.socketUrl('wrong')));
      await gateway.api('DELETE', '/stream');
      await gateway.api('POST', '/stream', {});
    },
  );

  await phase(
    '500 screenshots that nobody reads, and 20 bodies of tiny JSON objects',
    async (t) => {
      await painter.open(1, [0, 0, 800, 600], 'noise');
      for (let i = 0; i < 500; i++) (await dial(t, api('GET /screenshot'))).pause();
      const body = `[${'{},'.repeat(8 * MIB - 2)}{}]`;
      for (let i = 0; i < 20; i++)
        assert.equal((await gateway.call('PUT', '/clipboard', body)).status, 400);
      await gateway.screenshot();
      await painter.ask('close', 1);
    },
  );

  await gateway.untilAsleep();
  const usedMs = () => Number(readFileSync(`/proc/${pid}/schedstat`, 'utf8').split(' ')[0]) / 1e6;
  const before = usedMs();
  await pause(10_000);
  t.diagnostic(
    `afterwards: ${(usedMs() - before).toFixed(1)} ms of CPU in 10 s, ${status('VmRSS').toFixed(1)} MiB`,
  );
  assert.ok(usedMs() - before < 50 && status('VmRSS') < first + 32, 'it has not come to rest');
});
