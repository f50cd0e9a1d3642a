// Recordings at their limits, and while the disk or the display fails.
import assert from 'node:assert/strict';
import { rmSync, truncateSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join, resolve } from 'node:path';
import { test } from 'node:test';
import { openPage } from './lib/channel.mjs';
import { startPainter } from './lib/painter.mjs';
import { temporaryFolder, until } from './lib/process.mjs';
import {
  BLUE,
  GREEN,
  decodeFrames,
  hasColourAt,
  isCurtain,
  paintUntilEnd,
  record,
  shows,
  startRecordingSandbox,
  story,
} from './lib/recordings.mjs';
import { Viewer } from './lib/rfb.mjs';
import { beginPrivateTurn } from './lib/turns.mjs';
import { startXvfb } from './lib/xserver.mjs';

/** A sandbox with a blue screen, whose gateway's calls to the disk hang on request. */
async function startOnHangingDisk(t, flags) {
  const switches = temporaryFolder(t);
  const environment = {
    LD_PRELOAD: resolve('build/tests/hung_disk.so'),
    HUNG_DISK_FOLDER: switches,
    ASAN_OPTIONS: 'verify_asan_link_order=0',
  };
  const sandbox = await startRecordingSandbox(t, { environment, flags });
  await sandbox.painter.open(0, [0, 0, 800, 600], 'flat', BLUE);
  return {
    ...sandbox,
    hang: (call) => writeFileSync(join(switches, call), ''),
    resume: (call) => rmSync(join(switches, call)),
  };
}

test('a disk that hangs', { concurrency: 3 }, async (t) => {
  const SLOW = { type: 'recording_ended', state: 'failed', cause: 'disk_slow' };
  const FAILED = [507, 'recording_failed', /has not answered/];
  await Promise.all([
    t.test('ends a recording and keeps what was written, while viewers go on', async (t) => {
      const { painter, gateway, hang, resume } = await startOnHangingDisk(t);
      const viewer = await Viewer.connect(t, gateway.socketUrl());
      const recording = await record(t, gateway);
      hang('pwrite');
      await painter.ask('draw', 0, 0, 0, 800, 600, 'flat', GREEN, 0, 0);
      await painter.untilShownBy(viewer);
      assert.equal((await recording.describe()).state, 'recording');
      assert.match((await gateway.untilEvent(SLOW)).error, /has not answered/);
      await gateway.expectError(FAILED, 'POST', `${recording.path}/stop`);
      assert.equal((await recording.describe()).cause, 'disk_slow');
      assert.ok(shows(BLUE)((await recording.frames())[0]));

      resume('pwrite');
      await recording.untilLine('the end', ({ cause }) => cause === 'disk_slow');
      assert.ok(shows(GREEN)((await recording.frames()).at(-1)));
      assert.equal((await (await record(t, gateway)).stop()).state, 'stopped');
    }),

    t.test('at the last write fails the stop', async (t) => {
      const { gateway, hang } = await startOnHangingDisk(t);
      const recording = await record(t, gateway);
      hang('fdatasync');
      await gateway.expectError(FAILED, 'POST', `${recording.path}/stop`);
      await gateway.untilEvent(SLOW);
    }),

    t.test('lets the gateway stop, also as a command ends meanwhile', async (t) => {
      const { gateway, folder, hang } = await startOnHangingDisk(t, ['--allow-commands']);
      const { id } = await record(t, gateway);
      // The recorder waits 3 s for its files, and then 2 s for its threads.
      for (const seconds of ['3.5', '4.5'])
        await gateway.api('POST', '/commands', { command: ['sleep', seconds], background: true });
      hang('pwrite');
      assert.equal(await gateway.child.stop(), 0, gateway.child.stderr);
      assert.ok(shows(BLUE)((await decodeFrames(t, join(folder, id, 'video.mp4')))[0]));
    }),
  ]);
});

test('a recording stops at --record-max-size', async (t) => {
  const { painter, gateway } = await startRecordingSandbox(t, {
    flags: ['--record-max-size', '4M'],
  });
  await painter.open(0, [0, 0, 800, 600], 'flat', BLUE);
  const recording = await record(t, gateway);
  const { state, cause } = await paintUntilEnd(painter, gateway);
  assert.deepEqual([state, cause], ['stopped', 'size_limit']);
  const { size } = await recording.stop();
  assert.ok(size > 2 ** 20 && size <= 4 * 2 ** 20, `${size} bytes`);
  assert.ok(shows(BLUE)((await recording.frames())[0]));
});

test('recordings in trouble', async (t) => {
  const { x, painter, gateway, folder } = await startRecordingSandbox(t);
  await painter.open(0, [0, 0, 800, 600], 'flat', BLUE);

  await t.test('a download ends when its link is revoked', async (t) => {
    const recording = await record(t, gateway);
    await recording.stop();
    const size = 2 ** 28; // far more than the sockets hold
    truncateSync(join(folder, recording.id, 'video.mp4'), size);
    const link = await gateway.api('POST', '/links', { role: 'view', recording: recording.id });
    const headers = { 'X-Auth-Token': link.key };
    const response = await new Promise((resolve) =>
      get(`${gateway.url}/replay/video.mp4`, { headers, agent: false }, resolve),
    );
    assert.equal(Number(response.headers['content-length']), size);
    await gateway.api('DELETE', `/links/${link.id}`);
    await assert.rejects(response.toArray(), /aborted/);
  });

  await t.test('a resize of the desktop is followed', async (t) => {
    const recording = await record(t, gateway);
    for (const [width, height] of [
      [400, 300],
      [800, 600],
    ]) {
      await x.resize(width, height);
      await recording.untilLastFrame(
        `${width}x${height}`,
        (frame) => frame.width === width && hasColourAt(frame, width - 40, height - 40, BLUE),
      );
    }
    await recording.stop();
    const sizes = (await recording.lines()).filter(({ type }) => type === 'size');
    assert.deepEqual(
      sizes.map(({ width, height }) => `${width}x${height}`),
      ['800x600', '400x300', '800x600'],
    );
  });

  await t.test('a frozen X server holds up neither the time, a start nor a stop', async (t) => {
    const [first, second] = [await record(t, gateway), await record(t, gateway)];
    await painter.ask('draw', 0, 0, 0, 100, 100, 'noise', 1, 0, 0);
    await painter.ask('grab');
    await first.untilLater(2);
    assert.equal((await first.stop()).state, 'stopped');
    const late = await record(t, gateway);
    await painter.ask('draw', 0, 0, 0, 800, 600, 'flat', GREEN, 0, 0);
    await painter.ask('ungrab');
    for (const recording of [second, late]) {
      await recording.untilLastFrame('the screen', shows(GREEN));
      await recording.stop();
    }
  });

  await t.test('the curtain goes with the turn, also from a window that is hidden', async (t) => {
    const window = await painter.openApp(1, [200, 200, 200, 200], 'flat', BLUE);
    const recording = await record(t, gateway, { window });
    await beginPrivateTurn(gateway, await Viewer.connect(t, gateway.socketUrl()));
    await recording.untilLastFrame('the curtain', isCurtain);
    await painter.ask('hide', 1);
    await recording.untilLater(1);
    await gateway.api('POST', '/control/release');
    await recording.untilLastFrame('a blank', (frame) => !isCurtain(frame) && !shows(BLUE)(frame));
    await recording.stop();
  });

  await t.test("a lost display ends a window's recording, and the others go on", async (t) => {
    const window = await painter.openApp(2, [200, 200, 200, 200], 'flat', BLUE);
    const [one, all] = [await record(t, gateway, { window }), await record(t, gateway)];
    await x.crash();
    await gateway.untilEvent({ type: 'recording_ended', recording: one.id });
    assert.deepEqual(story(await one.lines()), ['end stopped display_lost']);
    await all.untilLastFrame('a blank', (frame) => !shows(GREEN)(frame));
    await startXvfb(t, { display: x.display, size: '320x200' });
    await startPainter(t, x.display).open(0, [0, 0, 320, 200], 'flat', GREEN);
    await all.untilLastFrame('the new one', (frame) => frame.width === 320 && shows(GREEN)(frame));
    assert.equal((await all.stop()).cause, 'requested');
  });
});

test('a private turn ends once the window that had its last key is gone', async (t) => {
  const { x, painter, gateway } = await startRecordingSandbox(t);
  await painter.open(0, [0, 0, 800, 600], 'flat', BLUE);
  const popup = await painter.openApp(1, [0, 0, 200, 200], 'flat', GREEN);
  // The painter answers no ping, as a window that is closing does not.
  await x.tool(
    'xprop',
    '-id',
    popup,
    ...'-f WM_PROTOCOLS 32a -set WM_PROTOCOLS _NET_WM_PING'.split(' '),
  );
  await painter.ask('focus', 1);
  const recording = await record(t, gateway);
  const person = await openPage(t, gateway, { key: gateway.keys.control });
  person.say('take_over', { private: true });
  await gateway.untilControl({ private: true });
  person.viewer.type('a');
  await painter.expectTyped('a');
  person.say('done');
  await recording.untilLater(1);
  assert.equal((await gateway.api('GET', '/control')).private, true);
  await painter.ask('close', 1);
  // Without a new ping, the gateway would wait for 10 s from the key.
  await until('the end', async () => !(await gateway.api('GET', '/control')).private, 5000);
});
