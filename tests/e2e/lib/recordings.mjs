// Gateways that record, and what ffmpeg makes of their files.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startSandbox } from './gateway.mjs';
import { output, run, temporaryFolder, until } from './process.mjs';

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

/** Every frame of a video, as a picture with its time `t`. It fails if ffmpeg has any complaint. */
export async function decodeFrames(scope, video) {
  const folder = temporaryFolder(scope);
  const words = '-autoscale 0 -fps_mode passthrough -enc_time_base -1 -frame_pts 1'.split(' ');
  const ffmpeg = await run(scope, 'ffmpeg', [
    '-v',
    'warning',
    '-i',
    video,
    ...words,
    `${folder}/%09d.ppm`,
  ]);
  assert.deepEqual([ffmpeg.status, ffmpeg.stderr], [0, '']);
  return readdirSync(folder).map((name) => {
    const bytes = readFileSync(join(folder, name));
    const [head, width, height] = /^P6\s(\d+) (\d+)\s255\s/.exec(bytes.toString('latin1', 0, 30));
    return {
      t: parseInt(name) / 1000,
      width: +width,
      height: +height,
      rgb: bytes.subarray(head.length),
    };
  });
}

export const probeDuration = async (scope, video) =>
  Number(
    await output(scope, 'ffprobe', [
      '-v',
      'error',
      '-show_entries',
      'format=duration',
      '-of',
      'csv=p=0',
      video,
    ]),
  );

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
