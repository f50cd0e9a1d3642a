// A scroll with many viewers: 100 for Porthole, and 30 for the peers.
import { startProbe } from '../probe.mjs';
import { atLeast, percentile, under } from '../report.mjs';

export const crowd = {
  columns: ['Porthole', 'x11vnc', 'Xtigervnc'],

  async measure(scope, column) {
    const { measure, memoryKib, xMemoryKib } = await startProbe(scope, column);
    const viewers = column === 'Porthole' ? 100 : 30;
    await measure('scroll', 60, 0);
    const before = memoryKib() + xMemoryKib();
    await measure('crowd', viewers - 1);
    await measure('rest', 1000);
    const { fps, cores } = await measure('scroll', 300, 30);
    const eachKib = (memoryKib() + xMemoryKib() - before) / (viewers - 1);
    return {
      viewers,
      fps,
      cores,
      eachKib,
      keyMs: percentile((await measure('keys', 30, 'scroll')).keyMs, 0.95),
    };
  },

  rows: [
    { title: 'viewers', key: 'viewers' },
    { title: 'frames a second, of the worst served', key: 'fps', ...atLeast(55) },
    { title: 'cores used', key: 'cores', ...under(0.5) },
    { title: 'memory for each further viewer, KiB', key: 'eachKib', ...under(150) },
    { title: 'p95 key echo meanwhile, ms', key: 'keyMs', ...under(17) },
  ],
};
