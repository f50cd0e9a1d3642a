// A recording of real browsing, and of a still screen, beside ffmpeg's x11grab.
import { execFileSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { RELEASE_BINARY, startGateway } from '../../tests/e2e/lib/gateway.mjs';
import { Child, output, temporaryFolder, until, withScope } from '../../tests/e2e/lib/process.mjs';
import { startXvfb } from '../../tests/e2e/lib/xserver.mjs';
import { PAGES, startBrowsing } from '../pages.mjs';
import { startProbe } from '../probe.mjs';
import { atLeast, median, percentile, timesLess, under } from '../report.mjs';
import { cpuMs } from '../usage.mjs';

const SIZE = '1280x800';
const STILL_S = 30;
const PAGE_S = 5;
const pages = PAGES[process.env.PAGES ?? 'reported'].filter((_, i) => i % 2 === 0);

const startRecorder = (scope, display, folder, ...flags) =>
  startGateway(scope, display, ['--record-dir', folder, ...flags], { binary: RELEASE_BINARY });

/** Each gives the process, its files, and when the video began. */
const RECORDERS = {
  async Porthole(scope, display, folder) {
    const gateway = await startRecorder(scope, display, folder, '--no-stream');
    const { id, started_at } = await gateway.api('POST', '/recordings', {});
    return {
      pid: gateway.child.pid,
      files: ['video.mp4', 'timeline.jsonl'].map((name) => join(folder, id, name)),
      startedMs: Date.parse(started_at),
      stop: () => gateway.child.stop(),
    };
  },

  async x11grab(scope, display, folder) {
    const video = join(folder, 'video.mp4');
    const words = `-nostats -f x11grab -framerate 30 -video_size ${SIZE} -i ${display} -c:v libx264 -preset ultrafast -pix_fmt yuv420p`;
    const ffmpeg = new Child(scope, 'ffmpeg', [...words.split(' '), video]);
    const [, start] = await ffmpeg.untilLog(/start: ([\d.]+),/);
    await until('its file', () => existsSync(video));
    return {
      pid: ffmpeg.pid,
      files: [video],
      startedMs: 1000 * start,
      stop: () => (ffmpeg.send('q'), ffmpeg.exited),
    };
  },
};

/** Records while `during` runs, and gives the cost with what that gave. */
async function record(scope, column, display, during) {
  const recorder = await RECORDERS[column](scope, display, temporaryFolder(scope));
  const size = () => recorder.files.reduce((sum, file) => sum + statSync(file).size, 0);
  await pause(2000);
  const before = { cpuMs: cpuMs(recorder.pid), ms: Date.now(), size: size() };
  const result = await during();
  const seconds = (Date.now() - before.ms) / 1000;
  const cores = (cpuMs(recorder.pid) - before.cpuMs) / 1000 / seconds;
  await recorder.stop();
  return { ...recorder, result, seconds, cores, size: size(), growth: size() - before.size };
}

/** On each page: a look, a move of the pointer, three turns of the wheel, and a rest. */
async function browse(scope, display, tab) {
  const folder = temporaryFolder(scope);
  const inDisplay = (command, ...words) => output(scope, command, words, { DISPLAY: display });
  const rests = [];
  for (const [i, page] of pages.entries()) {
    const due = pause(1000 * PAGE_S);
    await tab.open(page);
    await pause(1000);
    for (let turn = 0; turn < 3; turn++) {
      await inDisplay(
        'xdotool',
        'mousemove',
        600 + 40 * turn,
        400 + 20 * i,
        'click',
        '--repeat',
        2,
        5,
      );
      await pause(400);
    }
    await pause(1000);
    rests.push({ ms: Date.now(), picture: join(folder, `${i}.png`) });
    await inDisplay('scrot', '--pointer', rests[i].picture);
    await due;
  }
  return rests;
}

const decode = (file, format, filters = 'null') =>
  execFileSync(
    'ffmpeg',
    [
      '-v',
      'error',
      '-i',
      file,
      '-vf',
      filters,
      '-frames:v',
      1,
      '-pix_fmt',
      format,
      '-f',
      'rawvideo',
      '-',
    ],
    { maxBuffer: 1 << 24 },
  );

/** Of the frame that shows at each rest, against a screenshot. */
const psnrs = ({ files: [video], startedMs, result: rests }, format) =>
  rests.map(({ ms, picture }) => {
    const got = decode(video, format, `fps=20,trim=start=${(ms - startedMs) / 1000}`);
    const truth = decode(picture, format);
    const error = truth.reduce((sum, value, i) => sum + (value - got[i]) ** 2, 0) / truth.length;
    return 10 * Math.log10(255 ** 2 / error);
  });

async function echoWhileRecording(scope) {
  const x = await startXvfb(scope, { size: SIZE });
  const gateway = await startRecorder(scope, x.display, temporaryFolder(scope), '--record');
  const path = `/websockify?key=${gateway.keys.control}`;
  const start = () => ({
    display: x.display,
    port: gateway.port,
    path,
    xPid: x.pid,
    pids: [gateway.child.pid],
  });
  const { measure } = await startProbe(scope, 'Porthole', { start });
  return {
    echo: percentile((await measure('keys', 100)).keyMs, 0.95),
    videoEcho: percentile((await measure('keys', 60, 'video')).keyMs, 0.95),
  };
}

async function recordBrowser(scope, column) {
  const { display } = await startXvfb(scope, { size: SIZE });
  const tab = await (await startBrowsing(scope, display))();
  await tab.open(pages[0]);
  const still = await record(scope, column, display, () => pause(1000 * STILL_S));
  const busy = await record(scope, column, display, () => browse(scope, display, tab));
  const luma = psnrs(busy, 'gray');
  return {
    cpu: 100 * busy.cores,
    size: busy.size,
    psnr: median(luma),
    worstPsnr: Math.min(...luma),
    rgbPsnr: median(psnrs(busy, 'rgb24')),
    stillCpu: 100 * still.cores,
    stillGrowth: (3600 * still.growth) / still.seconds,
  };
}

export const recording = {
  columns: Object.keys(RECORDERS),

  async measure(scope, column) {
    const result = await withScope((inner) => recordBrowser(inner, column));
    return column === 'Porthole' ? { ...result, ...(await echoWhileRecording(scope)) } : result;
  },

  rows: [
    { title: 'browsing: CPU, % of a core', key: 'cpu', ...timesLess('x11grab', 10) },
    { title: 'browsing: MB', key: 'size', unit: 1e6, ...timesLess('x11grab', 2) },
    { title: 'pages at rest: PSNR of luma, median in dB', key: 'psnr' },
    { title: 'the same, on the worst page', key: 'worstPsnr', ...atLeast(38) },
    { title: 'pages at rest: PSNR of RGB, median in dB', key: 'rgbPsnr', ...atLeast(38) },
    { title: 'a still screen: CPU, % of a core', key: 'stillCpu', ...under(0.1) },
    {
      title: 'a still screen: MB an hour',
      key: 'stillGrowth',
      unit: 1e6,
      ...under(1e6),
      target: 'under 1',
    },
    { title: 'key echo, p95 in ms', key: 'echo', ...under(16.7) },
    { title: 'key echo while a video plays, p95 in ms', key: 'videoEcho', ...under(16.7) },
  ],
};
