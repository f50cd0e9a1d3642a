// Starts Porthole and its peers, each with an X server of its own and on loopback alone.
// Each gives { display, port, path, xPid, pids }, and ends with the scope.
import { Child, freePort, run, untilListening } from '../tests/e2e/lib/process.mjs';
import { startXServer, startXvfb } from '../tests/e2e/lib/xserver.mjs';

async function behindWebsockify(scope, x, vncPort, pids) {
  await untilListening(vncPort);
  const port = await freePort();
  const proxy = new Child(scope, 'websockify', [`127.0.0.1:${port}`, `127.0.0.1:${vncPort}`]);
  await untilListening(port);
  return { display: x.display, port, path: '/websockify', xPid: x.pid, pids: [...pids, proxy.pid] };
}

async function porthole(scope, size) {
  const x = await startXvfb(scope, { size });
  const flags = ['--display', x.display, '--listen', '127.0.0.1:0', '--print-links'];
  const gateway = new Child(scope, 'build/porthole', ['serve', ...flags]);
  const [, port, key] = await gateway.untilOutput(/Control: \S+:(\d+)\/#key=(\w+)\n/);
  const path = `/websockify?key=${key}`;
  return { display: x.display, port, path, key, xPid: x.pid, pids: [gateway.pid] };
}

/** The window exists only once the probe runs, so the stream is switched to it then. */
async function portholeWindow(scope, size) {
  const server = await porthole(scope, size);
  async function onReady() {
    const words = ['stream', 'switch', 'active', '--display', server.display];
    const { status, stderr } = await run(scope, 'build/porthole', words);
    if (status !== 0) throw new Error(stderr);
  }
  return { ...server, onReady };
}

async function x11vnc(scope, size) {
  const x = await startXvfb(scope, { size });
  const port = await freePort();
  const flags = `-display ${x.display} -forever -wait 50 -shared -nopw -localhost -rfbport ${port}`;
  const server = new Child(scope, 'x11vnc', flags.split(' '));
  return behindWebsockify(scope, x, port, [server.pid]);
}

async function tigervnc(scope, size, ...tuning) {
  const port = await freePort();
  const flags = `-geometry ${size} -depth 24 -SecurityTypes None -localhost -rfbport ${port}`;
  const x = await startXServer(scope, 'Xtigervnc', [...flags.split(' '), ...tuning]);
  return behindWebsockify(scope, x, port, []);
}

export const SERVERS = {
  Porthole: porthole,
  'as JPEG': porthole, // to a viewer that does not offer H.264
  'stock noVNC': porthole, // in place of its own view
  'one window': portholeWindow,
  x11vnc,
  Xtigervnc: tigervnc,
  'Xtigervnc tuned': (scope, size) => tigervnc(scope, size, '-FrameRate', '1000'),
};
