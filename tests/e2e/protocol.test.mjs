// RFB on the wire, against the running gateway.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startChromium } from './lib/browser.mjs';
import { startSandbox } from './lib/gateway.mjs';
import { until } from './lib/process.mjs';
import { Viewer, openSocket } from './lib/rfb.mjs';
import { openNoVnc } from './lib/viewers.mjs';
import { ENCODING, FENCE, MESSAGE } from './lib/wire.mjs';

const untilUpdates = (viewer, count) => until(`update ${count}`, () => viewer.updates[count - 1]);

test('the protocol', async (t) => {
  const { x, painter, gateway } = await startSandbox(t);
  const manual = (t) => Viewer.connect(t, gateway.socketUrl(), { manual: true });
  await painter.open(0, [0, 0, 800, 600]);
  await painter.open(1, [0, 0, 4, 4], 'flat', 0xff8000);

  for (const [version, choice, replies] of [
    ['003', '', [0, 0, 0, 1]],
    ['007', '\x01', [1, 1]],
    ['008', '\x01', [1, 1, 0, 0, 0, 0]],
  ]) {
    await t.test(`version 3.${Number(version)}, a byte at a time`, async (t) => {
      const socket = await openSocket(t, gateway.socketUrl());
      for (const byte of Buffer.from(`RFB 003.${version}\n${choice}\x01`))
        socket.send(Buffer.of(byte));
      assert.equal(String(await socket.input.read(12)), 'RFB 003.008\n');
      assert.deepEqual(
        [...(await socket.input.read(replies.length + 4))],
        [...replies, 3, 32, 2, 88],
      );
    });
  }

  await t.test('a viewer gets nothing until it asks, and then only where it asked', async (t) => {
    const viewer = await manual(t);
    await viewer.sync();
    assert.deepEqual(viewer.updates, []);
    viewer.request(false, [790, 590, 100, 100]);
    const [{ x, y, width, height }, ...more] = await untilUpdates(viewer, 1);
    assert.deepEqual([x, y, width, height, more], [790, 590, 10, 10, []]);
  });

  for (const [name, format, bytes] of [
    ['red at shift 0', { shift: [0, 8, 16] }, 'ff8000'],
    ['red at shift 16', { shift: [16, 8, 0] }, '0080ff'],
    ['big-endian', { bigEndian: true, shift: [24, 16, 8] }, 'ff8000'],
    [
      '16-bit big-endian',
      { bits: 16, depth: 16, bigEndian: true, max: [31, 63, 31], shift: [11, 5, 0] },
      'fc00',
    ],
    ['a colour map', { bits: 8, depth: 8, trueColour: false, shift: [0, 0, 0] }, '27'],
  ]) {
    await t.test(`a pixel in ${name}`, async (t) => {
      const viewer = await manual(t);
      viewer.bytesPerPixel = (format.bits ?? 32) / 8;
      viewer.send(MESSAGE.format(format), MESSAGE.request(false, [1, 1, 1, 1]));
      const [{ data }] = await untilUpdates(viewer, 1);
      assert.equal(data.subarray(0, 3).toString('hex'), bytes);
      if (format.trueColour === false) {
        assert.equal(
          viewer.notices[0].colours.subarray(6 * 0x27, 6 * 0x28).toString('hex'),
          'ffff92480000',
        );
      }
    });
  }

  await t.test('continuous updates come unasked, and end when turned off', async (t) => {
    const viewer = await manual(t);
    const ends = () => viewer.notices.filter(({ type }) => type === 150).length;
    viewer.setEncodings(['tight', 'fence', 'continuousUpdates']);
    await until('the offer', () => ends() === 1);
    viewer.send(MESSAGE.continuous(true, [0, 0, 800, 600]));
    await painter.untilShownBy(viewer);
    await painter.ask('draw', 0, 100, 100, 50, 50, 'noise', 1, 0, 0);
    await painter.untilShownBy(viewer);

    viewer.send(MESSAGE.continuous(false, [0, 0, 0, 0]));
    await until('the end', () => ends() === 2);
    const count = viewer.updates.length;
    await painter.ask('draw', 0, 100, 100, 50, 50, 'noise', 2, 0, 0);
    await painter.untilShownBy(await Viewer.connect(t, gateway.socketUrl()));
    await viewer.sync();
    assert.equal(viewer.updates.length, count);
  });

  await t.test(
    'a fence comes back without unknown flags, and SyncNext waits for the next message',
    async (t) => {
      const viewer = await manual(t);
      viewer.send(MESSAGE.fence(FENCE.request | 0x100 | FENCE.syncNext, Buffer.from('one')));
      await painter.untilShownBy(await Viewer.connect(t, gateway.socketUrl()));
      assert.deepEqual(viewer.notices, []);
      viewer.send(MESSAGE.format({ shift: [0, 8, 16] }));
      const { flags, payload } = await until('the fence', () => viewer.notices[0]);
      assert.deepEqual([flags, String(payload)], [FENCE.syncNext, 'one']);
    },
  );

  await t.test('a request to resize is refused', async (t) => {
    const viewer = await Viewer.connect(t, gateway.socketUrl(), {
      encodings: ['tight', 'extendedDesktopSize'],
    });
    await painter.untilShownBy(viewer);
    viewer.send(MESSAGE.resize(640, 480));
    await until('the refusal', () => viewer.rects('extendedDesktopSize').length === 2);
    const answers = viewer.rects('extendedDesktopSize').map(({ x, y, width }) => [x, y, width]);
    assert.deepEqual(answers, [
      [0, 0, 800],
      [1, 1, 800],
    ]);
  });

  await t.test('a bad message closes that viewer, and says why', async (t) => {
    for (const [message, reason] of [
      [Buffer.of(99), /message type 99/],
      [MESSAGE.format({ shift: [200, 8, 0] }), /red .*shift 200/],
      [MESSAGE.encodings(Array(300).fill(0)), /300 encodings.*limit is 256/],
    ]) {
      const viewer = await manual(t);
      viewer.send(message);
      const closure = await viewer.socket.untilClosed();
      assert.equal(closure.code, 1002);
      assert.match(closure.reason, reason);
    }
  });

  await t.test(
    'the cursor comes with its alpha and hot spot, and stays out of the picture',
    async (t) => {
      const viewer = await Viewer.connect(t, gateway.socketUrl(), {
        encodings: ['tight', 'cursor', 'alphaCursor'],
      });
      const stock = await openNoVnc(t, await startChromium(t), '1.7', gateway.socketUrl());
      await painter.ask('cursor', 0, 20, 0x80400000);
      viewer.send(MESSAGE.pointer(300, 300));
      const cursor = await until('the cursor', () =>
        viewer.rects('alphaCursor').find(({ width }) => width === 20),
      );
      assert.deepEqual(
        [cursor.x, cursor.y, cursor.data.subarray(4, 8).toString('hex')],
        [3, 5, '40000080'],
      );
      await stock.page.waitForFunction(() =>
        / 3 5, /.test(document.querySelector('canvas').style.cursor),
      );
      await painter.untilShownBy(viewer);

      await painter.ask('cursor', 0, 600, 0xff000000);
      await until('a cropped cursor', () => viewer.rects('alphaCursor').at(-1).width === 256);
    },
  );

  await t.test(
    'a new size reaches those who can take it, and the others learn why not',
    async (t) => {
      const connect = (...more) =>
        Viewer.connect(t, gateway.socketUrl(), { encodings: ['tight', ...more] });
      const [plain, extended, neither] = [
        await connect('desktopSize'),
        await connect('desktopSize', 'extendedDesktopSize'),
        await connect(),
      ];
      await painter.untilShownBy(plain, extended, neither);
      await x.resize(640, 400);
      await painter.untilShownBy(plain, extended);
      assert.deepEqual(extended.rects('desktopSize'), []);
      const sized = extended.updates.filter(
        (rects) => rects[0].encoding === ENCODING.extendedDesktopSize,
      );
      assert.deepEqual(
        sized.map((rects) => rects.length),
        [1, 1],
      );
      assert.match((await neither.socket.untilClosed()).reason, /DesktopSize/);
    },
  );
});
