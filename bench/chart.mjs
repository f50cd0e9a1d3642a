// A bar chart, as SVG.
const [WIDTH, LEFT, LONGEST, TOP, ROW] = [440, 90, 220, 40, 28];

/** A bar is `{ label, value, note }`. */
export function drawChart(title, bars) {
  const scale = LONGEST / Math.max(...bars.map(({ value }) => value));
  const rows = bars.map(({ label, value, note }, i) => {
    const [y, length] = [TOP + i * ROW, Math.round(value * scale)];
    return `<text x="${LEFT - 8}" y="${y + 14}" text-anchor="end">${label}</text>
<rect x="${LEFT}" y="${y}" width="${length}" height="19" fill="#1f5fd6"/>
<text x="${LEFT + length + 8}" y="${y + 14}">${note}</text>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${TOP + bars.length * ROW + 6}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="24" font-weight="bold">${title}</text>
${rows.join('\n')}
</svg>
`;
}
