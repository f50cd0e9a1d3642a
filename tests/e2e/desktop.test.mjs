// `porthole desktop`, and the page, as a newcomer meets them.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startChromium } from './lib/browser.mjs';
import { BINARY, Gateway } from './lib/gateway.mjs';
import { startPainter } from './lib/painter.mjs';
import { descendants, run, temporaryFolder, until } from './lib/process.mjs';
import { canvasPicture, newPage } from './lib/viewers.mjs';
import { freeDisplay } from './lib/xserver.mjs';

const isAlive = (pid) =>
  existsSync(`/proc/${pid}`) && !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));

async function startDesktop(t, ...command) {
  const folder = temporaryFolder(t);
  const display = freeDisplay();
  const environment = { HOME: temporaryFolder(t), TMPDIR: folder, PORTHOLE_SIZE: '900x600' };
  const gateway = await new Gateway(t, ['desktop', '--display', display, '--', ...command], {
    environment,
  }).ready();
  return { gateway, display, folder };
}

test('the printed link shows a live desktop that takes mouse and keyboard', async (t) => {
  const file = join(temporaryFolder(t), 'typed');
  const { gateway, display, folder } = await startDesktop(
    t,
    'xterm',
    '-geometry',
    '60x20+300+200',
    '-e',
    'sh',
    '-c',
    'env > "$0.env"; cat > "$0"',
    file,
  );
  const page = await newPage(t, await startChromium(t), { viewport: { width: 900, height: 600 } });
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  await page.goto(gateway.links.control);
  await run(t, 'xdotool', ['search', '--sync', '--onlyvisible', '--class', 'xterm'], {
    DISPLAY: display,
  });
  await until('the shell', () => existsSync(file));
  await startPainter(t, display).untilShownBy({ picture: () => canvasPicture(page) });

  await page.mouse.click(450, 350);
  await page.keyboard.type('Hello, <World> #1!\n');
  await until(
    () => `the line, after ${readFileSync(file)}`,
    () => readFileSync(file, 'utf8') === 'Hello, <World> #1!\n',
  );
  assert.deepEqual(problems, []);
  assert.doesNotMatch(readFileSync(`${file}.env`, 'utf8'), /PORTHOLE_/);

  const children = descendants(gateway.child.pid);
  assert.ok(children.length >= 3);
  assert.equal(await gateway.child.stop('SIGINT'), 0);
  await until('every child to end', () => !children.some(isAlive));
  assert.deepEqual(readdirSync(folder), []);
  await page.getByText('Reconnecting').waitFor();
});

test('a wrong link says so', async (t) => {
  const { gateway } = await startDesktop(t);
  const page = await newPage(t, await startChromium(t));
  await page.goto(`${gateway.url}/#key=wrong`);
  await page.getByText(/link is wrong/).waitFor();
});

test('the desktop ends with its X server, and its children end with a killed gateway', async (t) => {
  const first = await startDesktop(t);
  process.kill(descendants(first.gateway.child.pid)[0], 'SIGTERM');
  first.gateway.expectedStatus = 1;
  await first.gateway.child.exited;
  assert.match(first.gateway.child.stderr, /error: Xvfb exited/);

  const { gateway } = await startDesktop(t, 'xterm');
  const [xServer] = descendants(gateway.child.pid);
  gateway.expectedStatus = await gateway.child.stop('SIGKILL');
  await until('Xvfb to end', () => !isAlive(xServer));
});

test('a missing program is named, and nothing is left behind', async (t) => {
  const display = freeDisplay();
  const words = [
    'desktop',
    '--display',
    display,
    '--listen',
    '127.0.0.1:0',
    '--',
    '/no/such-program',
  ];
  const { status, stderr } = await run(t, BINARY, words, { HOME: temporaryFolder(t) });
  assert.equal(status, 1);
  assert.match(stderr, /cannot start \/no\/such-program: no such program/);
  assert.ok(!existsSync(`/tmp/.X11-unix/X${display.slice(1)}`));
});
