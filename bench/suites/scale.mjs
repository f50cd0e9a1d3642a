// How Porthole's cost for a scroll grows with the viewers, and with the screen.
import { writeFileSync } from 'node:fs';
import { drawChart } from '../chart.mjs';
import { startProbe } from '../probe.mjs';
import { median } from '../report.mjs';

const rows = [
  { title: 'frames a second, of the worst served', key: 'fps' },
  { title: 'cores used', key: 'cores' },
  { title: 'memory, MiB', key: 'memory', unit: 1024 },
];

async function measureScroll(scope, size, count) {
  const { measure, memoryKib } = await startProbe(scope, 'Porthole', { size });
  await measure('crowd', count - 1);
  await measure('rest', 500 + 2 * count);
  const { fps, cores } = await measure('scroll', 180, 30);
  return { fps, cores, memory: memoryKib() };
}

const chartTo = (name, title) => (rounds) => {
  const bars = Object.entries(rounds).map(([label, results]) => {
    const of = (key) => median(results.map((result) => result[key]));
    return {
      label,
      value: of('cores'),
      note: `${of('cores').toFixed(2)} at ${of('fps').toFixed(0)} fps`,
    };
  });
  writeFileSync(`build/bench/${name}.svg`, drawChart(title, bars));
};

export const viewers = {
  columns: ['1', '10', '100', '300', '1000'],
  rows,
  measure: (scope, count) => measureScroll(scope, '1280x800', Number(count)),
  finish: chartTo('viewers', 'Cores used by a scroll, by viewers'),
};

export const sizes = {
  columns: ['1280x720', '1920x1080', '2560x1440', '3840x2160'],
  rows,
  measure: (scope, size) => measureScroll(scope, size, 1),
  finish: chartTo('sizes', 'Cores used by a scroll, by screen size'),
};
