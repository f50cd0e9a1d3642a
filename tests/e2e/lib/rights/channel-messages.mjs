// What each message of the page's channel does for each page, and what the page is told, in each
// state of the turn.
//
// A cell is the effects and how the turn changed, joined by `+`, or `-` for nothing. A driver who is
// away still has the channel.
import assert from 'node:assert/strict';
import { until } from '../process.mjs';
import { firstPicture } from './effects.mjs';
import { LABEL, REASON, ROLES } from './scene.mjs';

/**
 * A row has `act`, which may name effects, or `read`, which names what is in the page's `state`.
 * The next row gets the same scene, unless the turn changed or this one `reconnects`.
 */
async function play(scene, { row }) {
  if (row.read) {
    scene.told ??= await currentState(scene);
    return { words: [row.read(scene.told), await scene.turnChange()], leavesScene: true };
  }
  const effect = await row.act(scene.caller, scene);
  await scene.caller.stats();
  const change = await scene.turnChange();
  return { words: [effect, change], leavesScene: !change && !row.reconnects };
}

const expectFields = (object, names) =>
  assert.deepEqual(Object.keys(object).sort(), names.split(' ').sort());

/** Two more viewers make a count that no earlier `state` had, so the one that has it is current. */
async function currentState(scene) {
  await Promise.all([scene.addBystander(), scene.addBystander()]);
  const { viewers } = await scene.gateway.api('GET', '/stream');
  const { page } = scene.caller;
  await until(`a state with ${viewers} viewers`, () => page.state()?.viewers === viewers);
  const state = page.state();
  expectFields(
    state,
    'type viewers curtain minimised title resizable control own_turn copy_left may_move_files origin',
  );
  if (state.control) expectFields(state.control, 'driver turn private label away request');
  return state;
}

/** `paste` is `may_paste`. */
function readWelcome({ page }) {
  const addedByOpenPage = 'socket socketUrl state viewer say';
  expectFields(page, `type role may_paste ticket resume connection previous ${addedByOpenPage}`);
  assert.equal(page.type, 'welcome');
  return [page.role, page.may_paste && 'paste'];
}

const saying =
  (type, fields) =>
  ({ page }) =>
    page.say(type, fields);

const ending = (type) => async (caller, scene) => {
  caller.page.say(type);
  if (scene.callerDrove) await scene.untilTurnChanges();
};

const readFlags = (state) =>
  ['curtain', 'minimised', 'title', 'resizable'].filter((name) => state[name]);

const readControl =
  (read) =>
  ({ control }) =>
    control === null ? 'null' : read(control);

const rows = {
  // The welcome that answers it. It came before the state began.
  key: {
    act: (caller) => readWelcome(caller),
    grid: `
                                | agent          asked          pasted         casual         held           private        away
      observer, viewonly        | view+paste     view+paste     view+paste     view+paste     view+paste     view+paste     view+paste
      bound, controller, driver | control+paste  control+paste  control+paste  control+paste  control+paste  control+paste  control+paste`,
  },

  // The role in the welcome, and `you` if the page is then told that it drives.
  resume: {
    reconnects: true,
    async act(caller, scene) {
      await caller.connect();
      if (scene.callerDrove && scene.state === 'casual') await scene.untilTurnChanges();
      const { control } = await currentState(scene);
      return [readWelcome(caller)[0], control?.driver === 'you' && 'you'];
    },
    grid: `
                         | agent    asked    pasted   casual         held         private      away
      observer, viewonly | view     view     view     view           view         view         view
      bound, controller  | control  control  control  control        control      control      control
      driver             | control  control  control  control+agent  control+you  control+you  control+you`,
  },

  take_over: {
    act: saying('take_over'),
    grid: `
                                | agent    asked    pasted   casual   held  private  away
      observer, viewonly, bound | -        -        -        -        -     -        -
      controller, driver        | private  private  private  private  -     -        -`,
  },

  'take_over, private': {
    act: saying('take_over', { private: true }),
    grid: `
                                | agent    asked    pasted   casual   held     private  away
      observer, viewonly, bound | -        -        -        -        -        -        -
      controller                | private  private  private  private  -        -        -
      driver                    | private  private  private  private  private  -        -`,
  },

  'take_over, not private': {
    act: saying('take_over', { private: false }),
    grid: `
                                | agent  asked  pasted  casual  held  private  away
      observer, viewonly, bound | -      -      -       -       -     -        -
      controller                | held   held   held    held    -     -        -
      driver                    | held   held   held    held    -     held     held`,
  },

  // None of these pages shares the driver's browser.
  carry_on: {
    act: saying('carry_on'),
    grid: `
                                | agent  asked  pasted  casual  held  private  away
      observer, viewonly, bound | -      -      -       -       -     -        -
      controller, driver        | -      -      -       -       -     -        -`,
  },

  done: {
    act: ending('done'),
    grid: `
                                | agent  asked  pasted  casual  held   private  away
      observer, viewonly, bound | -      -      -       -       -      -        -
      controller                | -      -      -       -       -      -        -
      driver                    | -      -      -       agent   agent  done     done`,
  },

  decline: {
    act: ending('decline'),
    grid: `
                                | agent  asked     pasted    casual  held   private   away
      observer, viewonly, bound | -      -         -         -       -      -         -
      controller                | -      declined  declined  -       -      -         -
      driver                    | -      declined  declined  agent   agent  declined  declined`,
  },

  // `pause` is that a hidden page gets no frame while another viewer does, and one when it shows.
  visibility: {
    reconnects: true,
    async act(caller, scene) {
      const viewer = await caller.comeBack();
      caller.page.say('visibility', { hidden: true });
      await caller.stats();
      viewer.request(false);
      await viewer.sync();
      const other = (await scene.addBystander()).viewer;
      await firstPicture(scene, other, () => other.request(false));
      const { frames } = await caller.stats();
      await firstPicture(scene, viewer, () => caller.page.say('visibility', { hidden: false }));
      return frames === 0 && 'pause';
    },
    grid: `
                                | agent  asked  pasted  casual  held   private  away
      observer, viewonly, bound | pause  pause  pause   pause   pause  pause    pause
      controller, driver        | pause  pause  pause   pause   pause  pause    pause`,
  },

  stats: {
    async act(caller) {
      expectFields(await caller.stats(), 'type frames bytes_per_s');
      return 'stats';
    },
    grid: `
                                | agent  asked  pasted  casual  held   private  away
      observer, viewonly, bound | stats  stats  stats   stats   stats  stats    stats
      controller, driver        | stats  stats  stats   stats   stats  stats    stats`,
  },

  'an unknown type': {
    act: saying('no_such_type'),
    grid: `
                                | agent  asked  pasted  casual  held  private  away
      observer, viewonly, bound | -      -      -       -       -     -        -
      controller, driver        | -      -      -       -       -     -        -`,
  },

  'state, curtain': {
    read: ({ curtain }) => curtain && 'curtain',
    grid: `
                                     | agent    asked    pasted   casual   held     private  away
      observer, viewonly, controller | -        -        -        -        -        curtain  curtain
      bound                          | curtain  curtain  curtain  curtain  curtain  curtain  curtain
      driver                         | -        -        -        -        -        -        -`,
  },

  'state, resizable': {
    read: ({ resizable }) => resizable && 'yes',
    grid: `
                                | agent  asked  pasted  casual  held  private  away
      observer, viewonly, bound | yes    yes    yes     yes     yes   yes      yes
      controller, driver        | yes    yes    yes     yes     yes   yes      yes`,
  },

  'state, control.driver and control.away': {
    read: readControl(({ driver, away }) => [driver, away && 'away']),
    grid: `
                                     | agent  asked  pasted  casual  held   private  away
      observer, viewonly, controller | agent  agent  agent   other   other  other    other+away
      bound                          | null   null   null    null    null   null     null
      driver                         | agent  agent  agent   you     you    you      you+away`,
  },

  'state, control.turn and control.private': {
    read: readControl((control) => [control.turn, control.private && 'private']),
    grid: `
                                             | agent  asked  pasted  casual  held  private       away
      observer, viewonly, controller, driver | -      -      -       casual  held  held+private  held+private
      bound                                  | null   null   null    null    null  null          null`,
  },

  'state, control.label': {
    read: readControl(({ label }) => (label === LABEL ? 'label' : label)),
    grid: `
                                             | agent  asked  pasted  casual  held   private  away
      observer, viewonly, controller, driver | -      -      -       label   label  label    label
      bound                                  | null   null   null    null    null   null     null`,
  },

  // The request's state, if it comes with its reason.
  'state, control.request': {
    read: readControl(({ request }) => request?.reason === REASON && request.state),
    grid: `
                                             | agent  asked    pasted   casual  held  private  away
      observer, viewonly, controller, driver | -      pending  pending  -       -     active   active
      bound                                  | null   null     null     null    null  null     null`,
  },

  'state, in a stream of one window': {
    setting: { window: true },
    read: readFlags,
    grid: `
                                     | agent    asked    pasted   casual   held     private  away
      observer, viewonly, controller | title    title    title    title    title    curtain  curtain
      bound                          | curtain  curtain  curtain  curtain  curtain  curtain  curtain
      driver                         | title    title    title    title    title    title    title`,
  },
};

export const CHANNEL_MESSAGES = {
  callers: ROLES.map((role) => `page ${role}`),
  rows,
  besides: ['an unknown type', 'state'],
  play,
};
