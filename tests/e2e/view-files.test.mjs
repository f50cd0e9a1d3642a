// A person moves files in the live view: by a drop or the picker, and from the list.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { startChromium } from './lib/browser.mjs';
import { untilOpenFiles } from './lib/files.mjs';
import { startSandbox } from './lib/gateway.mjs';
import { defer, temporaryFolder, until } from './lib/process.mjs';
import { openView, startSite } from './lib/view.mjs';
import { listenOnLoopback } from './lib/viewers.mjs';

const HTML = '<img src=x onerror=ran=1>&amp; 100%+#?.html';
/** More than the sockets on the way can hold. */
const LARGE = randomBytes(16 << 20);

/** A network on which uploads stand still after their first bytes, while `isHolding` is set. */
async function startHoldingNetwork(scope, gatewayPort) {
  const held = [];
  const network = {
    isHolding: false,
    release: () => held.splice(0).forEach(([client, upstream]) => client.pipe(upstream)),
    cut: () =>
      held
        .splice(0)
        .flat()
        .forEach((socket) => socket.destroy()),
  };
  const server = createServer((client) => {
    const upstream = connect(gatewayPort, '127.0.0.1');
    for (const socket of [client, upstream]) socket.on('error', () => {});
    client.pipe(upstream).pipe(client);
    client.on('data', (bytes) => {
      if (!network.isHolding || bytes.toString('latin1', 0, 4) !== 'PUT ') return;
      client.unpipe(upstream).pause();
      held.push([client, upstream]);
    });
  });
  network.port = await listenOnLoopback(scope, server);
  defer(scope, network.cut);
  return network;
}

test('files in a view that is embedded on another origin', async (t) => {
  const root = fs.realpathSync(temporaryFolder(t));
  const device = temporaryFolder(t);
  const { gateway } = await startSandbox(t, {
    x: { size: '320x240' },
    flags: ['--files-root', root],
  });
  const network = await startHoldingNetwork(t, gateway.port);
  const base = `http://127.0.0.1:${network.port}`;
  const site = await startSite(t, {
    '/': `<script type="module" src="${base}/porthole-view.js"></script>
      <porthole-view style="height: 560px" src="${base}/#key=${gateway.keys.control}"></porthole-view>`,
  });
  const view = await openView(t, await startChromium(t), site, {
    viewport: { width: 800, height: 600 },
  });
  const { page } = view;
  await view.untilPainted();

  function onDevice(name, content = name) {
    fs.writeFileSync(join(device, name), content);
    return join(device, name);
  }
  const large = onDevice('large.bin', LARGE);
  const drop = async (...paths) => (await view.dragIn(...paths))();
  const takeOver = () => view.element.evaluate((element) => element.takeOver());
  const inRoot = () => fs.readdirSync(root).sort();
  const read = (path) => fs.readFileSync(join(root, path));
  const row = (name) => view.part('entries').getByRole('button', { name });
  const markup = () => view.element.evaluate(({ shadowRoot }) => shadowRoot.innerHTML);
  const asksBeforeClosing = () =>
    page.evaluate(() => !dispatchEvent(new Event('beforeunload', { cancelable: true })));
  async function startHeldUpload(...more) {
    await takeOver();
    network.isHolding = true;
    await drop(large, ...more);
    await untilOpenFiles(gateway, root, 1);
    network.isHolding = false;
  }
  t.afterEach(async () => {
    await gateway.api('POST', '/control/release');
    await view.says('The agent is driving');
    network.cut();
    await untilOpenFiles(gateway, root, 0);
    fs.rmSync(root, { recursive: true });
    fs.mkdirSync(root);
  });

  await t.test(
    'a drop is explained if the link has no files, or the person does not drive',
    async () => {
      await takeOver();
      assert.ok(!(await view.buttons()).includes('Files'));
      await drop(large);
      await view.says('Nothing was sent. This link does not allow files.');
      await gateway.api('POST', '/control/release');

      const { key } = await gateway.api('POST', '/links', { role: 'control', files: true });
      await view.element.evaluate((element, src) => (element.src = src), `${base}/#key=${key}`);
      await view.says('The agent is driving');
      await drop(large);
      await view.says('Nothing was sent. Take over first');
      await assert.rejects(
        view.element.evaluate((element) => element.showFiles()),
        /Take over first/,
      );
      assert.deepEqual(
        [
          inRoot(),
          page
            .context()
            .pages()
            .map((each) => each.url()),
        ],
        [[], [`${site}/`]],
      );
    },
  );

  await t.test(
    'dropped files land beside those of their name, and hold a casual turn',
    async () => {
      fs.writeFileSync(join(root, 'a.txt'), 'old');
      fs.mkdirSync(join(root, 'a (1).txt'));
      fs.mkdirSync(join(device, 'folder'));
      const odd = [HTML, 'two\nlines', 'é'.repeat(127)];
      await view.click(10, 10);
      await view.untilDriving();
      const letGo = await view.dragIn(
        join(device, 'folder'),
        ...odd.map((name) => onDevice(name)),
        onDevice('empty', ''),
        onDevice('a.txt', 'new'),
      );
      await view.says('Drop files to send them');
      await letGo();
      await view.part('transfers').getByText(`Renamed, and sent to ${root}/a (2).txt`).waitFor();
      await view.says('Not sent. It is a folder.');
      await row(HTML).waitFor();
      assert.deepEqual(inRoot(), [...odd, 'a (1).txt', 'a (2).txt', 'a.txt', 'empty'].sort());
      assert.deepEqual(
        [...odd, 'a.txt', 'a (2).txt'].map((name) => `${read(name)}`),
        [...odd, 'old', 'new'],
      );
      assert.deepEqual(
        [await view.element.locator('img').count(), await view.focused()],
        [0, 'field'],
      );
      await gateway.untilControl({ turn: 'held', private: false });
    },
  );

  await t.test('the list has the newest first, and saves a file once, under its name', async () => {
    fs.mkdirSync(join(root, 'in'));
    fs.writeFileSync(Buffer.from(`${root}/in/\xff.html`, 'latin1'), '<script>ran=1</script>');
    fs.writeFileSync(join(root, 'a.crdownload'), 'half');
    fs.writeFileSync(join(root, 'z'), '');
    ['in', 'a.crdownload', 'z'].forEach((name, i) => fs.utimesSync(join(root, name), i + 1, i + 1));
    const saved = [];
    page.on('download', (download) => saved.push(download));
    await page.evaluate(() => {
      const { createObjectURL } = URL;
      window.types = [];
      URL.createObjectURL = (blob) => (window.types.push(blob.type), createObjectURL(blob));
    });
    await takeOver();
    await view.button('Files').dblclick();
    await row('Still downloading').click();
    await view.says('The sandbox is still downloading this');
    assert.deepEqual(await view.element.locator('#entries .name').allInnerTexts(), [
      'z',
      'a.crdownload',
      'in',
    ]);
    await row('Open in').dblclick();
    await row('.html').dblclick();
    await until('the download', () => saved.length);
    assert.equal(saved[0].suggestedFilename(), '\ufffd.html');
    assert.equal(`${fs.readFileSync(await saved[0].path())}`, '<script>ran=1</script>');
    assert.deepEqual(await page.evaluate(() => window.types), ['application/octet-stream']);
  });

  await t.test(
    'the keyboard alone sends a file into a folder, and returns to the picture',
    async () => {
      fs.mkdirSync(join(root, 'in'));
      await takeOver();
      await view.button('Files').press('Enter');
      assert.equal(await view.focused(), 'pick-files');
      await row('Open in').press('Enter');
      await view.says('No files here yet');
      assert.equal(await view.focused(), 'files');
      await view.pick(() => view.button('Send files').press('Enter'), onDevice('b.txt'));
      await row('Fetch b.txt').press('Escape');
      assert.deepEqual([`${read('in/b.txt')}`, await view.focused()], ['b.txt', 'field']);
      assert.ok(await view.part('files').isHidden());
    },
  );

  await t.test(
    'an upload shows its progress, and can be cancelled, broken and tried again',
    async () => {
      await startHeldUpload();
      await view.says(/Sending [\d.]+ [kM]B of 17 MB/);
      assert.ok(await asksBeforeClosing());
      await view.button('Cancel: large.bin').click();
      network.release();
      await untilOpenFiles(gateway, root, 0);
      assert.deepEqual([inRoot(), await asksBeforeClosing()], [[], false]);

      network.isHolding = true;
      await view.button('Try again: large.bin').click();
      await untilOpenFiles(gateway, root, 1);
      const handingBack = view.element.evaluate((element) => element.handBack().catch(String));
      await view.says('Then your turn ends');
      await until('the failure', () => {
        network.cut(); // a browser may try once more by itself
        return view.button('Try again: large.bin').isVisible();
      });
      assert.match(await handingBack, /you are still driving/);
      assert.match(await view.part('transfers').innerText(), /Not sent. The connection broke/);
      network.isHolding = false;
      await view.button('Try again: large.bin').click();
      await view.button('Type path: large.bin').waitFor();
      assert.ok(read('large.bin').equals(LARGE));
    },
  );

  await t.test('Done waits for the uploads, unless the person drives on', async () => {
    const { id } = await gateway.api('POST', '/control/requests', { reason: 'Attach it' });
    await startHeldUpload(onDevice('second'));
    await view.button('Done').click();
    await view.button('Keep driving').click();
    await view.says('You are still driving.');
    await view.button('Done').click();
    await view.says('Waiting for 2 files. Then your turn ends.');
    network.release();
    assert.equal((await gateway.api('GET', `/control/requests/${id}?wait=30`)).state, 'done');
    assert.deepEqual(inRoot(), ['large.bin', 'second']);
  });

  await t.test(
    'a turn that is broken off says what was lost, and leaves no name in the page',
    async () => {
      fs.writeFileSync(join(root, 'secret-listed'), '');
      await startHeldUpload(onDevice('secret-sent'));
      await row('secret-listed').waitFor();
      await gateway.api('POST', '/control/release');
      await view.says('2 files were not sent to the sandbox.');
      assert.doesNotMatch(await markup(), /secret-|large\.bin|porthole-test/);
      await view.button('Dismiss').click();
      assert.ok(await view.part('files-note').isHidden());
    },
  );
});
