// What has reached the sandbox or a viewer, with the barriers that make "nothing" a sure answer.
import { findColour } from '../desks.mjs';
import { run, until } from '../process.mjs';
import { ENCODING } from '../wire.mjs';
import { SCREEN } from './scene.mjs';

const PADLOCK = 0x8b95a3;
const MARKER_KEY = 0x6d;

/**
 * Resolves once all input that the gateway has accepted has reached the painter. There is one queue
 * for it, so whoever drives puts a marker at its end. A driver who is away comes back for that.
 */
export async function drainInput(scene) {
  const { gateway, painter } = scene;
  const holder = scene.holderOf(await gateway.api('GET', '/control'));
  if (holder) {
    const { presses } = painter.followPresses();
    const wasAway = !holder.viewer;
    (await holder.comeBack()).tap(MARKER_KEY);
    await until('the marker key', () => presses().some(({ code }) => code === MARKER_KEY));
    if (wasAway) await holder.goAway().then(() => gateway.untilControl({ viewer: null }));
  } else {
    await gateway.act();
    await painter.ask('owner'); // a round trip, which brings it the events
    await painter.ask('owner'); // which it prints before it answers again
  }
}

/** Reads the clipboard through X, since the API does not always tell. */
export async function readClipboard({ scope, x }) {
  const words = ['-o', '-selection', 'clipboard'];
  return (await run(scope, 'xclip', words, { DISPLAY: x.display })).stdout;
}

/** Gives the clipboard messages that a viewer has been sent. One may wait behind the first fence. */
export async function cutTexts(viewer) {
  await viewer.sync();
  await viewer.sync();
  return viewer.notices.filter(({ type }) => type === 3);
}

/**
 * Calls `askForIt`, and says what the first pixels to arrive show: the `screen`, the `padlock` of a
 * private turn, or a `blank`. `convert` gives a colour as the viewer's pixel format has it.
 */
export async function firstPicture({ painter }, viewer, askForIt, convert = (colour) => colour) {
  await until('the painter to paint', async () =>
    findColour(await painter.screen(), SCREEN.colour),
  );
  await askForIt();
  const hasPixels = ({ encoding }) => [ENCODING.raw, ENCODING.tight].includes(encoding);
  await until('pixels', () => viewer.updates.flat().some(hasPixels));
  const picture = viewer.picture();
  if (findColour(picture, convert(SCREEN.colour))) return 'screen';
  if (findColour(picture, convert(PADLOCK))) return 'padlock';
  return picture.rgb.equals(Buffer.alloc(picture.rgb.length)) ? 'blank' : 'garbled';
}
