// The clipboard, both ways, with stock noVNC, a real Chromium form and xclip.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { inflateSync } from 'node:zlib';
import { startChromium, startSandboxChromium } from './lib/browser.mjs';
import { startDesk } from './lib/desks.mjs';
import { startSandbox } from './lib/gateway.mjs';
import { CLIPBOARD_IMAGES, imageOf, pasteImage, piecesOf } from './lib/images.mjs';
import { startPainter } from './lib/painter.mjs';
import { temporaryFolder, until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { openNoVnc } from './lib/viewers.mjs';
import { CUT, KEY, MESSAGE } from './lib/wire.mjs';

const MIB = 1024 * 1024;
const EXTENDED = { encodings: ['tight', 'extendedClipboard'] };
const cutTexts = (viewer) => viewer.notices.filter(({ type }) => type === 3);
const pasted = (x, ...words) => x.tool('xclip', '-selection', 'clipboard', '-o', ...words);

/** Has xclip own the clipboard, and gives that process. */
async function copy(t, x, text, type = 'UTF8_STRING') {
  const file = join(temporaryFolder(t), 'text');
  writeFileSync(file, text);
  const witness = startPainter(t, x.display);
  const before = await witness.ask('owner');
  const owner = x.start('xclip', '-selection', 'clipboard', '-t', type, '-quiet', file);
  await until('xclip to own it', async () => ![before, '0'].includes(await witness.ask('owner')));
  return owner;
}

/** Asks for the text that the viewer is told of next. */
async function receiveExtended(viewer) {
  const has = (action) => cutTexts(viewer).find(({ flags }) => flags === (action | CUT.text));
  await until('to be told of text', () => has(CUT.notify));
  viewer.send(MESSAGE.extendedCut(CUT.request));
  const { data } = await until('the text', () => has(CUT.provide));
  viewer.notices = [];
  return String(inflateSync(data).subarray(4, -1));
}

test('pasting into Chromium and copying from it, through stock noVNC', async (t) => {
  const { x, environment, gateway, untilWindow, watch } = await startDesk(t, 'fluxbox');
  const sandbox = await startSandboxChromium(t, environment, '--window-size=700,500');
  const page = await sandbox.newPage({ viewport: null });
  await page.setContent(
    '<title>Form</title><textarea style="width: 95vw; height: 90vh"></textarea>',
  );
  const scripted = await watch(t, (await untilWindow({ title: 'Form' })).id);
  const { key } = (await gateway.api('GET', '/stream')).links.control;
  const stock = (await openNoVnc(t, await startChromium(t), '1.7', gateway.socketUrl(key))).page;
  await stock.waitForFunction(
    () => Object.keys(window.rfb._clipboardServerCapabilitiesActions).length > 0,
  );
  const field = page.locator('textarea');
  const expectText = (text) =>
    until(
      async () => `'${text}', not '${await field.inputValue()}'`,
      async () => (await field.inputValue()) === text,
    );
  scripted.click(300, 300);
  await page.waitForFunction(
    () => document.hasFocus() && document.activeElement.tagName === 'TEXTAREA',
  );
  await gateway.api('POST', '/control/release');

  /** The text and the keys leave in one go, before the gateway can have asked for the text. */
  const paste = (text) =>
    stock.evaluate(
      ([text, control]) => {
        window.rfb.clipboardPasteFrom(text);
        window.rfb.sendKey(control, null, true);
        window.rfb.sendKey(0x76, null);
        window.rfb.sendKey(control, null, false);
      },
      [text, KEY.control],
    );

  await t.test('each text in turn, with its Ctrl+V in the same packet', async () => {
    let expected = '';
    for (const text of ['user1', 'pass2', 'otp3', 'pä€密😀x\ntwo']) {
      await paste(text);
      await expectText((expected += text));
    }
    assert.deepEqual(cutTexts(scripted), [], 'another viewer was sent what was pasted');
  });

  await t.test('and back again', async () => {
    await gateway.api('POST', '/control/release');
    scripted.chord(KEY.control, 0x61);
    scripted.chord(KEY.control, 0x63);
    await stock.waitForFunction(
      (text) => window.seen.at(-1).text === text,
      await field.inputValue(),
    );
    await until(
      'Latin-1',
      () => String(cutTexts(scripted)[0]?.data.toString('latin1')) === 'user1pass2otp3pä???x\ntwo',
    );
  });

  await t.test('several texts in one packet', async () => {
    await field.fill('');
    const controlV = [
      MESSAGE.key(KEY.control, true),
      MESSAGE.key(0x76, true),
      MESSAGE.key(0x76, false),
      MESSAGE.key(KEY.control, false),
    ];
    scripted.send(...['a1', 'bä2', 'c3'].flatMap((text) => [MESSAGE.cutText(text), ...controlV]));
    await expectText('a1bä2c3');
  });

  await t.test("another program's copy does not leave a one-window stream", async (t) => {
    scripted.notices = [];
    await copy(t, x, 'not for them');
    assert.equal((await gateway.api('GET', '/clipboard')).text, 'not for them');
    await scripted.sync();
    assert.deepEqual(cutTexts(scripted), []);

    const reader = await Viewer.connect(t, gateway.socketUrl(key), {
      encodings: [CLIPBOARD_IMAGES],
    });
    await reader.sync();
    await copy(t, x, imageOf('not for them'), 'image/png');
    assert.equal((await gateway.api('GET', '/clipboard')).text, '');
    await reader.sync();
    assert.deepEqual(piecesOf(reader), []);
  });
});

test('large text', async (t) => {
  const { x, gateway } = await startSandbox(t);
  const viewer = await Viewer.connect(t, gateway.socketUrl(), EXTENDED);
  const textOf = (size) =>
    Array.from({ length: size / 8 + 1 }, (_, i) => String(i).padEnd(8))
      .join('')
      .slice(0, size);

  for (const size of [200_001, 4 * MIB]) {
    await t.test(`${size} bytes go both ways`, async (t) => {
      await copy(t, x, textOf(size));
      assert.ok((await receiveExtended(viewer)) === textOf(size));
      assert.ok((await gateway.api('GET', '/clipboard')).text === textOf(size));

      viewer.send(MESSAGE.extendedCut(CUT.provide, `é${textOf(size)}`));
      await until('the text', async () => (await gateway.api('GET', '/clipboard')).text[0] === 'é');
      assert.ok((await pasted(x)) === `é${textOf(size)}`);
    });
  }

  await t.test('past 8 MiB it is refused, with the cause', async (t) => {
    await copy(t, x, 'x'.repeat(9 * MIB));
    await gateway.expectError([413, 'clipboard_too_large'], 'GET', '/clipboard');
    await gateway.child.untilLog(/copied text was not sent/);
    await gateway.expectError([413, 'clipboard_too_large'], 'PUT', '/clipboard', {
      text: 'x'.repeat(9 * MIB),
    });

    viewer.send(MESSAGE.extendedCut(CUT.provide, '0'.repeat(100 * MIB)));
    assert.deepEqual(await viewer.socket.untilClosed(), {
      code: 1009,
      reason: 'clipboard text of 104857600 bytes was sent; the limit is 8388608',
    });
  });
});

test('the API and the command set and read it, and a stuck owner blocks nothing', async (t) => {
  const { x, painter, gateway } = await startSandbox(t);
  assert.deepEqual(await gateway.api('GET', '/clipboard'), { text: '' });
  await gateway.api('PUT', '/clipboard', { text: 'pä€密😀x' });
  assert.equal(await pasted(x), 'pä€密😀x');
  assert.equal((await gateway.command(['clipboard', 'set', 'sécret'])).status, 0);
  assert.equal((await gateway.command(['clipboard'])).stdout, 'sécret');

  const owner = await copy(t, x, 'late');
  owner.process.kill('SIGSTOP');
  const stuck = gateway.expectError([504, 'clipboard_stuck'], 'GET', '/clipboard');
  await painter.untilShownBy(await Viewer.connect(t, gateway.socketUrl()));
  await stuck;
  owner.process.kill('SIGCONT');
  assert.equal((await gateway.api('GET', '/clipboard')).text, 'late');
  assert.doesNotMatch(gateway.child.stderr, /cret|late/);
});

for (const [ways, role, goesIn, goesOut] of [
  ['both', 'control', true, true],
  ['both', 'view', false, false],
  ['in', 'control', true, false],
  ['out', 'control', false, true],
  ['off', 'control', false, false],
]) {
  test(`--clipboard ${ways}, with a ${role} link`, async (t) => {
    const { x, gateway } = await startSandbox(t, { flags: ['--clipboard', ways] });
    const viewer = await Viewer.connect(t, gateway.socketUrl(gateway.keys[role]));
    await viewer.sync();
    await copy(t, x, 'inside');
    assert.equal((await gateway.api('GET', '/clipboard')).text, 'inside');
    viewer.send(MESSAGE.extendedCut(CUT.request), MESSAGE.cutText('outside'));
    await viewer.sync();
    assert.deepEqual(
      cutTexts(viewer).map(({ data }) => String(data)),
      goesOut ? ['inside'] : [],
    );
    assert.equal((await gateway.api('GET', '/clipboard')).text, goesIn ? 'outside' : 'inside');

    viewer.setEncodings(['tight', CLIPBOARD_IMAGES]);
    await viewer.sync();
    await copy(t, x, imageOf('inside'), 'image/png');
    assert.equal((await gateway.api('GET', '/clipboard')).text, '');
    viewer.send(pasteImage(imageOf('outside')));
    await viewer.sync();
    await gateway.act();
    assert.equal(piecesOf(viewer).length, Number(goesOut));
    assert.match(await pasted(x, '-t', 'image/png'), goesIn ? /outside/ : /inside/);
  });
}
