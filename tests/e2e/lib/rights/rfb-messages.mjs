// What each RFB message does for each viewer, in each state of the turn.
//
// A cell is the effects and how the turn changed, joined by `+`, or `-` for nothing. A driver who is
// away comes back to send the message: a page with its resume token, a stock viewer with its link.
import { inflateSync } from 'node:zlib';
import {
  CLIPBOARD_IMAGES,
  PIECE_SIZE,
  imageOf,
  nextPiece,
  pasteImage,
  piecesOf,
} from '../images.mjs';
import { Child, run, until } from '../process.mjs';
import { CUT, MESSAGE } from '../wire.mjs';
import { cutTexts, drainInput, firstPicture, readClipboard } from './effects.mjs';
import { AGENTS_TEXT, ROLES, SCREEN } from './scene.mjs';

const CUT_CAPS = 1 << 24;
const EXTENDED_CLIPBOARD = { encodings: ['extendedClipboard'] };
const IMAGES = { encodings: [CLIPBOARD_IMAGES] };
const RESIZABLE = { encodings: ['extendedDesktopSize'] };
const KEYSYM = 0x78;
const SPOT = [30, 40];
const PASTED = 'pasted by the caller';
const COPIED = 'copied in the sandbox';

/**
 * A row's `act` sends the message, and may name an effect. So may its `afterwards`, which runs once
 * all input has been delivered, and is given the keys and buttons that were pressed meanwhile.
 * The next row gets the same scene after input that had no effect, or a row that `isHarmless`.
 */
async function play(scene, { row }) {
  const viewer = await scene.caller.comeBack();
  const { presses } = scene.painter.followPresses();
  const effect = await row.act(viewer, scene);
  await viewer.sync();
  const change = await scene.turnChange();
  if (row.afterwards) await drainInput(scene);
  const words = [effect, await row.afterwards?.(scene, presses()), change];
  return {
    words,
    leavesScene: !change && (row.isHarmless || (row.afterwards && !words.some(Boolean))),
  };
}

const isPasted = async (scene) => (await readClipboard(scene)) === PASTED && 'paste';
const hasAction = (messages, action) =>
  messages.find(({ flags }) => (flags & ~CUT.text) === action);
const swapRedAndBlue = (colour) => Buffer.of(colour >> 16, colour >> 8, colour).readUIntLE(0, 3);

/** Asks for the text that the extended clipboard has on offer, and gives it if it comes. */
async function requestText(viewer) {
  viewer.send(MESSAGE.extendedCut(CUT.request));
  const provided = hasAction(await cutTexts(viewer), CUT.provide);
  return provided && String(inflateSync(provided.data).subarray(4, -1));
}

/** Has a program copy text, and gives the clipboard messages that the caller is sent for it. */
async function copyInSandbox(viewer, scene) {
  const { scope, x, gateway, driver } = scene;
  const witness = scene.isViewOnly ? undefined : driver.viewer;
  const earlier = (await cutTexts(viewer)).length;
  const witnessed = witness && (await cutTexts(witness)).length;
  const words = ['-selection', 'clipboard', '-quiet'];
  new Child(scope, 'xclip', words, { DISPLAY: x.display }).process.stdin.end(COPIED);

  const isCopied = async () => (await readClipboard(scene)) === COPIED;
  if (witness) {
    const isHeard = async () => (await cutTexts(witness)).length > witnessed;
    await until('the driver to hear of the copy', isHeard);
  } else {
    // GET /screen is a round trip to X, and xclip answers in order, so any fetch is over after these.
    await until('xclip to own the clipboard', isCopied);
    await gateway.api('GET', '/screen');
    await isCopied();
    await gateway.api('GET', '/screen');
  }
  return (await cutTexts(viewer)).slice(earlier);
}

async function isImagePasted({ scope, x }) {
  const words = ['-o', '-selection', 'clipboard', '-t', 'image/png'];
  const { stdout } = await run(scope, 'xclip', words, { DISPLAY: x.display });
  return stdout.includes(PASTED) && 'paste';
}

/** Has a program copy an image of two pieces, and asks for the second whether or not the first came. */
async function copyImageInSandbox(viewer, scene) {
  const { scope, x, gateway, driver } = scene;
  const witness = scene.isViewOnly ? undefined : driver.viewer;
  const words = ['-selection', 'clipboard', '-t', 'image/png', '-quiet'];
  const owner = new Child(scope, 'xclip', words, { DISPLAY: x.display });
  owner.process.stdin.end(imageOf(COPIED, PIECE_SIZE + 1));
  if (witness) {
    await until('the driver to hear of the copy', () => piecesOf(witness).length);
  } else {
    // As for text, any fetch is over after these.
    const isCopied = async () => (await readClipboard(scene)).includes(COPIED);
    await until('xclip to own the clipboard', isCopied);
    await gateway.api('GET', '/screen');
    await isCopied();
    await gateway.api('GET', '/screen');
  }
  await cutTexts(viewer);
  viewer.send(nextPiece(1));
  await cutTexts(viewer);
  const count = piecesOf(viewer).length;
  return count === 2 ? 'image' : count && `${count} pieces`;
}

async function resize(viewer, { x }) {
  viewer.onUpdate = () => viewer.request(true);
  viewer.send(MESSAGE.resize(240, 200));
  viewer.request(true);
  const { y: status } = await until('an answer', () =>
    viewer.rects('extendedDesktopSize').find(({ x: cause }) => cause === 1),
  );
  const [, width] = /current (\d+) x/.exec(await x.tool('xrandr'));
  const outcome = `status ${status} at width ${width}`;
  const words = { 'status 0 at width 240': 'resized', 'status 1 at width 320': 'refused' };
  return words[outcome] ?? outcome;
}

const PIXELS = `
                                 | agent   asked   pasted  casual  held    private  away
  observer, viewonly, controller | screen  screen  screen  screen  screen  padlock  padlock
  bound                          | blank   blank   blank   blank   blank   blank    blank
  driver                         | screen  screen  screen  screen  screen  screen   screen`;

const PASTES = `
                            | agent  asked  pasted  casual  held   private  away
  observer, viewonly, bound | -      -      -       -       -      -        -
  controller                | paste  paste  paste   -       -      -        -
  driver                    | paste  paste  paste   paste   paste  paste    paste`;

const COPIES = `
                            | agent  asked  pasted  casual  held  private  away
  observer, viewonly, bound | -      -      -       -       -     -        -
  controller                | text   text   text    text    text  -        -
  driver                    | text   text   text    text    text  text     text`;

const NO_RESIZE = `
                            | agent    asked    pasted   casual   held     private  away
  observer, viewonly, bound | refused  refused  refused  refused  refused  refused  refused
  controller, driver        | refused  refused  refused  refused  refused  refused  refused`;

const rows = {
  // Whoever arrives behind a curtain is told a size that says nothing of the screen's.
  'the size in ServerInit': {
    isHarmless: true,
    act: ({ width, height }) =>
      ({ [`${SCREEN.width}x${SCREEN.height}`]: 'real', '640x400': 'dummy' })[`${width}x${height}`],
    grid: `
                                       | agent  asked  pasted  casual  held   private  away
      page observer, page controller   | real   real   real    real    real   real     real
      stock observer, stock controller | real   real   real    real    real   dummy    dummy
      bound                            | dummy  dummy  dummy   dummy   dummy  dummy    dummy
      viewonly, driver                 | real   real   real    real    real   real     real`,
  },

  RFB_SET_PIXEL_FORMAT: {
    act(viewer, scene) {
      viewer.setEncodings(['raw']);
      viewer.send(MESSAGE.format({ shift: [0, 8, 16] }));
      const middle = [viewer.width / 2 - 40, viewer.height / 2 - 40, 80, 80];
      return firstPicture(scene, viewer, () => viewer.request(false, middle), swapRedAndBlue);
    },
    grid: PIXELS,
  },

  'RFB_SET_ENCODINGS, with the extended clipboard': {
    async act(viewer) {
      viewer.setEncodings(['tight', 'extendedClipboard']);
      return (await cutTexts(viewer)).some(({ flags }) => flags & CUT_CAPS) && 'caps';
    },
    grid: `
                                | agent  asked  pasted  casual  held  private  away
      observer, viewonly        | -      -      -       -       -     -        -
      bound, controller, driver | caps   caps   caps    caps    caps  caps     caps`,
  },

  // `note` is a desktop name that tells of the private turn.
  'RFB_SET_ENCODINGS, with the cursor and the name': {
    async act(viewer, scene) {
      viewer.setEncodings(['tight', 'alphaCursor', 'desktopName']);
      viewer.onUpdate = () => viewer.request(true);
      const hasCursor = () => viewer.rects('alphaCursor').length > 0;
      if ((await firstPicture(scene, viewer, () => viewer.request(false))) === 'screen')
        await until('the cursor', hasCursor);
      await viewer.sync();
      const hasNote = viewer.rects('desktopName').some(({ data }) => /private turn/.test(data));
      return [hasCursor() && 'cursor', hasNote && 'note'];
    },
    grid: `
                                     | agent   asked   pasted  casual  held    private  away
      observer, viewonly, controller | cursor  cursor  cursor  cursor  cursor  note     note
      bound                          | -       -       -       -       -       -        -
      driver                         | cursor  cursor  cursor  cursor  cursor  cursor   cursor`,
  },

  RFB_UPDATE_REQUEST: {
    act: (viewer, scene) => firstPicture(scene, viewer, () => viewer.request(false)),
    grid: PIXELS,
  },

  RFB_ENABLE_CONTINUOUS_UPDATES: {
    setting: { encodings: ['continuousUpdates'] },
    act: (viewer, scene) =>
      firstPicture(scene, viewer, () =>
        viewer.send(MESSAGE.continuous(true, [0, 0, viewer.width, viewer.height])),
      ),
    grid: PIXELS,
  },

  RFB_CLIENT_FENCE: {
    isHarmless: true,
    act: (viewer) => viewer.sync().then(() => 'echo'),
    grid: `
                                | agent  asked  pasted  casual  held  private  away
      observer, viewonly, bound | echo   echo   echo    echo    echo  echo     echo
      controller, driver        | echo   echo   echo    echo    echo  echo     echo`,
  },

  'RFB_KEY_EVENT, a press': {
    act: (viewer) => viewer.tap(KEYSYM),
    afterwards: (_, presses) => presses.some(({ code }) => code === KEYSYM) && 'key',
    grid: `
                                | agent       asked        pasted       casual  held  private  away
      observer, viewonly, bound | -           -            -            -       -     -        -
      controller                | key+casual  key+private  key+private  -       -     -        -
      driver                    | key+casual  key+private  key+private  key     key   key      key`,
  },

  'RFB_KEY_EVENT, a release alone': {
    isHarmless: true,
    act: (viewer) => viewer.send(MESSAGE.key(KEYSYM, false)),
    grid: `
                                | agent  asked  pasted  casual  held  private  away
      observer, viewonly, bound | -      -      -       -       -     -        -
      controller, driver        | -      -      -       -       -     -        -`,
  },

  'RFB_POINTER_EVENT, a motion': {
    act: (viewer) => viewer.send(MESSAGE.pointer(...SPOT)),
    afterwards: async ({ x }) =>
      (await x.tool('xdotool', 'getmouselocation')).startsWith(`x:${SPOT[0]} y:${SPOT[1]} `) &&
      'move',
    grid: `
                                | agent  asked  pasted  casual  held  private  away
      observer, viewonly, bound | -      -      -       -       -     -        -
      controller                | -      -      -       -       -     -        -
      driver                    | -      -      -       move    move  move     move`,
  },

  'RFB_POINTER_EVENT, a press': {
    act: (viewer) => viewer.click(...SPOT),
    afterwards: (_, presses) => presses.some(({ kind }) => kind === 'button') && 'click',
    grid: `
                                | agent         asked          pasted         casual  held   private  away
      observer, viewonly, bound | -             -              -              -       -      -        -
      controller                | click+casual  click+private  click+private  -       -      -        -
      driver                    | click+casual  click+private  click+private  click   click  click    click`,
  },

  'RFB_CLIENT_CUT_TEXT, in Latin-1': {
    act: (viewer) => viewer.send(MESSAGE.cutText(PASTED)),
    afterwards: isPasted,
    grid: PASTES,
  },

  'RFB_CLIENT_CUT_TEXT, an extended provide': {
    setting: EXTENDED_CLIPBOARD,
    act: (viewer) => viewer.send(MESSAGE.extendedCut(CUT.provide, PASTED)),
    afterwards: isPasted,
    grid: PASTES,
  },

  // The viewer provides the text only if the gateway asks for it.
  'RFB_CLIENT_CUT_TEXT, an extended notify': {
    setting: EXTENDED_CLIPBOARD,
    async act(viewer) {
      viewer.send(MESSAGE.extendedCut(CUT.notify));
      if (!hasAction(await cutTexts(viewer), CUT.request)) return undefined;
      viewer.send(MESSAGE.extendedCut(CUT.provide, PASTED));
      return 'ask';
    },
    afterwards: isPasted,
    grid: `
                                | agent      asked      pasted     casual     held       private    away
      observer, viewonly, bound | -          -          -          -          -          -          -
      controller                | ask+paste  ask+paste  ask+paste  -          -          -          -
      driver                    | ask+paste  ask+paste  ask+paste  ask+paste  ask+paste  ask+paste  ask+paste`,
  },

  // The text was set before the state began. A connection that was told of it then can still have
  // it, unless it is behind a curtain, and a later connection cannot.
  'RFB_CLIENT_CUT_TEXT, an extended request': {
    setting: EXTENDED_CLIPBOARD,
    act: (viewer) => requestText(viewer).then((text) => (text === AGENTS_TEXT ? 'text' : text)),
    grid: `
                                | agent  asked  pasted  casual  held  private  away
      observer, viewonly, bound | -      -      -       -       -     -        -
      page controller           | text   text   text    text    text  -        -
      stock controller          | -      -      -       -       -     -        -
      driver                    | text   text   text    text    text  text     -`,
  },

  'a copy in the sandbox, in Latin-1': {
    act: async (viewer, scene) =>
      (await copyInSandbox(viewer, scene)).map(({ data }) =>
        String(data) === COPIED ? 'text' : String(data),
      ),
    grid: COPIES,
  },

  'a copy in the sandbox, with the extended clipboard': {
    setting: EXTENDED_CLIPBOARD,
    async act(viewer, scene) {
      const isTold = Boolean(hasAction(await copyInSandbox(viewer, scene), CUT.notify));
      const isGiven = (await requestText(viewer)) === COPIED;
      return isTold === isGiven ? isGiven && 'text' : `told: ${isTold}, given: ${isGiven}`;
    },
    grid: COPIES,
  },

  RFB_PASTE_IMAGE: {
    setting: IMAGES,
    act: (viewer) => viewer.send(pasteImage(imageOf(PASTED))),
    afterwards: isImagePasted,
    grid: PASTES,
  },

  RFB_NEXT_IMAGE_PIECE: {
    setting: IMAGES,
    act: copyImageInSandbox,
    grid: COPIES.replaceAll('text', 'image'),
  },

  RFB_SET_DESKTOP_SIZE: {
    setting: RESIZABLE,
    act: resize,
    grid: `
                                | agent    asked    pasted   casual   held     private  away
      observer, viewonly, bound | refused  refused  refused  refused  refused  refused  refused
      controller                | refused  refused  refused  refused  refused  refused  refused
      driver                    | refused  refused  refused  resized  resized  resized  resized`,
  },

  'RFB_SET_DESKTOP_SIZE, in a stream of one window': {
    setting: { ...RESIZABLE, window: true },
    act: resize,
    grid: NO_RESIZE,
  },

  'RFB_SET_DESKTOP_SIZE, without --allow-resize': {
    isStrict: true,
    setting: RESIZABLE,
    act: resize,
    grid: NO_RESIZE,
  },
};

export const RFB_MESSAGES = {
  callers: ROLES.flatMap((role) => [`page ${role}`, `stock ${role}`]),
  rows,
  besides: ['the size in ServerInit', 'a copy in the sandbox'],
  play,
};
