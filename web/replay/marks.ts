/** The marks on the scrubber, as SVG paths that are TRACK_WIDTH wide and 1 high. */
import type { Span } from './timeline';

export const TRACK_WIDTH = 1000;

/** One line for each place that has an item, however many share it. */
export function tickPath(items: readonly { t: number }[], duration: number): string {
  if (duration <= 0) return '';
  const places = new Set(items.map(({ t }) => Math.round((TRACK_WIDTH * t) / duration)));
  return [...places].map((x) => `M${x} 0v1`).join('');
}

/** One box for each span, at least 1 wide. Boxes that touch are joined. */
export function spanPath(spans: readonly Span[], duration: number): string {
  if (duration <= 0) return '';
  const place = (t: number): number => Math.round(TRACK_WIDTH * Math.min(t / duration, 1));
  const boxes: [number, number][] = [];
  for (const { t, end } of spans) {
    const [left, last] = [place(t), boxes.at(-1)];
    const right = Math.max(place(end), left + 1);
    if (last && left <= last[1]) last[1] = Math.max(last[1], right);
    else boxes.push([left, right]);
  }
  return boxes.map(([left, right]) => `M${left} 0H${right}v1H${left}z`).join('');
}
