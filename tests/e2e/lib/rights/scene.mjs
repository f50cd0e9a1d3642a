// Puts a gateway into one state of the turn, with one caller present, and tells how the turn changed.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { startSandbox } from '../gateway.mjs';
import { temporaryFolder, until } from '../process.mjs';
import { MESSAGE } from '../wire.mjs';
import { Person } from './person.mjs';

export const SCREEN = { width: 320, height: 240, colour: 0x2060c0 };
export const AGENT_TOKEN = 'an-agents-token-0123456789';
export const AGENTS_TEXT = 'set by the agent';
export const REASON = 'Sign in';
export const LABEL = 'Ada';

/** Where the pointer rests, clear of the middle of the screen and of the side window. */
const HOME = { x: 5, y: 5 };

/** A sandbox whose `main` window fills the screen and has the focus, with a `side` window on top. */
export async function startStage(scope, flags) {
  const tokenFile = join(temporaryFolder(scope), 'agent');
  writeFileSync(tokenFile, AGENT_TOKEN);
  const { width, height, colour } = SCREEN;
  const sandbox = await startSandbox(scope, {
    x: { size: `${width}x${height}` },
    flags: ['--agent-token-file', tokenFile, ...flags],
  });
  const { painter } = sandbox;
  const windows = {
    main: await painter.openApp(0, [0, 0, width, height], 'flat', colour),
    side: await painter.openApp(1, [width - 40, height - 40, 40, 40], 'flat', colour),
  };
  await painter.ask('cursor', 0, 8, 0xffff0000);
  await painter.ask('focus', 0);
  return { ...sandbox, windows };
}

const ask = ({ gateway }, fields) =>
  gateway.api('POST', '/control/requests', { reason: REASON, ...fields });

async function click({ painter, driver }) {
  const { expectPresses } = painter.followPresses();
  driver.viewer.click(HOME.x, HOME.y);
  await expectPresses(1);
}

/** How each state is reached from the agent's turn, and what GET /control then says. */
const WAYS = {
  /** The agent drives. */
  agent: { control: { turn: null, request: null }, enter() {} },

  /** A request for a private turn is pending. */
  asked: { control: { turn: null }, enter: ask },

  /** As `asked`, and the driver-to-be has pasted something. */
  pasted: {
    control: { turn: null },
    async enter(scene) {
      await ask(scene);
      scene.driver.viewer.send(MESSAGE.cutText('a password'));
      await scene.driver.viewer.sync();
      await scene.gateway.act();
    },
  },

  /** The driver has clicked. */
  casual: { control: { turn: 'casual', private: false }, enter: click },

  /** The driver holds a turn that is not private. Only a stock viewer needs a request for that. */
  held: {
    control: { turn: 'held', private: false },
    async enter(scene) {
      if (!scene.driver.isStock) return scene.driver.page.say('take_over', { private: false });
      await ask(scene, { private: false });
      await click(scene);
    },
  },

  /** The driver holds a private turn, whose request is active. */
  private: {
    control: { turn: 'held', private: true },
    async enter(scene) {
      await ask(scene);
      await click(scene);
    },
  },

  /** As `private`, but the driver's RFB connection has dropped. */
  away: {
    control: { turn: 'held', private: true, viewer: null },
    async enter(scene) {
      await WAYS.private.enter(scene);
      await scene.driver.goAway();
    },
  },
};

export const STATES = Object.keys(WAYS);

/**
 * The viewers, each of whom may be a `page` or a `stock` viewer:
 *
 *   observer    has a view link
 *   viewonly    has what was asked for as a control link, in a view-only stream
 *   bound       has a control link that is bound to the side window, which is never streamed
 *   controller  shares the link of the driver, who is on our page
 *   driver      brings the state about, and so is one more controller while the agent drives
 *
 * Pages are there before the state begins. Stock viewers, but for the driver, arrive during it.
 */
export const ROLES = ['observer', 'viewonly', 'bound', 'controller', 'driver'];

const isViewOnly = ({ caller, row }) => caller.endsWith('viewonly') || row.setting?.viewOnly;

/** Nobody can ask for a turn or take one in a stream that is stopped or view-only. */
export const canOccur = (cell) =>
  cell.state === 'agent' || !(isViewOnly(cell) || cell.row.setting?.stopped);

/**
 * A row's `setting` may have:
 *
 *   stopped, viewOnly  what the stream is
 *   window             true to stream the main window in place of the desktop
 *   encodings          what the viewers offer besides the usual
 *   endedRequest       true if a request is to have come and gone before
 */
export class Scene {
  /** Starts a new stream, so that nothing is left of the scene before. `scope` owns the sockets. */
  static async open(scope, stage, cell) {
    const scene = Object.assign(new Scene(), stage, { scope, state: cell.state });
    scene.isViewOnly = Boolean(isViewOnly(cell));
    const { gateway, windows } = stage;
    const setting = cell.row.setting ?? {};
    await gateway.api('DELETE', '/stream');
    await gateway.act({ type: 'move', ...HOME });
    const { links } = await gateway.api('POST', '/stream', {
      view_only: scene.isViewOnly,
      window: setting.window ? windows.main : null,
    });
    scene.viewLink = links.view;
    scene.driversLink = await gateway.api('POST', '/links', { role: 'control', label: LABEL });
    await scene.#cast(cell.caller, setting.encodings);

    await scene.driver.connect();
    if (!scene.caller) scene.driversViewer = await scene.newestViewer();
    if (!scene.caller?.isStock) await scene.caller?.comeBack();
    await gateway.api('PUT', '/clipboard', { text: AGENTS_TEXT });
    if (setting.endedRequest)
      scene.endedRequest = await gateway.api(
        'DELETE',
        `/control/requests/${(await ask(scene)).id}`,
      );
    if (setting.stopped) await gateway.api('DELETE', '/stream');

    await WAYS[cell.state].enter(scene);
    scene.control = await gateway.untilControl(WAYS[cell.state].control);
    if (scene.caller !== scene.driver) await scene.caller?.comeBack();
    return scene;
  }

  /** Sets `driver`, and `caller` unless that is a caller of the API. */
  async #cast(caller, encodings) {
    const [client, role] = caller.split(' ');
    const person = ({ key }, isStock) =>
      new Person(this.scope, this.gateway, key, { isStock, encodings });
    this.driver = person(this.driversLink, caller === 'stock driver');
    if (role === 'driver') this.caller = this.driver;
    else if (role) this.caller = person(await this.#linkFor(role), client === 'stock');
  }

  #linkFor(role) {
    if (role === 'bound')
      return this.gateway.api('POST', '/links', { role: 'control', window: this.windows.side });
    return role === 'observer' ? this.viewLink : this.driversLink;
  }

  /** Connects one more observer, in a stock viewer. */
  addBystander() {
    return new Person(this.scope, this.gateway, this.viewLink.key, { isStock: true }).connect();
  }

  /** The last entry of GET /viewers. */
  async newestViewer() {
    return (await this.gateway.api('GET', '/viewers')).viewers.at(-1);
  }

  /** Whether the turn was the caller's when the scene opened. */
  get callerDrove() {
    return this.caller === this.driver && this.control.turn !== null;
  }

  /** Who has the turn of which GET /control said this: a Person, or undefined for the agent. */
  holderOf({ turn, viewer }) {
    if (turn === null) return undefined;
    return viewer === this.control.viewer ? this.driver : (this.caller ?? this.driver);
  }

  /**
   * Says how the turn has changed since the scene opened, or gives undefined if it has not:
   *
   *   casual, held, private      the caller now has such a turn
   *   their:held, their:private  someone else does
   *   asked                      a request is now pending
   *   done, declined, cancelled  the agent drives, and the request has ended like that
   *   agent                      the agent drives, and there was no request
   */
  async turnChange() {
    const [before, now] = [this.control, await this.gateway.api('GET', '/control')];
    const holder = this.holderOf(now);
    const isAlike = isDeepStrictEqual({ ...now, viewer: before.viewer }, before);
    if (isAlike && holder === this.holderOf(before)) return undefined;
    if (holder)
      return `${holder === this.caller ? '' : 'their:'}${now.private ? 'private' : now.turn}`;
    if (now.request) return 'asked';
    if (!before.request) return 'agent';
    return (await this.gateway.api('GET', `/control/requests/${before.request.id}`)).state;
  }

  /** A driver's turn ends only once their input has been delivered, which no answer shows. */
  untilTurnChanges() {
    return until('the turn to change', () => this.turnChange());
  }
}
