// An X server that is grabbed or stopped, and a program that dies during the gateway's own grab.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, readdirSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { test } from 'node:test';
import { openPage } from './lib/channel.mjs';
import { MANAGERS, startDesk } from './lib/desks.mjs';
import { RELEASE_BINARY, startGateway, startInputSandbox } from './lib/gateway.mjs';
import { startPainter } from './lib/painter.mjs';
import { defer, run, until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { KEY, MESSAGE } from './lib/wire.mjs';
import { freeDisplay } from './lib/xserver.mjs';

const REFUSED = [503, 'display_lost', /takes no requests/];
const FREEZES = {
  grabbed: ({ painter }, isOn) => painter.ask(isOn ? 'grab' : 'ungrab'),
  stopped: ({ x }, isOn) => x.child.process.kill(isOn ? 'SIGSTOP' : 'SIGCONT'),
};

async function expectAlive(gateway) {
  let status;
  gateway.request('/healthz').then((answer) => (status = answer.status), Boolean);
  assert.equal(await until('/healthz to answer', () => status), 200);
}

/** Sends a request, and hangs up once the gateway has begun on it. */
async function abandon(gateway, method, path, body = '') {
  const socket = connect(gateway.port, '127.0.0.1').on('error', () => {});
  const head = `Host: 127.0.0.1\r\nAuthorization: Bearer ${gateway.token}\r\nContent-Length: ${body.length}`;
  await new Promise((resolve) =>
    socket.write(`${method} /api/v1${path} HTTP/1.1\r\n${head}\r\n\r\n${body}`, resolve),
  );
  await expectAlive(gateway);
  socket.destroy();
}

/** Waits until none of these processes has anything left to do. */
function untilIdle(t, ...pids) {
  const read = (name) => pids.map((pid) => readFileSync(`/proc/${pid}/${name}`, 'utf8'));
  return until('them to be idle', async () => {
    const before = read('schedstat').join();
    await run(t, 'true', []);
    return (
      read('status').every((status) => /^State:\s+[ST]/m.test(status)) &&
      read('schedstat').join() === before
    );
  });
}

const peakMib = (pid) => /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`))[1] / 1024;

for (const [how, freeze] of Object.entries(FREEZES)) {
  test(`while X is ${how}, abandoned calls hang nothing and cost X little`, async (t) => {
    const sandbox = await startInputSandbox(t, { x: { flags: ['-extension', 'MIT-SHM'] } });
    const { x, painter, gateway } = sandbox;
    const viewer = await Viewer.connect(t, gateway.socketUrl());
    await painter.untilShownBy(viewer);
    const before = peakMib(x.pid);

    await freeze(sandbox, true);
    for (let i = 0; i < 300; i++) {
      await abandon(gateway, 'GET', '/screenshot');
      await abandon(gateway, 'PUT', '/clipboard', `{"text": "text ${i}"}`);
    }
    await freeze(sandbox, false);

    await painter.open(1, [50, 50, 300, 200]);
    await painter.untilShownBy(viewer);
    assert.ok((await gateway.screenshot()).rgb.equals((await painter.screen()).rgb));
    assert.equal(await x.tool('xclip', '-o', '-selection', 'clipboard'), 'text 299');
    assert.ok(peakMib(x.pid) - before < 50, `X grew to ${peakMib(x.pid)} MiB`);
  });

  test(`while X is ${how}, turns pile up until work is refused, and all is made good afterwards`, async (t) => {
    const sandbox = await startInputSandbox(t, { flags: ['--lock-xtest', '--allow-resize'] });
    const { x, painter, gateway } = sandbox;
    const page = await openPage(t, gateway, { key: gateway.keys.control });
    await painter.untilShownBy(page.viewer);
    page.say('take_over');
    await gateway.untilControl({ private: true });
    page.viewer.send(
      MESSAGE.key(KEY.shift, true),
      MESSAGE.key(KEY.control, true),
      MESSAGE.cutText('a secret'),
    );
    await until('the paste', async () => (await painter.ask('owner')) !== '0');
    await until('the keys to be down', () => painter.heldDown() === 2);

    await freeze(sandbox, true);
    page.viewer.send(MESSAGE.resize(400, 300));
    await page.viewer.sync();
    for (let turns = 0; ; turns++) {
      assert.ok(turns < 1000, 'requests pile up without end');
      await abandon(gateway, 'POST', '/control/release');
      if (/takes no requests/.test(gateway.child.stderr)) break;
      page.viewer.send(MESSAGE.key(KEY.shift, true));
      await page.viewer.sync();
    }
    await gateway.api('POST', '/control/release');
    page.say('take_over');
    page.viewer.type('refused');
    await page.viewer.sync();
    assert.equal((await gateway.api('GET', '/control')).holder, 'agent');
    await gateway.expectError(REFUSED, 'GET', '/screenshot');
    await gateway.expectError(REFUSED, 'GET', '/clipboard');
    await gateway.expectError(REFUSED, 'PUT', '/clipboard', { text: 'refused' });
    await gateway.expectError(REFUSED, 'POST', '/input', {
      actions: [{ type: 'type', text: 'no' }],
    });
    await freeze(sandbox, false);

    await until('the API', async () => (await gateway.call('GET', '/screen')).status === 200);
    await gateway.act({ type: 'type', text: 'a' });
    await x.tool('xdotool', 'type', 'b');
    await painter.expectTyped('ab');
    await until('every key to be up', () => painter.heldDown() === 0);
    assert.equal((await gateway.api('GET', '/clipboard')).text, '');
    await painter.untilShownBy(page.viewer);
    assert.equal(page.viewer.width, 800);
  });
}

test('a program that grabs X and asks for the clipboard again and again takes no memory', async (t) => {
  const { x, painter, gateway } = await startInputSandbox(t, { binary: RELEASE_BINARY });
  const text = 'x'.repeat(60_000);
  await gateway.api('PUT', '/clipboard', { text });
  await painter.ask('grab');
  await painter.ask('convert', 0, 5000);
  await expectAlive(gateway);
  await gateway.untilAsleep();
  await painter.ask('ungrab');
  assert.equal(await x.tool('xclip', '-o', '-selection', 'clipboard'), text);
  assert.ok(peakMib(gateway.child.pid) < 100, `it took ${peakMib(gateway.child.pid)} MiB`);
});

test('the gateway stops in order while X takes nothing', async (t) => {
  const { painter, gateway } = await startInputSandbox(t);
  await gateway.api('PUT', '/clipboard', { text: 'x'.repeat(60_000) });
  await painter.ask('grab');
  await painter.ask('convert', 0, 100);
  await expectAlive(gateway);
  assert.equal(await gateway.child.stop(), 0);
});

test('an X server that dies while it takes nothing is reported lost', async (t) => {
  const { x, painter, gateway } = await startInputSandbox(t);
  await gateway.api('PUT', '/clipboard', { text: 'x'.repeat(60_000) });
  await painter.ask('grab');
  await painter.ask('convert', 0, 100);
  await expectAlive(gateway);
  await x.crash();
  await gateway.untilEvent({ type: 'display_lost' });
});

test('an X server that is stopped half-way through a reply hangs nothing', async (t) => {
  const { x, painter, gateway } = await startInputSandbox(t, {
    x: { flags: ['-extension', 'MIT-SHM'] },
  });
  await painter.ask('grab');
  const screenshot = gateway.screenshot();
  await gateway.untilAsleep();
  gateway.child.process.kill('SIGSTOP');
  await painter.ask('ungrab');
  await untilIdle(t, x.pid);
  x.child.process.kill('SIGSTOP');
  gateway.child.process.kill('SIGCONT');
  await expectAlive(gateway);
  await gateway.untilAsleep();
  x.child.process.kill('SIGCONT');
  assert.ok((await screenshot).rgb.equals((await painter.screen()).rgb));
});

test('ids for resources never run out', async (t) => {
  // With room for this many clients each has 2^18 ids, and each copy costs the gateway one.
  const { x, painter, gateway } = await startInputSandbox(t, {
    x: { flags: ['-maxclients', 2048] },
    binary: RELEASE_BINARY,
  });
  const viewer = await Viewer.connect(t, gateway.socketUrl());
  await painter.untilShownBy(viewer);
  for (let i = 0; i < 27; i++) {
    await painter.ask('own', 0, 10_000);
    await untilIdle(t, x.pid, gateway.child.pid);
  }
  x.start('xclip', '-selection', 'clipboard', '-quiet').process.stdin.end('the last');
  await until('the copy', () => viewer.notices.some(({ data }) => String(data) === 'the last'));
  assert.ok((await gateway.screenshot()).rgb.equals((await painter.screen()).rgb));
});

/** Another name for a display. `holdPress` runs a task just before X is sent the next faked press. */
async function startTap(t, target) {
  const path = (display) => `/tmp/.X11-unix/X${display.slice(1)}`;
  const display = freeDisplay();
  let hold;
  const server = createServer((client) => {
    const x = connect(path(target));
    for (const socket of [client, x])
      socket.on('error', () => {}).on('close', () => [client, x].map((each) => each.destroy()));
    x.pipe(client);
    client.on('data', async (bytes) => {
      if (hold && bytes.includes(hold.mark)) {
        const { task } = hold;
        hold = undefined;
        client.pause();
        await task().finally(() => client.resume());
      }
      x.write(bytes);
    });
  });
  await once(server.listen(path(display)), 'listening');
  defer(t, () => server.close());
  // XTest's FakeInput is its request 2, has 9 words, and begins with the event's type.
  return { display, holdPress: (type, task) => (hold = { mark: Buffer.of(2, 9, 0, type), task }) };
}

for (const manager of MANAGERS) {
  test(`a press goes nowhere if its program dies after the check, under ${manager}`, async (t) => {
    const { x, other, gateway: first } = await startDesk(t, manager);
    await first.child.stop();
    const tap = await startTap(t, x.display);
    const gateway = await startGateway(t, tap.display, ['--no-stream']);
    const countClients = () => readdirSync(`/proc/${x.pid}/fd`).length;

    for (const [kind, type, press] of [
      ['key', 2, MESSAGE.key(0x62, true)],
      ['button', 4, MESSAGE.pointer(50, 50, 1)],
    ]) {
      await t.test(`a ${kind}`, async (t) => {
        const { expectPresses } = other.followPresses();
        const app = startPainter(t, x.display);
        const window = await app.openApp(0, [200, 150, 400, 300]);
        await gateway.api('GET', `/windows?wait=30&title=${encodeURIComponent('Ü 0')}`);
        const { links } = await gateway.api('POST', '/stream', { window });
        const viewer = await Viewer.connect(t, gateway.socketUrl(links.control.key));
        await until('a picture', () => viewer.updates.length > 0);
        viewer.click(50, 50);
        viewer.type('a');
        await until('the key', () => app.typed() === 'a' && app.heldDown() === 0);
        await gateway.api('POST', '/control/release');
        await gateway.act({ type: 'move', x: 800, y: 700 });

        tap.holdPress(type, async () => {
          const before = countClients();
          await app.child.stop('SIGKILL');
          await until('X to drop the program', () => countClients() < before);
        });
        viewer.send(press);
        assert.equal((await viewer.socket.untilClosed()).code, 4004);

        await gateway.api('POST', '/input', {
          window: (await gateway.api('GET', `/windows?title=15`)).windows[0].id,
          actions: [{ type: 'type', text: 'z' }],
        });
        await expectPresses(0x7a);
      });
    }
  });
}
