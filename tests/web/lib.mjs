// The view's state machine in plain Node, with samples of what it is told.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** Bundles files of web/, and imports all that they export. */
export async function importWeb(...files) {
  const { outputFiles } = await build({
    stdin: {
      contents: files.map((file) => `export * from './${file}';`).join('\n'),
      resolveDir: fileURLToPath(new URL('../../web', import.meta.url)),
    },
    bundle: true,
    format: 'esm',
    target: 'es2022',
    write: false,
  });
  const code = Buffer.from(outputFiles[0].contents).toString('base64');
  return import(`data:text/javascript;base64,${code}`);
}

export const view = await importWeb('state/machine', 'state/selectors');

export const LINK = { base: 'https://box.example/', key: 'KEY', viewOnly: false, scale: 'fit' };
export const FINAL_CODES = [4001, 4002, 4003, 4004, 4007, 4008, 4009];
export const TEMPORARY_CODES = [1000, 1001, 1006, 1013, 4005, 4006, 4999];

export const REQUEST = { id: 'r1', state: 'pending', reason: 'Sign in', private: true };
export const AGENT = {
  driver: 'agent',
  turn: null,
  private: false,
  label: null,
  away: false,
  request: null,
};
export const ASKING = { ...AGENT, request: REQUEST };
export const YOU = { ...AGENT, driver: 'you', turn: 'held' };
export const OTHER = { ...AGENT, driver: 'other', turn: 'held', label: 'Ada' };

// These make events.
export const message = (fields) => ({ type: 'message', message: fields });
export const open = (link = LINK) => ({ type: 'open', link });
export const closed = (code) => ({ type: 'socket-closed', code });
export const counters = () => message({ type: 'stats', frames: 3, bytes_per_s: 100 });
export const welcome = (fields) =>
  message({
    type: 'welcome',
    role: 'control',
    may_paste: true,
    ticket: 'TICKET',
    resume: 'TOKEN',
    ...fields,
  });
export const stream = (control = AGENT, fields = {}) =>
  message({
    type: 'state',
    viewers: 1,
    curtain: false,
    minimised: false,
    resizable: false,
    title: null,
    control,
    ...fields,
  });
export const settings = (fields) => ({
  type: 'settings',
  settings: { takeover: 'click', viewOnly: false, stats: false, ...fields },
});

function deepFreeze(value) {
  if (typeof value !== 'object' || value === null) return value;
  Object.values(value).forEach(deepFreeze);
  return Object.freeze(value);
}

/** Holds a state as the browser would. It freezes the machine's input, so a mutation throws. */
export class Machine {
  state = view.INITIAL_STATE;
  env = { now: 0, random: 0, isOnline: true, isHidden: false, isOffScreen: false };

  constructor(...events) {
    this.send(...events);
  }

  /** Sends events, of which one with no fields may be just its type. Returns the last one's effects. */
  send(...events) {
    let effects = [];
    for (const each of events) {
      const event = typeof each === 'string' ? { type: each } : each;
      const input = deepFreeze([this.state, event, { ...this.env }]);
      ({ state: this.state, effects } = view.transition(...input));
    }
    return effects;
  }
}

/** The events that lead from `connecting` to `live`, with the first probe answered. */
export const handshake = (control) => [
  welcome(),
  counters(),
  stream(control),
  'rfb-opened',
  'rfb-ready',
];

export const live = (control) => new Machine(open(), ...handshake(control));

export const typesOf = (effects) => effects.map(({ type }) => type);
