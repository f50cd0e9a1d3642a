// Every VNC client that Debian packages, against x11vnc and against the gateway on one display.
// CLIENTS=PATTERN tries only those whose names match.
import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { test } from 'node:test';
import { findColour, startManager } from '../e2e/lib/desks.mjs';
import { startSandbox } from '../e2e/lib/gateway.mjs';
import { startPainter } from '../e2e/lib/painter.mjs';
import { Child, freePort, output, run, temporaryFolder, until } from '../e2e/lib/process.mjs';
import { drawCard, findCard, openCard, untilCardShown } from '../e2e/lib/test-card.mjs';
import { startXvfb } from '../e2e/lib/xserver.mjs';
import { CLIENTS } from './vnc-clients.mjs';

/** The port of display 0, for the clients that take only a display's number. */
const FIRST_PORT = 5900;

async function startX11vnc(t, x, auth) {
  const port = await freePort();
  const where = ['-display', x.display, '-rfbport', port, '-localhost', '-no6', '-noipv6'];
  const child = new Child(t, 'x11vnc', [...where, ...auth, '-forever', '-nolookup']);
  await child.untilOutput(/PORT=/);
  return port;
}

/** The screen on which a client runs, as a person's own computer. */
async function startLocalDesk(t, depth) {
  const local = await startXvfb(t, { size: '1024x768', depth });
  const folder = temporaryFolder(t);
  const environment = {
    DISPLAY: local.display,
    HOME: folder,
    XDG_CONFIG_HOME: folder,
    XDG_RUNTIME_DIR: folder,
    XDG_DATA_HOME: folder,
    NO_AT_BRIDGE: '1',
    GSETTINGS_BACKEND: 'keyfile',
  };
  await startManager(t, local, 'fluxbox', environment);
  const bus = new Child(
    t,
    'dbus-daemon',
    ['--session', '--nofork', '--print-address'],
    environment,
  );
  [environment.DBUS_SESSION_BUS_ADDRESS] = await bus.untilOutput(/.+(?=\n)/);
  return { local, folder, environment };
}

/** Reads a .png, .jpeg or .xwd file, or gives undefined while it is not whole. */
async function readImage(t, path) {
  const script = `${extname(path).slice(1)}topnm "$0" | pamdepth 255 | ppmtoppm > "$0.ppm"`;
  if ((await run(t, 'bash', ['-o', 'pipefail', '-c', script, path])).status !== 0) return undefined;
  const bytes = readFileSync(`${path}.ppm`);
  const [head, width, height] = /^P6\s(\d+) (\d+)\s255\s/.exec(bytes.toString('latin1', 0, 32));
  return { width: Number(width), height: Number(height), rgb: bytes.subarray(head.length) };
}

async function tryClient(t, client, { painter }, server) {
  const { local, folder, environment } = await startLocalDesk(t, client.depth);
  const xdotool = (...words) => local.tool('xdotool', ...words);
  const witness = startPainter(t, local.display);
  let flickers = 0;
  async function look() {
    if (client.isPlayer) await painter.ask('draw', 0, 20, 20, 8, 8, 'flat', flickers++ % 256, 0, 0);
    if (client.shot) return readImage(t, join(folder, client.shot));
    if (client.depth !== 8) return witness.screen();
    await local.tool('xwd', '-root', '-silent', '-out', join(folder, 'screen.xwd'));
    return readImage(t, join(folder, 'screen.xwd'));
  }
  const untilShown = () => untilCardShown(look, painter.screen, client.tolerance);

  await drawCard(painter, 0);
  const { expectPresses } = painter.followPresses();
  const [program, ...words] = client.start({
    ...server,
    display: server.port - FIRST_PORT,
    folder,
  });
  const child = new Child(t, program, words, environment);

  if (client.asks) {
    await child.untilOutput(client.asks);
    child.send(server.password);
  } else if (client.prompt) {
    const title = () => xdotool('getactivewindow', 'getwindowname').catch(() => '');
    await until('the prompt', async () =>
      typeof client.prompt === 'number'
        ? findColour(await look(), client.prompt)
        : (await title()).trim() === client.prompt,
    );
    await xdotool('type', '--', server.password);
    await xdotool('key', 'Return');
  }
  if (client.isCramped) {
    await until('a picture', async () => findCard(await look()));
    await xdotool('getactivewindow', 'windowmove', 20, 40, 'windowsize', 980, 690);
  }

  if (client.shot) {
    await untilShown(); // one that sends input does so by itself
  } else if (client.isBlind) {
    await until('the pointer to cross over', async () => {
      await xdotool('mousemove', 1000, 400, 'mousemove', 1023, 400);
      return !(await xdotool('getmouselocation')).startsWith('x:1023 '); // it warps the pointer
    });
  } else {
    await untilShown();
    await drawCard(painter, 1);
    const [left, top, width, height] = await untilShown();
    // Not in the middle, where GNOME Connections shows the size of its window.
    await xdotool('mousemove', left + (width >> 2), top + (height >> 2));
  }
  if (client.onlyWatches) return;
  if (!client.shot) await xdotool('click', 1, 'type', 'hi');
  await expectPresses(1, ...Buffer.from('hi'));
}

for (const client of CLIENTS.filter(({ name }) => RegExp(process.env.CLIENTS ?? '').test(name))) {
  test(client.name, async (t) => {
    const folder = temporaryFolder(t);
    const [file, keyFile] = [join(folder, 'password'), join(folder, 'key')];
    const key = randomBytes(16).toString('hex');
    const login = { password: key.slice(0, 8), file };
    writeFileSync(keyFile, key);
    await output(t, 'x11vnc', ['-storepasswd', login.password, file]);

    const auth = client.isOpen ? ['--no-auth'] : ['--control-key-file', keyFile];
    const flags = ['--vnc-listen', '127.0.0.1:0', ...auth];
    const sandbox = await startSandbox(t, { flags, x: { size: '640x480' } });
    await openCard(sandbox.painter);

    if (!client.failsX11vnc) {
      await t.test('x11vnc', async (t) => {
        const port = await startX11vnc(
          t,
          sandbox.x,
          client.isOpen ? ['-nopw'] : ['-rfbauth', file],
        );
        await tryClient(t, client, sandbox, { ...login, port });
      });
    }
    await t.test('Porthole', (t) =>
      tryClient(t, client, sandbox, { ...login, port: sandbox.gateway.nativePort }),
    );
  });
}
