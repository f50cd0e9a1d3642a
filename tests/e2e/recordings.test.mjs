// What a recording holds and what it leaves out, its links, and what a crash or a full disk leaves.
import assert from 'node:assert/strict';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { MARKER } from './lib/desks.mjs';
import { BINARY, startGateway, startSandbox } from './lib/gateway.mjs';
import { startPainter } from './lib/painter.mjs';
import { run, temporaryFolder, until } from './lib/process.mjs';
import {
  BLUE,
  GREEN,
  YELLOW,
  countColour,
  decodeFrames,
  follow,
  hasColourAt,
  isCurtain,
  paintUntilEnd,
  parseLines,
  probeDuration,
  record,
  shows,
  startRecordingSandbox,
  story,
} from './lib/recordings.mjs';
import { Viewer } from './lib/rfb.mjs';
import { LOCKED, beginPrivateTurn, showSecret } from './lib/turns.mjs';

test('recordings', async (t) => {
  const { x, painter, gateway, folder } = await startRecordingSandbox(t, {
    flags: ['--allow-commands'],
    x: { size: '640x400' },
  });
  await painter.open(0, [0, 0, 640, 400], 'flat', GREEN);
  await painter.ask('focus', 0);
  await painter.ask('cursor', 0, 24, 0xff000000 + YELLOW);

  await t.test(
    'show the screen and the pointer, with a line for each deed and no text',
    async (t) => {
      const recording = await record(t, gateway, { label: 'A "run"\n' });
      await gateway.act(
        { type: 'click', x: 300, y: 200, modifiers: 'shift' },
        { type: 'type', text: 'hunter2' },
        { type: 'key', keys: 'ctrl+F9' },
      );
      await gateway.api('PUT', '/clipboard', { text: 'hunter3' });
      const run = (command) => gateway.api('POST', '/commands', { command });
      const ids = [
        (await run(['/bin/sh', '-c', 'exit 3', 'hunter4'])).id,
        (await run('A=hunter5 true')).id,
      ];
      await gateway.api('POST', '/launch', { command: ['true', 'hunter6'] });
      await gateway.expectError([409, 'still_recording'], 'DELETE', recording.path);
      await painter.open(1, [20, 20, 60, 60], 'flat', BLUE);
      await x.tool('xdotool', 'mousemove', 500, 300);
      await gateway.screenshot(); // by now the gateway has heard of both
      const [stopped, again] = await Promise.all([recording.stop(), recording.stop()]);
      assert.deepEqual(again, stopped);
      assert.deepEqual(
        [stopped.state, stopped.cause, stopped.label],
        ['stopped', 'requested', 'A "run"\n'],
      );

      const lines = await recording.lines();
      assert.deepEqual(lines[0], {
        version: 1,
        id: recording.id,
        started_at: stopped.started_at,
        label: stopped.label,
        window: null,
      });
      assert.deepEqual(story(lines), [
        'action click 300 200',
        'action type',
        'action key',
        `command ${ids[0]} sh`,
        `command_ended ${ids[0]} 3`,
        `command ${ids[1]}`,
        `command_ended ${ids[1]} 0`,
        'launch true',
        'end stopped requested',
      ]);
      const frames = await recording.frames();
      const last = frames.at(-1);
      assert.ok(frames[0].t === 0 && shows(GREEN)(frames[0]) && !shows(BLUE)(frames[0]));
      assert.ok(hasColourAt(frames[0], 328, 206, YELLOW), 'the pointer starts in the middle');
      assert.ok(hasColourAt(last, 50, 50, BLUE) && hasColourAt(last, 508, 306, YELLOW));
      assert.ok(countColour(last, YELLOW) <= 24 * 24, 'the pointer has left a trace');
      const video = join(folder, recording.id, 'video.mp4');
      assert.equal(await probeDuration(t, video), stopped.duration_s);
      assert.ok(Math.abs(lines.at(-1).t - stopped.duration_s) < 1);
      const { offset } = lines.find(({ type }) => type === 'keyframe');
      assert.equal(readFileSync(video).toString('latin1', offset + 4, offset + 8), 'moof');
      await painter.ask('close', 1);
    },
  );

  await t.test('show a private turn as the curtain, and tell only that it happened', async (t) => {
    const recording = await record(t, gateway);
    const { key } = await gateway.api('POST', '/links', { role: 'control', label: 'hunter7' });
    const driver = await Viewer.connect(t, gateway.socketUrl(key));
    await gateway.api('POST', '/commands', {
      command: ['cat'],
      background: true,
      timeout_s: 1,
      keep_stdin_open: true,
    });
    await beginPrivateTurn(gateway, driver);
    await showSecret(painter);
    driver.click(150, 150);
    const late = await record(t, gateway);
    await gateway.expectError(LOCKED, 'POST', '/recordings', { window: 'active' });
    await recording.untilLater(2);
    await painter.ask('close', 1);
    await gateway.api('POST', '/control/release');
    await recording.untilLastFrame('the screen', shows(GREEN));
    await Promise.all([recording.stop(), late.stop()]);

    const lines = await recording.lines();
    assert.deepEqual(story(lines).slice(1), [
      'request pending Sign in',
      'turn person true',
      'turn agent',
      'request cancelled',
      'end stopped requested',
    ]);
    const [begin, end] = lines.filter(({ type }) => type === 'turn').map((line) => line.t);
    const frames = await recording.frames();
    const curtains = frames.filter(isCurtain);
    assert.ok(curtains[0].t <= begin + 0.002 && curtains.length <= 3);
    assert.ok(frames.every((frame) => frame.t < begin || frame.t >= end || isCurtain(frame)));
    const lateFrames = await late.frames();
    assert.ok(isCurtain(lateFrames[0]));
    assert.ok(![...frames, ...lateFrames].some(shows(MARKER)));
  });

  await t.test('follow the stream, or hold one window and no other until it closes', async (t) => {
    const window = await painter.openApp(2, [40, 40, 201, 151], 'flat', BLUE);
    const other = startPainter(t, x.display);
    await other.open(3, [100, 100, 400, 280], 'flat', MARKER);
    const [one, all] = [await record(t, gateway, { window }), await record(t, gateway)];
    await gateway.api('PATCH', '/stream', { window });
    await all.untilLastFrame('the window', (frame) => frame.width === 202 && shows(BLUE)(frame));
    const streamed = await record(t, gateway);
    await gateway.api('DELETE', '/stream');
    await gateway.untilEvent({
      type: 'recording_ended',
      recording: streamed.id,
      cause: 'stream_ended',
    });
    assert.ok(!(await streamed.frames()).some(shows(MARKER)));
    await gateway.api('POST', '/stream', {});
    await all.untilLastFrame('the desktop', (frame) => frame.width === 640 && shows(MARKER)(frame));
    await all.stop();

    await gateway.act({ type: 'move', x: 50, y: 60 }, { type: 'move', x: 600, y: 20 });
    await painter.ask('resize', 2, 400, 300);
    await one.untilLastFrame(
      'the new size',
      (frame) => frame.width === 400 && hasColourAt(frame, 390, 290, BLUE),
    );
    await painter.ask('hide', 2);
    await one.untilLastFrame('a blank', (frame) => !shows(BLUE)(frame));
    await painter.ask('show', 2);
    await one.untilLastFrame('the window again', shows(BLUE));
    await painter.ask('close', 2);
    await gateway.untilEvent({
      type: 'recording_ended',
      recording: one.id,
      cause: 'window_closed',
    });
    assert.ok(!(await one.frames()).some((frame) => shows(MARKER)(frame) || shows(GREEN)(frame)));
    assert.deepEqual(story(await one.lines()), [
      'action move 10 20',
      'action move',
      'end stopped window_closed',
    ]);
  });

  await t.test('have links that open nothing else, and that end', async (t) => {
    const [{ id }, other] = (await gateway.api('GET', '/recordings')).recordings;
    const makeLink = (fields) =>
      gateway.api('POST', '/links', { role: 'view', recording: id, ...fields });
    const get = async (path, { key }, headers) =>
      gateway.request(path, { headers: { 'X-Auth-Token': key, ...headers } });
    const statusOf = async (link) => (await get('/replay/video.mp4', link)).status;
    const [link, brief, revoked] = [
      await makeLink(),
      await makeLink({ ttl_s: 0.05 }),
      await makeLink(),
    ];
    assert.equal(link.url, `${gateway.url}/replay.html#key=${link.key}`);
    assert.equal(Math.round((Date.parse(link.expires_at) - Date.now()) / 3600e3), 24);
    await gateway.api('DELETE', '/stream');
    await gateway.api('POST', '/stream', {});

    const part = await get('/replay/video.mp4', link, { Range: 'bytes=4-7' });
    assert.deepEqual(
      [part.status, part.text, part.headers['porthole-recording-state']],
      [206, 'ftyp', 'stopped'],
    );
    assert.equal(parseLines((await get('/replay/timeline.jsonl', link)).text)[0].id, id);
    for (const path of [
      '/replay',
      '/replay/stop',
      `/replay/../${other.id}/video.mp4`,
      '/files?path=a',
    ])
      assert.ok((await get(path, link)).status >= 400, path);
    const bearer = { Authorization: `Bearer ${link.key}` };
    await gateway.expectError(
      [401, 'unauthorized'],
      'GET',
      `/recordings/${id}/video.mp4`,
      undefined,
      bearer,
    );
    await assert.rejects(Viewer.connect(t, gateway.socketUrl(link.key)));
    assert.equal(await statusOf((await gateway.api('GET', '/stream')).links.control), 401);
    await gateway.expectError([400, 'bad_request', /view/], 'POST', '/links', {
      role: 'control',
      recording: id,
    });
    for (const recording of ['absent', '..', ''])
      await gateway.expectError([404, 'recording_not_found'], 'POST', '/links', {
        role: 'view',
        recording,
      });

    await gateway.untilEvent({ type: 'link_expired', link: brief.id });
    await gateway.api('DELETE', `/links/${revoked.id}`);
    assert.deepEqual(await Promise.all([link, brief, revoked].map(statusOf)), [200, 401, 401]);
    await gateway.api('DELETE', `/recordings/${id}`);
    assert.deepEqual([await statusOf(link), existsSync(join(folder, id))], [401, false]);
  });

  await t.test('are made and fetched with commands', async (t) => {
    const say = async (...words) => {
      const { status, stdout, stderr } = await gateway.command(words);
      assert.equal(status, 0, stderr);
      return stdout.trim();
    };
    const id = await say('recordings', 'start', '--label', 'mine');
    await say('recordings', 'stop', id);
    assert.match(await say('recordings'), new RegExp(`^${id} +stopped .* mine$`, 'm'));
    assert.match(await say('link', 'new', '--recording', id), /replay\.html#key=\w+$/);
    const copy = join(temporaryFolder(t), 'copy');
    await say('recordings', 'get', id, copy);
    for (const name of ['video.mp4', 'timeline.jsonl'])
      assert.deepEqual(readFileSync(join(copy, name)), readFileSync(join(folder, id, name)));
    await say('recordings', 'remove', id);
    assert.match(
      (await gateway.command(['recordings', 'stop', id])).stderr,
      /no recording has that id/,
    );
  });

  await t.test('of version 1 open whole, also as an editor saves them', async (t) => {
    const sample = 'tests/samples/recording-v1';
    const text = readFileSync(`${sample}/timeline.jsonl`, 'utf8');
    for (const id of ['clean', 'edited']) cpSync(sample, join(folder, id), { recursive: true });
    writeFileSync(
      join(folder, 'edited/timeline.jsonl'),
      `\ufeff${text.replaceAll('\n', '\r\n\r\n')}`,
    );
    const clean = follow(t, gateway, 'clean');
    const { started_at, label } = parseLines(text)[0];
    const duration_s = await probeDuration(t, `${sample}/video.mp4`);
    for (const found of [await clean.describe(), await follow(t, gateway, 'edited').describe()])
      assert.deepEqual(found, { ...found, state: 'stopped', started_at, label, duration_s });
    assert.ok((await clean.frames()).some(isCurtain));
  });
});

test('a kill leaves the video up to its last moments, and the next start shows no private turn', async (t) => {
  const options = { flags: ['--record'], x: { size: '320x200' } };
  const { x, painter, gateway, folder } = await startRecordingSandbox(t, options);
  const [{ id }] = await until('the recording', async () => {
    const { recordings } = await gateway.api('GET', '/recordings');
    return recordings[0]?.duration_s > 0 && recordings;
  });
  const recording = follow(t, gateway, id);
  await painter.open(0, [0, 0, 320, 200], 'flat', BLUE);
  await recording.untilLastFrame('the window', shows(BLUE));
  await recording.untilLater(1.5);
  const { size } = await recording.describe();
  await recording.untilLater(1.5);
  const still = await recording.describe();
  assert.equal(still.size, size);
  const video = join(folder, id, 'video.mp4');
  const last = (await decodeFrames(t, video)).at(-1);
  assert.ok(shows(BLUE)(last) && last.t > still.duration_s - 0.1);

  await beginPrivateTurn(gateway, await Viewer.connect(t, gateway.socketUrl()));
  await showSecret(painter);
  await recording.untilLastFrame('the curtain', isCurtain);
  gateway.expectedStatus = await gateway.child.stop('SIGKILL');
  const next = await startGateway(t, x.display, gateway.flags.slice(2));
  const interrupted = await next.api('POST', `/recordings/${id}/stop`);
  assert.equal(interrupted.state, 'interrupted');
  assert.ok(
    interrupted.duration_s >= still.duration_s && isCurtain((await decodeFrames(t, video)).at(-1)),
  );

  const [{ id: nextId }] = await until('two recordings', async () => {
    const { recordings } = await next.api('GET', '/recordings');
    return recordings.length === 2 && recordings;
  });
  assert.equal(await next.child.stop(), 0);
  assert.ok((await decodeFrames(t, join(folder, nextId, 'video.mp4'))).every(isCurtain));
  const lines = parseLines(readFileSync(join(folder, nextId, 'timeline.jsonl'), 'utf8'));
  assert.deepEqual(story(lines), [
    'request pending Sign in',
    'turn person true',
    'end stopped shutdown',
  ]);
});

test('a full disk ends a recording and keeps what was written, while viewers go on', async (t) => {
  const mount = 'mount -t tmpfs -o size=600k none "$0" && exec "$@"';
  const { painter, gateway } = await startRecordingSandbox(t, {
    wrapperFor: (folder) => ['unshare', '--map-root-user', '--mount', 'sh', '-c', mount, folder],
  });
  await painter.open(0, [0, 0, 800, 600], 'flat', BLUE);
  const viewer = await Viewer.connect(t, gateway.socketUrl());
  const recording = await record(t, gateway);
  const event = await paintUntilEnd(painter, gateway);
  assert.deepEqual([event.state, event.cause], ['failed', 'disk_full']);
  await gateway.expectError(
    [507, 'recording_failed', /No space/],
    'POST',
    `${recording.path}/stop`,
  );
  await recording.untilLine('the end', ({ cause }) => cause === 'disk_full');
  assert.ok(shows(BLUE)((await recording.frames())[0]));
  await painter.untilShownBy(viewer);
  await until(
    'its removal',
    async () => (await gateway.call('DELETE', recording.path)).status === 204,
  );
});

test('recordings are off without a folder, and bad flags are refused', async (t) => {
  const { gateway } = await startSandbox(t);
  const off = [403, 'recordings_off', /--record-dir/];
  await gateway.expectError(off, 'POST', '/recordings', {});
  await gateway.expectError(off, 'POST', '/links', { role: 'view', recording: 'any' });
  for (const [message, ...flags] of [
    [/needs --record-dir/, '--record'],
    [/such as 200M/, '--record-max-size', '12'],
    [/cannot keep recordings in/, '--record-dir', '/dev/null/below'],
  ])
    assert.match(
      (await run(t, BINARY, ['serve', '--display', gateway.display, ...flags])).stderr,
      message,
    );
});
