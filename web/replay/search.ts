/** The index of the last item whose `t` is at most `t`, or -1. The items are in order of time. */
export function indexAt(items: readonly { t: number }[], t: number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((items[middle]?.t ?? Infinity) <= t) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

export const itemAt = <Item extends { t: number }>(
  items: readonly Item[],
  t: number,
): Item | undefined => items[indexAt(items, t)];
