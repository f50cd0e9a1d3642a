// A display with a window manager, where everything that must not be seen has a marker colour.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startGateway } from './gateway.mjs';
import { startPainter } from './painter.mjs';
import { Child, defer, temporaryFolder, until } from './process.mjs';
import { Viewer } from './rfb.mjs';
import { startXvfb } from './xserver.mjs';

export const MARKER = 0xff00fe;
export const MANAGERS = ['fluxbox', 'xfwm4', 'no window manager'];

export async function startManager(scope, x, manager, environment) {
  let child;
  if (manager === 'fluxbox') {
    mkdirSync(join(environment.HOME, '.fluxbox'));
    writeFileSync(join(environment.HOME, '.fluxbox/overlay'), 'background: unset\n');
    child = new Child(scope, 'fluxbox', [], environment);
    defer(scope, () => child.stop('SIGKILL')); // it can hang in its handler for SIGTERM
  } else {
    const bus = new Child(
      scope,
      'dbus-daemon',
      ['--session', '--nofork', '--print-address'],
      environment,
    );
    const [address] = await bus.untilOutput(/.+(?=\n)/);
    child = new Child(scope, 'xfwm4', ['--compositor=on', '--vblank=off', '--sm-client-disable'], {
      ...environment,
      DBUS_SESSION_BUS_ADDRESS: address,
    });
  }
  await until(`${manager} to start`, async () =>
    /_NET_SUPPORTED\(ATOM\)/.test(await x.tool('xprop', '-root', '_NET_SUPPORTED')),
  );
  return child;
}

/** Where in the picture the colour first is, as [x, y]; or undefined. */
export function findColour({ width, rgb }, colour) {
  const bytes = Buffer.from([colour >> 16, colour >> 8, colour]);
  for (let at = rgb.indexOf(bytes); at >= 0; at = rgb.indexOf(bytes, at + 1)) {
    if (at % 3 === 0) return [(at / 3) % width, Math.floor(at / 3 / width)];
  }
}

/** `other` is a painter for other programs' windows. One of them lies behind everything. */
export async function startDesk(scope, manager) {
  const x = await startXvfb(scope, { size: '1280x900' });
  const environment = {
    DISPLAY: x.display,
    HOME: temporaryFolder(scope),
    NO_AT_BRIDGE: '1',
    GSETTINGS_BACKEND: 'memory',
  };
  const managerChild =
    manager !== MANAGERS[2] && (await startManager(scope, x, manager, environment));
  await x.tool('xsetroot', '-solid', `#${MARKER.toString(16)}`);
  const gateway = await startGateway(scope, x.display, ['--no-stream']);
  const other = startPainter(scope, x.display);

  async function untilWindow(query) {
    const { windows } = await gateway.api('GET', `/windows?wait=60&${new URLSearchParams(query)}`);
    assert.ok(windows.length > 0, `no window like ${JSON.stringify(query)}`);
    return windows[0];
  }

  async function describe(id) {
    return (await gateway.api('GET', '/windows')).windows.find((window) => window.id === id);
  }

  /** Puts the other program's window N over the box, with the focus. */
  async function cover(number, box) {
    const id = await other.openApp(number, box, 'flat', MARKER);
    await until('it to be shown', async () => (await describe(id))?.minimised === false);
    await x.tool('xdotool', manager === MANAGERS[2] ? 'windowfocus' : 'windowactivate', id);
    await until('it to have the focus', async () => (await describe(id)).active);
    return id;
  }

  /** Streams the window to a viewer that fails the test if any update shows the marker. */
  async function watch(t, window) {
    const { links } = await gateway.api('POST', '/stream', { window });
    defer(t, () => gateway.api('DELETE', '/stream'));
    const encodings = [
      'tight',
      'copyRect',
      'desktopSize',
      'desktopName',
      'fence',
      'continuousUpdates',
    ];
    const viewer = await Viewer.connect(t, gateway.socketUrl(links.control.key), { encodings });
    viewer.onUpdate = () =>
      assert.equal(findColour(viewer, MARKER), undefined, 'another window shows');
    viewer.untilColour = (colour) =>
      until(`colour ${colour.toString(16)}`, () => findColour(viewer.picture(), colour));
    viewer.untilSize = (what, test) =>
      until(
        () => `${what}, from ${viewer.width}x${viewer.height}`,
        () => viewer.picture() && test(viewer.width, viewer.height),
      );
    return viewer;
  }

  await cover(15, [0, 0, 1000, 860]);
  return { x, managerChild, environment, gateway, other, untilWindow, describe, cover, watch };
}
