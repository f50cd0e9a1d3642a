// Gateways that record, and what ffmpeg makes of their files.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startSandbox } from './gateway.mjs';
import { crop } from './painter.mjs';
import { output, run, temporaryFolder, until } from './process.mjs';
import { PADLOCK } from './turns.mjs';

/** `wrapperFor` gives the command line that runs the gateway, from its --record-dir. */
export async function startRecordingSandbox(scope, { flags = [], wrapperFor, ...options } = {}) {
  const folder = temporaryFolder(scope);
  const all = {
    flags: ['--record-dir', folder, ...flags],
    wrapper: wrapperFor?.(folder),
    ...options,
  };
  return { folder, ...(await startSandbox(scope, all)) };
}

export const parseLines = (text) => text.trimEnd().split('\n').map(JSON.parse);

const probe = async (scope, video, entries) =>
  JSON.parse(
    await output(scope, 'ffprobe', ['-v', 'error', '-show_entries', entries, '-of', 'json', video]),
  );

export const probeDuration = async (scope, video) =>
  Number((await probe(scope, video, 'format=duration')).format.duration);

/** Every frame of a video, as a picture with its time `t`. It fails if ffmpeg has any complaint. */
export async function decodeFrames(scope, video) {
  const { frames } = await probe(scope, video, 'frame=pts_time,width,height');
  // ffmpeg would stretch every frame to the size of the first.
  const [width, height] = ['width', 'height'].map((side) =>
    Math.max(...frames.map((frame) => frame[side])),
  );
  const raw = join(temporaryFolder(scope), 'frames');
  const words = `-vf pad=${width}:${height} -fps_mode passthrough -enc_time_base -1 -pix_fmt rgb24 -f rawvideo`;
  const ffmpeg = await run(scope, 'ffmpeg', [
    '-v',
    'warning',
    '-i',
    video,
    ...words.split(' '),
    raw,
  ]);
  assert.deepEqual([ffmpeg.status, ffmpeg.stderr], [0, '']);
  const rgb = readFileSync(raw);
  return frames.map((frame, i) => ({
    t: Number(frame.pts_time),
    ...crop({ width, rgb }, [0, i * height, frame.width, frame.height]),
  }));
}

const isNear = (rgb, at, colour) =>
  Math.abs(rgb[at] - (colour >> 16)) < 24 &&
  Math.abs(rgb[at + 1] - ((colour >> 8) & 255)) < 24 &&
  Math.abs(rgb[at + 2] - (colour & 255)) < 24;

export const hasColourAt = ({ width, rgb }, x, y, colour) =>
  isNear(rgb, 3 * (y * width + x), colour);

export function countColour({ rgb }, colour) {
  let count = 0;
  for (let at = 0; at < rgb.length; at += 3) count += isNear(rgb, at, colour);
  return count;
}

export const [GREEN, BLUE, YELLOW] = [0x20c040, 0x2040d0, 0xf0e020];
export const shows = (colour) => (frame) => countColour(frame, colour) > 300;
export const isCurtain = (frame) =>
  shows(PADLOCK)(frame) && countColour(frame, 0) > frame.width * frame.height - 80 * 80;

/** The lines that tell what happened, without their times. */
export const story = (lines) =>
  lines
    .filter(({ type }) => type && !/^(size|keyframe|idle)$/.test(type))
    .map((line) => Object.values(line).slice(1).join(' ').trim());

/** Keeps the screen changing until a recording has ended, and gives that event. */
export function paintUntilEnd(painter, gateway) {
  let seed = 0;
  return until('the end', async () => {
    await painter.ask('draw', 0, 0, 0, 800, 600, 'noise', seed++, 0, 0);
    return (await gateway.api('GET', '/events')).events.find(
      ({ type }) => type === 'recording_ended',
    );
  });
}

/** Starts a recording, and gives the ways to look at it. */
export async function record(scope, gateway, fields = {}) {
  const { id } = await gateway.api('POST', '/recordings', fields);
  return follow(scope, gateway, id);
}

export function follow(scope, gateway, id) {
  const path = `/recordings/${id}`;
  const fetched = join(temporaryFolder(scope), 'video.mp4');
  const describe = () => gateway.api('GET', path);
  const lines = async () => parseLines((await gateway.call('GET', `${path}/timeline.jsonl`)).text);
  async function frames() {
    writeFileSync(fetched, (await gateway.call('GET', `${path}/video.mp4`)).bytes);
    return decodeFrames(scope, fetched);
  }
  return {
    id,
    path,
    describe,
    lines,
    frames,
    stop: () => gateway.api('POST', `${path}/stop`),
    untilLine: (what, test) => until(`a line for ${what}`, async () => (await lines()).find(test)),
    untilLastFrame: (what, test) => until(what, async () => test((await frames()).at(-1))),
    /** Waits until the video has grown by this many seconds. */
    async untilLater(seconds) {
      const due = (await describe()).duration_s + seconds;
      await until(`a duration of ${due} s`, async () => (await describe()).duration_s >= due);
    },
  };
}
