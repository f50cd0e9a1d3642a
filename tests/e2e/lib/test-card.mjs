// A picture that can be found and judged on the screen of any viewer, though it is scaled there,
// or has few colours.
import { until } from './process.mjs';

const FRAME = 0xff00ff;
const [COLUMNS, ROWS] = [16, 12];
/** A viewer's cursor or toolbar may cover this many cells. */
const MAX_WRONG_CELLS = 3;

/** Opens the card's window, which fills a screen of 640x480 and has the focus. */
export async function openCard(painter) {
  await painter.open(0, [0, 0, 640, 480], 'flat', FRAME);
  await painter.ask('focus', 0);
}

/** Each `step` scrolls the text, and moves the colours on. */
export async function drawCard(painter, step) {
  await painter.ask('draw', 0, 16, 16, 608, 304, 'bitmap', 1, 0, 40 * step);
  await painter.ask('draw', 0, 464, 320, 160, 144, 'photo', step, 0, 0);
  const colours = [0xff0000, 0x00ff00, 0x0000ff, 0xffff00];
  for (let i = 0; i < colours.length; i++) {
    const colour = colours[(i + step) % colours.length];
    await painter.ask('draw', 0, 16 + 112 * i, 320, 112, 144, 'flat', colour, 0, 0);
  }
}

/** The box around all that has the frame's colour, as [x, y, width, height]; or undefined. */
export function findCard({ width, rgb }) {
  let [left, top, right, bottom] = [Infinity, Infinity, 0, 0];
  for (let i = 0; i < rgb.length; i += 3) {
    if (rgb[i] < 190 || rgb[i + 1] > 40 || rgb[i + 2] < 190) continue;
    const [x, y] = [(i / 3) % width, Math.floor(i / 3 / width)];
    [left, top] = [Math.min(left, x), Math.min(top, y)];
    [right, bottom] = [Math.max(right, x + 1), Math.max(bottom, y + 1)];
  }
  return right - left > 100 ? [left, top, right - left, bottom - top] : undefined;
}

/** The mean red, green and blue of each cell of a grid over the box. */
function meansOf(picture, [left, top, width, height]) {
  const cells = Array.from({ length: COLUMNS * ROWS }, () => ({ sums: [0, 0, 0], count: 0 }));
  for (let y = 0; y < height; y++) {
    for (let x = 0, at = 3 * ((top + y) * picture.width + left); x < width; x++) {
      const row = Math.floor((y * ROWS) / height);
      const cell = cells[row * COLUMNS + Math.floor((x * COLUMNS) / width)];
      for (let channel = 0; channel < 3; channel++) cell.sums[channel] += picture.rgb[at++];
      cell.count++;
    }
  }
  return cells.map(({ sums, count }) => sums.map((sum) => sum / count));
}

/**
 * Waits until the card in `look()` is the one in `truth()`, with each cell's mean colour within
 * `tolerance`. Gives its box.
 */
export async function untilCardShown(look, truth, tolerance = 16) {
  const original = await truth();
  const expected = meansOf(original, findCard(original));
  let fault;
  return until(
    () => `the test card: ${fault}`,
    async () => {
      const picture = await look();
      const box = picture && findCard(picture);
      fault = 'it is not there';
      if (!box) return undefined;
      const wrong = meansOf(picture, box).filter((means, i) =>
        means.some((mean, channel) => Math.abs(mean - expected[i][channel]) > tolerance),
      );
      fault = `${wrong.length} cells are wrong in ${box}`;
      return wrong.length <= MAX_WRONG_CELLS && box;
    },
  );
}
