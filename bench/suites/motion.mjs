// Video and new pages, over loopback and over a slow link.
import { withScope } from '../../tests/e2e/lib/process.mjs';
import { startProbe } from '../probe.mjs';
import { atLeast, both, median, percentile, timesLess, timesMore, under } from '../report.mjs';

const [JPEG, TUNED] = ['as JPEG', 'Xtigervnc tuned'];

async function overLoopback(scope, column, size) {
  const { measure } = await startProbe(scope, column, { size });
  const pages = column === JPEG ? undefined : await measure('pages', 13, 1);
  const video = column === TUNED ? {} : await measure('video', 240, 60);
  const keys = column === TUNED ? undefined : await measure('keys', 30, 'video');
  return {
    pageMs: pages && median(pages.ageMs),
    pagePsnr: pages?.psnr,
    pageBytes: pages?.bytes,
    videoFps: video.fps,
    videoBytes: video.bytes,
    videoPsnr: video.psnr,
    videoCpuMs: video.cpuMs,
    keyMs: keys && percentile(keys.keyMs, 0.95),
  };
}

async function overSlowLink(scope, column, size) {
  const { measure } = await startProbe(scope, column, { size, isSlow: true });
  const scroll = column === JPEG ? undefined : await measure('scroll', 300, 60);
  const video = await measure('video', 360, 150);
  return {
    slowScrollFps: scroll?.fps,
    slowScrollMs: scroll && percentile(scroll.ageMs, 0.95),
    slowVideoFps: video.fps,
    slowVideoPsnr: video.psnr,
    slowVideoMs: percentile(video.ageMs, 0.95),
  };
}

export const motion = (size) => ({
  columns: ['Porthole', JPEG, 'x11vnc', 'Xtigervnc', TUNED],

  measure: async (scope, column) => ({
    ...(await withScope((inner) => overLoopback(inner, column, size))),
    ...(column !== TUNED && (await overSlowLink(scope, column, size))),
  }),

  rows: [
    { title: 'scroll, slow link: frames a second', key: 'slowScrollFps', ...atLeast(50) },
    { title: 'its p95 age, ms', key: 'slowScrollMs', ...under(120) },
    {
      title: 'video, slow link: frames a second',
      key: 'slowVideoFps',
      ...both(atLeast(55), 'JPEG', timesMore('Xtigervnc', 3, JPEG)),
    },
    {
      title: 'its PSNR, dB',
      key: 'slowVideoPsnr',
      ...atLeast(30, JPEG),
      target: 'JPEG 30 or more',
    },
    { title: 'its p95 age, ms', key: 'slowVideoMs' },
    { title: 'video: frames a second', key: 'videoFps' },
    { title: 'its kB a frame', key: 'videoBytes', unit: 1000, ...timesLess('Xtigervnc', 10) },
    { title: 'its PSNR, dB', key: 'videoPsnr', ...both(atLeast(38), 'JPEG', atLeast(40, JPEG)) },
    {
      title: 'its CPU ms a frame',
      key: 'videoCpuMs',
      ...timesLess('Xtigervnc', 2, JPEG),
      target: 'JPEG 2x less than Xtigervnc',
    },
    {
      title: 'p95 key echo during it, ms',
      key: 'keyMs',
      ...both(under(17), 'JPEG', under(17, JPEG)),
    },
    { title: 'new page: age, ms', key: 'pageMs', ...timesLess(TUNED, 1.5) },
    { title: 'its PSNR, dB', key: 'pagePsnr', ...atLeast(35) },
    { title: 'its kB', key: 'pageBytes', unit: 1000 },
  ],
});
