// One viewer over loopback: a key, a scroll, and rest.
import { startProbe } from '../probe.mjs';
import { atLeast, median, timesLess, under } from '../report.mjs';

export const basics = {
  columns: ['Porthole', 'one window', 'x11vnc', 'Xtigervnc', 'Xtigervnc tuned'],

  async measure(scope, column) {
    const { measure, memoryKib } = await startProbe(scope, column);
    const keyMs = median((await measure('keys', 60)).keyMs);
    const { fps, psnr, bytes, cpuMs } = await measure('scroll', 360, 0);
    const result = { keyMs, fps, psnr, bytes, cpuMs, ...(await measure('exact')) };
    if (column === 'one window' || column === 'Xtigervnc tuned') return result;
    // Xtigervnc is its own X server, so its share cannot be told apart.
    return {
      ...result,
      ...(await measure('idle')),
      memory: column === 'Xtigervnc' ? undefined : memoryKib(),
    };
  },

  rows: [
    { title: 'key to decoded echo, ms', key: 'keyMs', ...timesLess('Xtigervnc tuned', 3) },
    { title: 'scroll, frames a second', key: 'fps', ...atLeast(57) },
    {
      title: 'scroll, PSNR in dB',
      key: 'psnr',
      target: 'no lower than Xtigervnc',
      judge: (of) => [of('Porthole') >= of('Xtigervnc')],
    },
    { title: 'scroll, kB a frame', key: 'bytes', unit: 1000, ...timesLess('Xtigervnc', 20) },
    { title: 'scroll, CPU ms a frame', key: 'cpuMs', ...timesLess('Xtigervnc', 5) },
    {
      title: 'the same, for one window',
      key: 'cpuMs',
      only: 'one window',
      target: 'within 1.3x of the desktop',
      judge: (of) => [
        of('one window') <= 1.3 * of('Porthole'),
        `${(of('one window') / of('Porthole')).toFixed(2)}x`,
      ],
    },
    { title: 'exact after the motion, ms', key: 'exactMs', ...under(500) },
    { title: 'idle CPU with a viewer, %', key: 'idlePercent', ...under(0.1) },
    { title: 'memory, MiB', key: 'memory', unit: 1024, ...timesLess('x11vnc', 2) },
  ],
};
