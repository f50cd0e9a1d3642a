// Images on the clipboard, between scripted viewers and xclip. view-typing.test.mjs has browsers.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { openPage } from './lib/channel.mjs';
import { startGateway, startInputSandbox } from './lib/gateway.mjs';
import {
  CLIPBOARD_IMAGES,
  PIECE_SIZE,
  imageOf,
  nextPiece,
  pasteImage,
  piecesOf,
  receiveImage,
} from './lib/images.mjs';
import { defer, run, until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { cutTexts } from './lib/rights/effects.mjs';

const LIMIT = 16 * 1024 * 1024;
const IMAGES = { encodings: ['tight', 'extendedClipboard', CLIPBOARD_IMAGES] };
const SECRET = imageOf('hunter2', 3 * PIECE_SIZE);

const digest = (bytes) => createHash('md5').update(bytes).digest('hex');

test('images on the clipboard', async (t) => {
  const { x, painter, gateway } = await startInputSandbox(t);
  const shell = async (line) => (await run(t, 'sh', ['-c', line], { DISPLAY: x.display })).stdout;
  const targets = () => shell('xclip -o -selection clipboard -t TARGETS');
  const holds = async (image, selection = 'clipboard') =>
    (await shell(`xclip -o -selection ${selection} -t image/png | md5sum`)).startsWith(
      digest(image),
    );
  const untilHeld = (image) => until('the image in the sandbox', () => holds(image));
  const connect = (t, options = IMAGES) => Viewer.connect(t, gateway.socketUrl(), options);

  /** Has xclip own the clipboard, and gives that process. */
  async function copy(bytes, type = 'image/png') {
    const before = await painter.ask('owner');
    const owner = x.start('xclip', '-selection', 'clipboard', '-quiet', '-t', type);
    owner.process.stdin.end(bytes);
    await until('xclip to own it', async () => ![before, '0'].includes(await painter.ask('owner')));
    return owner;
  }

  async function open(t) {
    const page = await openPage(t, gateway, { key: gateway.keys.control }, IMAGES);
    await page.viewer.sync();
    return page;
  }

  async function takeOver(t, page) {
    defer(t, () => gateway.child.status ?? gateway.api('POST', '/control/release'));
    page.say('take_over');
    await gateway.untilControl({ private: true });
  }

  async function expectNoPieces(viewer) {
    await cutTexts(viewer);
    assert.equal(piecesOf(viewer).length, 0);
  }

  await t.test('they go both ways, up to the limit, and the API sees no text', async (t) => {
    const [viewer, other] = [await connect(t), await connect(t)];
    const stock = await connect(t, { encodings: ['tight'] });
    for (const size of [1000, LIMIT]) {
      await copy(imageOf('copied', size));
      assert.equal(digest(await receiveImage(viewer)), digest(imageOf('copied', size)));
      assert.deepEqual(await gateway.api('GET', '/clipboard'), { text: '' });

      await until('the other viewer to be told', () => piecesOf(other).length);
      other.notices = [];
      viewer.send(pasteImage(imageOf('pasted', size)));
      await untilHeld(imageOf('pasted', size));
      assert.equal(await targets(), 'TARGETS\nTIMESTAMP\nimage/png\n');
      assert.deepEqual(await gateway.api('GET', '/clipboard'), { text: '' });
      await expectNoPieces(other);
    }
    await stock.sync();
    assert.deepEqual(new Set(stock.notices.map(({ type }) => type)), new Set([248]));
  });

  await t.test('a copy that is too large or no PNG stays, and the page is told', async (t) => {
    const { viewer, state } = await open(t);
    for (const [bytes, type, why] of [
      [Buffer.from('\xff\xd8\xff\xe0\0\x10JFIF', 'latin1'), 'image/jpeg', 'not_text'],
      [imageOf('large', LIMIT + 1), 'image/png', 'image_too_large'],
      [Buffer.from('no\0image'), 'image/png', 'not_text'],
    ]) {
      await copy(bytes, type);
      await until(why, () => state().copy_left === why);
      assert.deepEqual(await gateway.api('GET', '/clipboard'), { text: '' });
    }
    await expectNoPieces(viewer);
  });

  await t.test('a wrong paste closes the viewer', async (t) => {
    for (const [message, code, reason, options] of [
      [pasteImage(Buffer.from('text')), 1009, 'the pasted image is not a PNG file'],
      [pasteImage(Buffer.of()), 1009, 'the pasted image is not a PNG file'],
      [
        pasteImage(Buffer.of(), LIMIT + 1),
        1002,
        'an image of 16777217 bytes was sent; the limit is 16777216',
      ],
      [pasteImage(SECRET), 1002, 'message type 80 is unknown', { encodings: ['tight'] }],
    ]) {
      const viewer = await connect(t, options);
      viewer.send(message);
      assert.deepEqual(await viewer.socket.untilClosed(), { code, reason });
    }
  });

  await t.test('a viewer gets only the pieces that it asks for, of the newest copy', async (t) => {
    const viewer = await connect(t);
    const sent = () => piecesOf(viewer).map(({ number, offset }) => [number, offset]);
    for (const count of [1, 2]) {
      await copy(imageOf('copied', 3 * PIECE_SIZE));
      await until('its first piece', () => sent().length === count);
    }
    viewer.send(nextPiece(1), nextPiece(3), nextPiece(2));
    await until('one more', () => sent().length === 3);
    await gateway.api('PUT', '/clipboard', { text: 'newer' });
    viewer.send(nextPiece(2));
    await cutTexts(viewer);
    assert.deepEqual(sent(), [
      [1, 0],
      [2, 0],
      [2, PIECE_SIZE],
    ]);
  });

  await t.test('a private turn stops the pieces for others, and its copy is wiped', async (t) => {
    const [page, other] = [await open(t), await connect(t)];
    await copy(imageOf('public', 2 * PIECE_SIZE));
    await receiveImage(page.viewer);
    await until('the first piece', () => piecesOf(other).length);
    other.notices = [];
    await takeOver(t, page);
    other.send(nextPiece(1));
    await expectNoPieces(other);

    await copy(SECRET);
    await until('the first piece', () => piecesOf(page.viewer).length);
    page.say('done', { after: page.viewer.sent });
    await gateway.untilControl({ holder: 'agent' });
    assert.equal(digest(await receiveImage(page.viewer)), digest(SECRET));
    assert.equal(await holds(SECRET), false);
    other.send(nextPiece(1), nextPiece(2));
    await expectNoPieces(other);

    await copy(imageOf('afterwards'));
    const { number } = await until('the next image', () => piecesOf(other)[0]);
    assert.equal(number, 2, 'the hidden copy was counted');
  });

  await t.test('a paste is wiped after the turn, also from a clipboard manager', async (t) => {
    for (const isManaged of [false, true]) {
      const [page, other] = [await open(t), await connect(t)];
      await gateway.api('POST', '/control/requests', { reason: 'Show your pass' });
      page.viewer.send(pasteImage(SECRET));
      await untilHeld(SECRET);
      // A manager takes the paste over before the turn has begun, and encodes it anew.
      const held = isManaged ? imageOf('hunter2') : SECRET;
      if (isManaged) await copy(held);
      await untilHeld(held);
      await takeOver(t, page);
      page.say('done', { after: page.viewer.sent });
      await gateway.untilControl({ holder: 'agent' });
      assert.deepEqual([await holds(held), await holds(SECRET, 'primary')], [false, false]);
      await expectNoPieces(other);
    }
  });

  await t.test('what was copied before a crash goes when the restored turn ends', async (t) => {
    await takeOver(t, await open(t));
    await copy(imageOf('hunter2'));
    gateway.expectedStatus = await gateway.child.stop('SIGKILL');
    assert.doesNotMatch(gateway.child.stderr, /hunter2|PNG\r/);
    const next = await startGateway(t, x.display);
    await untilHeld(imageOf('hunter2'));
    await next.api('POST', '/control/release');
    await until('it to go', async () => !(await holds(imageOf('hunter2'))));
  });
});
