// The benchmark's table: medians with their range, and each target held against this run's peers.
import { cpus } from 'node:os';

export function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

const timesLess = (peer, needed, words) => ({
  target: words,
  judge(of, key) {
    const ratio = of(peer, key) / of('Porthole', key);
    return [ratio >= needed, `${ratio.toFixed(1)}x`];
  },
  peer,
});

const WINDOW_MODE = 'one window';

const ROWS = [
  {
    title: 'key to decoded echo, ms',
    key: 'keyMs',
    ...timesLess('Xtigervnc tuned', 3, '3x lower than tuned'),
  },
  {
    title: 'scroll, frames a second',
    key: 'fps',
    target: '57 or more',
    judge: (of, key) => [of('Porthole', key) >= 57],
  },
  {
    title: 'scroll, PSNR in dB',
    key: 'psnr',
    target: 'no lower than Xtigervnc',
    judge: (of, key) => [of('Porthole', key) >= of('Xtigervnc', key)],
    peer: 'Xtigervnc',
  },
  {
    title: 'scroll, kB a frame',
    key: 'bytes',
    unit: 1000,
    ...timesLess('Xtigervnc', 20, '20x fewer than Xtigervnc'),
  },
  {
    title: 'scroll, CPU ms a frame',
    key: 'cpuMs',
    ...timesLess('Xtigervnc', 5, '5x less than Xtigervnc'),
  },
  {
    title: 'the same, for one window',
    key: 'cpuMs',
    only: WINDOW_MODE,
    peer: WINDOW_MODE,
    target: 'within 1.3x of the desktop',
    judge(of, key) {
      const ratio = of(WINDOW_MODE, key) / of('Porthole', key);
      return [ratio <= 1.3, `${ratio.toFixed(2)}x`];
    },
  },
  {
    title: 'exact after the motion, ms',
    key: 'exactMs',
    target: 'within 500',
    judge: (of, key) => [of('Porthole', key) <= 500],
  },
  {
    title: 'idle CPU with a viewer, %',
    key: 'idlePercent',
    target: 'under 0.1',
    judge: (of, key) => [of('Porthole', key) < 0.1],
  },
  { title: 'memory, MiB', key: 'memoryMib', ...timesLess('x11vnc', 2, 'half of x11vnc') },
];

/** `null` is something that did not happen while the probe waited. */
const valuesOf = (results, key) =>
  results.map((result) => (result[key] === null ? Infinity : result[key]));

function cell(values, unit = 1) {
  if (values.includes(undefined)) return '';
  const text = (value) =>
    value === Infinity ? 'not in 2500' : Number((value / unit).toPrecision(3));
  const [low, high] = [Math.min(...values), Math.max(...values)].map(text);
  return low === high ? `${low}` : `${text(median(values))} (${low}-${high})`;
}

function verdict(row, rounds) {
  if (!rounds.Porthole || (row.peer && !rounds[row.peer])) return '';
  const [met, ratio] = row.judge((name, key) => median(valuesOf(rounds[name], key)), row.key);
  return `${met ? 'met' : 'MISSED'}${ratio ? `: ${ratio}` : ''}`;
}

export function printReport(rounds) {
  const names = Object.keys(rounds);
  const table = [
    ['', ...names, 'Target', 'Result'],
    ...ROWS.map((row) => [
      row.title,
      ...names.map((name) =>
        (row.only ?? name) === name ? cell(valuesOf(rounds[name], row.key), row.unit) : '',
      ),
      row.target,
      verdict(row, rounds),
    ]),
  ];
  const widths = table[0].map((_, i) => Math.max(...table.map((line) => line[i].length)));
  table.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  console.log(
    `\n${cpus().length} cores, ${cpus()[0].model}. Median (lowest-highest) of ${rounds[names[0]].length} rounds.\n`,
  );
  for (const line of table)
    console.log(`| ${line.map((text, i) => text.padEnd(widths[i])).join(' | ')} |`);
}
