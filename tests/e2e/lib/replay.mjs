// <porthole-replay> in a browser, real recordings for it, and servers for their files.
import assert from 'node:assert/strict';
import {
  appendFileSync,
  createReadStream,
  existsSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { basename, extname, join } from 'node:path';
import { temporaryFolder, until } from './process.mjs';
import { startRecordingSandbox } from './recordings.mjs';
import { visit } from './view.mjs';
import { listenOnLoopback } from './viewers.mjs';

export const COLOURS = { red: 0xd03020, green: 0x20b040, blue: 0x2040d0, black: 0x000000 };

/** The name of the colour that these red, green and blue values are near, or else the values. */
export function nameOf(rgb) {
  const isNear = (colour) =>
    rgb.every((value, i) => Math.abs(value - ((colour >> (16 - 8 * i)) & 255)) < 40);
  return Object.keys(COLOURS).find((name) => isNear(COLOURS[name])) ?? rgb.join();
}

/** Runs in the page. Gives the colour near the top left of the picture, and the picture's size. */
export function lookAt(replay) {
  const video = replay.shadowRoot.querySelector('video');
  const context = document.createElement('canvas').getContext('2d');
  context.drawImage(video, 0, 0, 100, 100);
  const rgb = [...context.getImageData(15, 15, 1, 1).data.slice(0, 3)];
  return {
    rgb,
    size: `${video.videoWidth}x${video.videoHeight}`,
    isReady: video.readyState >= 2 && !video.seeking,
  };
}

/** A sandbox with a red screen, whose gateway can record. */
export async function startRedSandbox(scope, flags = []) {
  const { folder: root, ...sandbox } = await startRecordingSandbox(scope, { flags });
  await sandbox.painter.open(0, [0, 0, 800, 600], 'flat', COLOURS.red);
  const paint = (name) =>
    sandbox.painter.ask('draw', 0, 0, 0, 800, 600, 'flat', COLOURS[name], 0, 0);
  const link = (recording, fields) =>
    sandbox.gateway.api('POST', '/links', { role: 'view', recording, ...fields });
  return { ...sandbox, root, paint, link };
}

/** The whole lines of a recording's timeline. */
export const linesIn = (folder) =>
  readFileSync(join(folder, 'timeline.jsonl'), 'utf8')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

export function replayIn(page) {
  const element = page.locator('porthole-replay');
  const read = (name) => element.evaluate((replay, key) => replay[key], name);
  const set = (fields) =>
    element.evaluate((replay, values) => void Object.assign(replay, values), fields);
  async function untilShows(colour, size) {
    let seen;
    await until(
      async () =>
        `${colour} ${size ?? ''}, not ${JSON.stringify(seen)} at ${await read('currentTime')} s, ${await read('state')}`,
      async () => {
        seen = await element.evaluate(lookAt);
        return seen.isReady && nameOf(seen.rgb) === colour && (size ?? seen.size) === seen.size;
      },
    );
  }
  return {
    page,
    element,
    read,
    set,
    untilShows,
    part: (id) => element.locator(`#${id}`),
    button: (name) => element.getByRole('button', { name, exact: true }),
    row: (name) => element.getByRole('option', { name }),
    says: (text) => element.getByText(text).waitFor(),
    untilState: (state) =>
      until(
        async () =>
          `the state ${state}, not ${await read('state')} at ${await read('currentTime')} s: ${await element.locator('#message').textContent()}`,
        async () => (await read('state')) === state,
      ),
    async expectAt(currentTime, colour, size) {
      await set({ currentTime });
      await untilShows(colour, size);
      assert.ok(Math.abs((await read('currentTime')) - currentTime) < 0.02);
    },
  };
}

export async function openReplay(scope, browser, url, { state = 'paused', ...options } = {}) {
  const replay = replayIn(await visit(scope, browser, url, options));
  await replay.untilState(state);
  return replay;
}

/**
 * A static server that knows ranges. At `/` it has a page that plays the folder with `player`, the
 * module's text. `sent` counts the video's bytes, and while `isDown` it answers 503.
 */
export async function serveFolder(scope, folder, player, more = '') {
  const site = { sent: 0, isDown: false };
  const texts = {
    '': `<!doctype html><html lang="en"><title>App</title><script type="module" src="player.js"></script>
      <porthole-replay folder="."></porthole-replay>${more}`,
    'player.js': player,
  };
  const server = createServer(({ url, headers }, response) => {
    const [name, path] = [basename(url), join(folder, basename(url))];
    response.setHeader('Access-Control-Allow-Origin', '*');
    if (name in texts) {
      response.setHeader('Content-Type', extname(name) ? 'text/javascript' : 'text/html');
      return response.end(texts[name]);
    }
    if (site.isDown || !existsSync(path)) return response.writeHead(site.isDown ? 503 : 404).end();
    const { size } = statSync(path);
    const [start, last = size] = (headers.range ?? '0').match(/\d+/g).map(Number);
    const end = Math.min(last, size - 1);
    if (start >= size) return response.writeHead(416, { 'Content-Range': `bytes */${size}` }).end();
    if (name === 'video.mp4') site.sent += end + 1 - start;
    response.writeHead(headers.range ? 206 : 200, {
      'Content-Range': `bytes ${start}-${end}/${size}`,
    });
    createReadStream(path, { start, end }).pipe(response);
  });
  site.url = `http://localhost:${await listenOnLoopback(scope, server)}/`;
  return site;
}

/**
 * Makes a long recording of a short one: its frames and lines `count` times over, with every time
 * multiplied by `stretch`. Gives the new folder, and how long one round takes.
 */
export function lengthen(scope, folder, { count, stretch = 1, filler = 0 }) {
  const video = readFileSync(join(folder, 'video.mp4'));
  const [head, ...lines] = linesIn(folder);
  const headerSize = lines.find(({ type }) => type === 'keyframe').offset;
  const durationAt = video.indexOf('mehd') + 8;
  const roundMs = Number(video.readBigUInt64BE(durationAt)) * stretch;
  const target = temporaryFolder(scope);
  const append = (name, data) => appendFileSync(join(target, name), data);
  video.writeBigUInt64BE(BigInt(roundMs * count), durationAt);
  writeFileSync(join(target, 'video.mp4'), video.subarray(0, headerSize));
  append('timeline.jsonl', `${JSON.stringify(head)}\n`);

  for (let round = 0; round < count; round++) {
    const frames = Buffer.from(video.subarray(headerSize));
    for (let at = 0; at < frames.length; at += frames.readUInt32BE(at)) {
      if (frames.toString('latin1', at + 4, at + 8) !== 'moof') continue;
      const [time, duration] = [frames.indexOf('tfdt', at) + 8, frames.indexOf('trun', at) + 16];
      frames.writeBigUInt64BE(
        BigInt(Number(frames.readBigUInt64BE(time)) * stretch + round * roundMs),
        time,
      );
      frames.writeUInt32BE(frames.readUInt32BE(duration) * stretch, duration);
    }
    append('video.mp4', frames);
    const move = (t) => (Math.round(1000 * t) * stretch + round * roundMs) / 1000;
    const moved = lines
      .filter(({ type }) => type !== 'end' || round === count - 1)
      .map((line) => ({
        ...line,
        t: move(line.t),
        ...(line.type === 'idle' && { since: move(line.since) }),
        ...(line.type === 'keyframe' && { offset: line.offset + round * frames.length }),
      }));
    const extra = Array.from({ length: filler }, () => ({
      t: move(0),
      type: 'action',
      action: 'key',
    }));
    append(
      'timeline.jsonl',
      [...extra, ...moved].map((line) => `${JSON.stringify(line)}\n`).join(''),
    );
  }
  return { folder: target, roundS: roundMs / 1000 };
}
