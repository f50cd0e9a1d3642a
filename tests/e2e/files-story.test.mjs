// A person's files from end to end: through a browser in the sandbox, and on a phone behind a proxy.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import axe from 'axe-core';
import { startChromium, startSandboxChromium } from './lib/browser.mjs';
import { findColour, startManager } from './lib/desks.mjs';
import { startGateway, startSandbox } from './lib/gateway.mjs';
import { freePort, temporaryFolder, until } from './lib/process.mjs';
import { makeCertificate, startFlakyNetwork, startNginx } from './lib/proxies.mjs';
import { PHONE, openView, startSite, viewIn, visit } from './lib/view.mjs';
import { startXvfb } from './lib/xserver.mjs';

const [RED, GREEN] = [0xd93025, 0x188038];

/** A form that takes a file, and then offers a receipt, which is that file reversed. */
const FORM = `<title>Expenses</title>
  <style>body { font: 20px sans-serif; margin: 40px } label, a { padding: 16px; color: white }</style>
  <h1>Expenses</h1>
  <label style="background: #${RED.toString(16)}">Attach an invoice<input type="file" hidden></label>
  <a style="background: #${GREEN.toString(16)}" download="receipt.bin" hidden></a>
  <script>
    document.querySelector('input').onchange = async ({ target: { files: [file] } }) => {
      const href = URL.createObjectURL(new Blob([new Uint8Array(await file.arrayBuffer()).reverse()]));
      Object.assign(document.querySelector('a'), { href, hidden: false, text: 'Receipt for ' + file.name });
    };
  </script>`;

/** Fails if axe-core objects to the view, or a button sticks out of it. It also saves a picture. */
async function checkLooks(name, { page, element, part }) {
  await until('the buttons', async () => (await element.locator('[aria-disabled]').count()) === 0);
  await element.evaluate((_, source) => void (0, eval)(source), axe.source);
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    if (process.env.SCREENSHOTS)
      await page.screenshot({
        path: `${process.env.SCREENSHOTS}/files-${name}-${colorScheme}.png`,
        scale: 'css',
      });
    const { violations } = await element.evaluate((view) => window.axe.run(view));
    assert.deepEqual(
      violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`)),
      [],
      name,
    );
  }
  const frame = await part('frame').boundingBox();
  for (const button of await element.getByRole('button').all()) {
    const { x, width } = await button.boundingBox();
    assert.ok(
      x >= frame.x && x + width <= frame.x + frame.width,
      `${name}: ${await button.ariaSnapshot()}`,
    );
  }
}

async function fetchFile(view, name) {
  const [download] = await Promise.all([
    view.page.waitForEvent('download'),
    view.element.getByRole('button', { name: `Fetch ${name},` }).click(),
  ]);
  assert.equal(download.suggestedFilename(), name);
  return fs.readFileSync(await download.path());
}

test('a person attaches a file in the sandbox’s browser, and fetches what that downloads', async (t) => {
  const x = await startXvfb(t, { size: '1280x900' });
  const home = fs.realpathSync(temporaryFolder(t));
  const root = join(home, 'Downloads');
  fs.mkdirSync(root);
  const environment = {
    DISPLAY: x.display,
    HOME: home,
    NO_AT_BRIDGE: '1',
    GSETTINGS_BACKEND: 'memory',
  };
  await startManager(t, x, 'fluxbox', environment);
  const gateway = await startGateway(t, x.display, ['--files-root', root]);
  const inner = await startSandboxChromium(t, environment);
  const session = await inner.newBrowserCDPSession();
  await session.send('Browser.setDownloadBehavior', { behavior: 'allow', downloadPath: root });
  await session.send('Target.createTarget', {
    url: await startSite(t, { '/': FORM }),
    newWindow: true,
    width: 1270,
    height: 850,
  });

  const invoice = join(temporaryFolder(t), 'Rechnung März.pdf');
  const content = randomBytes(300_000);
  fs.writeFileSync(invoice, content);
  const { url } = await gateway.api('POST', '/links', { role: 'control', files: true });
  const view = await openView(t, await startChromium(t), url, {
    viewport: { width: 1280, height: 860 },
  });
  async function clickOn(colour) {
    const [left, top] = await until('a button of the form', async () =>
      findColour(await view.picture(), colour),
    );
    await view.click(left + 30, top + 20);
  }
  const { id } = await gateway.api('POST', '/control/requests', {
    reason: 'Please attach the invoice',
  });
  await view.part('accept').click();
  await view.button('Files').waitFor();
  const letGo = await view.dragIn(invoice);
  await checkLooks('desktop-drag', view);
  await letGo();
  await view.button('Type path: Rechnung März.pdf').waitFor();

  await clickOn(RED);
  await until('the file dialog', async () =>
    /Open File/.test(await x.tool('sh', '-c', 'xdotool getactivewindow getwindowname || true')),
  );
  await checkLooks('desktop-dialog', view);
  await view.button('Type path: Rechnung März.pdf').click();
  await view.page.keyboard.press('Alt+o'); // Open; Chromium's dialog takes Enter for Cancel
  await clickOn(GREEN);
  assert.ok((await fetchFile(view, 'receipt.bin')).equals(content.reverse()));
  await checkLooks('desktop-fetched', view);
  await view.button('Done').click();
  assert.equal((await gateway.api('GET', `/control/requests/${id}?wait=30`)).state, 'done');
});

test('a phone moves files in an iframe behind a path prefix, and is told of a full disk', async (t) => {
  const root = fs.realpathSync(temporaryFolder(t));
  const port = await freePort();
  const network = await startFlakyNetwork(t, port);
  const nginx = await startNginx(t, await makeCertificate(t), { '/a/b/': network.port }, 60);
  const mount = 'mount -t tmpfs -o size=1m none "$0" && exec "$@"';
  const { gateway } = await startSandbox(t, {
    flags: [
      '--files-root',
      root,
      '--listen',
      `127.0.0.1:${port}`,
      '--public-url',
      `https://127.0.0.1:${nginx.port}/a/b`,
    ],
    wrapper: ['unshare', '--map-root-user', '--mount', 'sh', '-c', mount, root],
  });
  for (const path of [
    'Statements/2025.csv',
    'Unconfirmed 4711.crdownload',
    'Boarding pass for the flight to Lisbon on Friday.pdf',
  ])
    await gateway.api('PUT', `/files?${new URLSearchParams({ path })}`, path);
  const { url } = await gateway.api('POST', '/links', { role: 'control', files: true });
  const site = await startSite(t, {
    '/': `<meta name="viewport" content="width=device-width"><body style="margin: 0">
      <iframe src="${url}" style="display: block; width: 100%; height: 100vh; border: none"></iframe>`,
  });
  const page = await visit(t, await startChromium(t), site, { ...PHONE, ignoreHTTPSErrors: true });
  const view = viewIn(page, page.frames()[1]);
  const file = (name, size) => ({ name, mimeType: 'image/jpeg', buffer: Buffer.alloc(size, name) });
  const pick = (...files) => view.pick(() => view.button('Send files').tap(), files);
  await view.untilState('live');
  await view.part('picture').tap();
  await view.button('Files').tap();
  await gateway.untilControl({ turn: 'held', private: false });

  // A phone may drop the connection while its picker is up.
  network.setDown(true);
  network.cut();
  await view.untilState('reconnecting');
  await pick(file('IMG_0042.jpg', 200_000), file('Holiday.mov', 30 << 20));
  await view.button('Cancel all (2)').waitFor();
  await checkLooks('phone-waiting', view);
  network.setDown(false);
  await view.part('transfers').getByText('Not sent. The sandbox’s disk is full.').waitFor();
  await view.element.getByRole('button', { name: 'Fetch IMG_0042.jpg' }).waitFor();
  await checkLooks('phone', view);
  assert.ok((await fetchFile(view, 'IMG_0042.jpg')).equals(file('IMG_0042.jpg', 200_000).buffer));

  for (const [name, width, height] of [
    ['narrow', 240, 560],
    ['on-its-side', 860, 360],
  ]) {
    await page.setViewportSize({ width, height });
    await checkLooks(name, view);
  }
  await page.setViewportSize(PHONE.viewport);
  await view.button('Hand back').tap();
  await view.says('1 file was not sent to the sandbox.');
  await checkLooks('phone-loss', view);
});
