// A suite's table: medians with their range, and each target held against this run's peers.
// A row is { title, key, unit?, only?, target?, judge?(of) }, where of(column) is a median.

export function percentile(values, share) {
  const sorted = [...values].sort((a, b) => a - b);
  const at = share * (sorted.length - 1);
  return (sorted[Math.floor(at)] + sorted[Math.ceil(at)]) / 2;
}

export const median = (values) => percentile(values, 0.5);

const times = (ratio, needed) => [ratio >= needed, `${ratio.toFixed(1)}x`];

export const timesLess = (peer, needed, ours = 'Porthole') => ({
  target: `${needed}x less than ${peer}`,
  judge: (of) => times(of(peer) / of(ours), needed),
});
export const timesMore = (peer, needed, ours = 'Porthole') => ({
  target: `${needed}x ${peer}`,
  judge: (of) => times(of(ours) / of(peer), needed),
});
export const atLeast = (limit, ours = 'Porthole') => ({
  target: `${limit} or more`,
  judge: (of) => [of(ours) >= limit],
});
export const under = (limit, ours = 'Porthole') => ({
  target: `under ${limit}`,
  judge: (of) => [of(ours) < limit],
});

/** Two targets in one row. */
export const both = (first, label, second) => ({
  target: `${first.target}; ${label} ${second.target}`,
  judge(of) {
    const verdicts = [first.judge(of), second.judge(of)];
    return [
      verdicts.every(([met]) => met),
      verdicts.flatMap(([, ratio]) => ratio ?? []).join(', '),
    ];
  },
});

/** `null` is something that did not happen while the probe waited. */
const valuesOf = (results = [{}], key) =>
  results.map((result) => (result[key] === null ? Infinity : result[key]));

function cell(values, unit = 1) {
  if (values.includes(undefined)) return '';
  const text = (value) => (value === Infinity ? 'not seen' : Number((value / unit).toPrecision(3)));
  const [low, high] = [Math.min(...values), Math.max(...values)].map(text);
  return low === high ? `${low}` : `${text(median(values))} (${low}-${high})`;
}

function verdict(row, rounds) {
  let isKnown = true;
  const of = (column) => {
    const value = median(valuesOf(rounds[column], row.key));
    isKnown &&= !Number.isNaN(value);
    return value;
  };
  const [met, ratio] = row.judge?.(of) ?? [];
  return met === undefined || !isKnown
    ? ''
    : `${met ? 'met' : 'MISSED'}${ratio ? `: ${ratio}` : ''}`;
}

export function printTable(rows, rounds) {
  const columns = Object.keys(rounds);
  const hasTargets = rows.some((row) => row.target);
  const head = ['', ...columns, ...(hasTargets ? ['Target', 'Result'] : [])];
  const body = rows.map((row) => [
    row.title,
    ...columns.map((column) =>
      (row.only ?? column) === column ? cell(valuesOf(rounds[column], row.key), row.unit) : '',
    ),
    ...(hasTargets ? [row.target ?? '', verdict(row, rounds)] : []),
  ]);
  for (const line of [head, head.map(() => '---'), ...body]) console.log(`| ${line.join(' | ')} |`);
}
