// What the API answers each caller, in each state of the turn.
//
// A cell is the status, which stands for one error code as in ERRORS. After a `+` come what the
// row's `detail` finds in the answer, and how the turn changed. A `.` is a state that cannot occur.
import { AGENTS_TEXT, AGENT_TOKEN, REASON } from './scene.mjs';

const ERRORS = {
  '400 bad_request': '400',
  '401 unauthorized': '401',
  '403 forbidden': '403',
  '403 launch_off': '403off',
  '403 commands_off': '403off',
  '403 browser_off': '403off',
  '403 files_off': '403off',
  '403 recordings_off': '403off',
  '404 recording_not_found': '404',
  '404 command_not_found': '404',
  '404 file_not_found': '404',
  '404 route_not_found': '404route',
  '404 viewer_not_found': '404viewer',
  '404 window_not_found': '404window',
  '405 method_not_allowed': '405',
  '409 element_gone': '409',
  '409 no_stream': '409stopped',
  '409 request_open': '409open',
  '409 stream_running': '409running',
  '409 view_only': '409viewonly',
  '423 human_in_control': '423',
};

/** The callers. `key` shows the key of the driver's control link as if it were a token. */
const TOKENS = {
  nobody: () => undefined,
  key: (scene) => scene.driversLink.key,
  agent: () => AGENT_TOKEN,
  app: (scene) => scene.gateway.token,
};

/** After this many wrong tokens, whether one gets 401 or 429 is a matter of timing. */
const WRONG_TOKENS_UNTHROTTLED = 20;
const wrongTokens = new WeakMap();

function isThrottled(gateway, { status, body }) {
  wrongTokens.set(gateway, (wrongTokens.get(gateway) ?? 0) + 1);
  const isDue = wrongTokens.get(gateway) > WRONG_TOKENS_UNTHROTTLED;
  return isDue && status === 429 && body.error.code === 'too_many_tries';
}

async function callAtRoot(gateway, path, headers) {
  const { status, text } = await gateway.request(path, { headers });
  return { status, body: status === 200 ? undefined : JSON.parse(text) };
}

/**
 * A row's `id`, `query` and `body` complete the route of its title. Each may be made from the scene.
 * Its `undo` takes back a call that has succeeded.
 */
async function play(scene, { title, row, caller }) {
  const { gateway } = scene;
  const made = (part) => (typeof part === 'function' ? part(scene) : part);
  const [method, pattern] = title.split(/[ ,]/);
  const query = row.query ? `?${new URLSearchParams(made(row.query))}` : '';
  const path = pattern.replace('{id}', await made(row.id)) + query;
  const token = TOKENS[caller](scene);
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const answer = await (row.isAtRoot
    ? callAtRoot(gateway, path, headers)
    : gateway.call(method, path, made(row.body), headers));

  const { status, body } = answer;
  const error = body?.error && `${status} ${body.error.code}`;
  const word =
    caller === 'key' && isThrottled(gateway, answer) ? '401' : (ERRORS[error] ?? error ?? status);
  if (!error) await row.undo?.(scene, body);
  const change = await scene.turnChange();
  return {
    words: [word, body && row.detail?.(body), change],
    leavesScene: !change && (method === 'GET' || Boolean(error || row.undo)),
  };
}

const mainWindow = ({ windows }) => ({ window: windows.main });
const NO_SUCH_WINDOW = 0x1234567;
const MOVE = { actions: [{ type: 'move', x: 9, y: 9 }] };
const INVALID = { no_such_field: true };
const progress = ({ error }) =>
  error?.completed !== undefined && `${error.completed}/${error.typed}`;
const stopRecording = ({ gateway }, { id }) => gateway.api('POST', `/recordings/${id}/stop`);
const latestRequest = ({ control, endedRequest }) => (control.request ?? endedRequest).id;

const ANY_TOKEN_READS = `
              | agent  asked  pasted  casual  held  private  away
  nobody, key | 401    401    401     401     401   401      401
  agent, app  | 200    200    200     200     200   200      200`;

const ANY_TOKEN_LOOKS = `
              | agent  asked  pasted  casual  held  private  away
  nobody, key | 401    401    401     401     401   401      401
  agent, app  | 200    200    200     200     200   423      423`;

const ANY_TOKEN_ERRS = `
              | agent  asked  pasted  casual  held  private  away
  nobody, key | 401    401    401     401     401   401      401
  agent, app  | 400    400    400     400     400   400      400`;

const INPUT = `
              | agent  asked  pasted  casual   held     private  away
  nobody, key | 401    401    401     401      401      401      401
  agent, app  | 204    204    204     423+0/0  423+0/0  423+0/0  423+0/0`;

const APP_READS = `
              | agent  asked  pasted  casual  held  private  away
  nobody, key | 401    401    401     401     401   401      401
  agent       | 403    403    403     403     403   403      403
  app         | 200    200    200     200     200   200      200`;

const APP_REMOVES = `
              | agent  asked  pasted  casual  held  private  away
  nobody, key | 401    401    401     401     401   401      401
  agent       | 403    403    403     403     403   403      403
  app         | 204    204    204     204     204   204      204`;

const APP_ENDS_THE_TURN = `
              | agent  asked          pasted         casual     held       private        away
  nobody, key | 401    401            401            401        401        401            401
  agent       | 403    403            403            403        403        403            403
  app         | 204    204+cancelled  204+cancelled  204+agent  204+agent  204+cancelled  204+cancelled`;

const APP_SWITCHES = `
              | agent  asked  pasted  casual  held  private  away
  nobody, key | 401    401    401     401     401   401      401
  agent       | 403    403    403     403     403   403      403
  app         | 200    200    200     200     200   423      423`;

const APP_STARTS_A_SECOND = `
              | agent       asked       pasted      casual      held        private     away
  nobody, key | 401         401         401         401         401         401         401
  agent       | 403         403         403         403         403         403         403
  app         | 409running  409running  409running  409running  409running  409running  409running`;

const APP_STARTS_THE_FIRST = `
              | agent  asked  pasted  casual  held  private  away
  nobody, key | 401    .      .       .       .     .        .
  agent       | 403    .      .       .       .     .        .
  app         | 201    .      .       .       .     .        .`;

/** A call that gets as far as a 404 or a 400 had its rights, and leaves the scene as it was. */
const NO_FILE = { path: 'nothing' };

const READS_NOTHING = `
              | agent  asked  pasted  casual  held  private  away
  nobody, key | 401    401    401     401     401   401      401
  agent, app  | 404    404    404     404     404   423      423`;

const acts = (word) => `
              | agent    asked    pasted   casual  held  private  away
  nobody, key | 401      401      401      401     401   401      401
  agent, app  | ${word}  ${word}  ${word}  423     423   423      423`;

const FEATURE_IS_OFF = `
              | agent   asked   pasted  casual  held    private  away
  nobody, key | 401     401     401     401     401     401      401
  agent, app  | 403off  403off  403off  403off  403off  403off   403off`;

const APP_FINDS_NO_RECORDING = APP_READS.replaceAll('200', '404');

const rows = {
  'GET /': { grid: ANY_TOKEN_READS },
  'GET /nothing': {
    grid: `
                  | agent     asked     pasted    casual    held      private   away
      nobody, key | 401       401       401       401       401       401       401
      agent, app  | 404route  404route  404route  404route  404route  404route  404route`,
  },
  'PUT /stream': {
    grid: `
                  | agent  asked  pasted  casual  held  private  away
      nobody, key | 401    401    401     401     401   401      401
      agent, app  | 405    405    405     405     405   405      405`,
  },

  'GET /stream': { grid: APP_READS },
  'POST /stream': { grid: APP_STARTS_A_SECOND },
  'POST /stream, of a window': { body: mainWindow, grid: APP_STARTS_A_SECOND },
  'PATCH /stream, to the desktop': { body: { window: null }, grid: APP_SWITCHES },
  'PATCH /stream, to a window': { body: mainWindow, grid: APP_SWITCHES },
  'DELETE /stream': { grid: APP_ENDS_THE_TURN },

  'GET /links': { grid: APP_READS },
  'POST /links': {
    body: { role: 'control' },
    grid: `
                  | agent  asked  pasted  casual  held  private  away
      nobody, key | 401    401    401     401     401   401      401
      agent       | 403    403    403     403     403   403      403
      app         | 201    201    201     201     201   201      201`,
  },
  'POST /links, bound to a window': {
    body: (scene) => ({ role: 'control', ...mainWindow(scene) }),
    grid: `
                  | agent  asked  pasted  casual  held  private  away
      nobody, key | 401    401    401     401     401   401      401
      agent       | 403    403    403     403     403   403      403
      app         | 201    201    201     201     201   423      423`,
  },
  'POST /links, with an invalid body': {
    body: INVALID,
    grid: `
                  | agent  asked  pasted  casual  held  private  away
      nobody, key | 401    401    401     401     401   401      401
      agent       | 403    403    403     403     403   403      403
      app         | 400    400    400     400     400   400      400`,
  },
  "DELETE /links/{id}, an observer's": { id: ({ viewLink }) => viewLink.id, grid: APP_REMOVES },
  "DELETE /links/{id}, the driver's": {
    id: ({ driversLink }) => driversLink.id,
    grid: `
                  | agent  asked  pasted  casual     held       private        away
      nobody, key | 401    401    401     401        401        401            401
      agent       | 403    403    403     403        403        403            403
      app         | 204    204    204     204+agent  204+agent  204+cancelled  204+cancelled`,
  },

  'GET /viewers': { grid: APP_READS },
  'DELETE /viewers/{id}, the driver': {
    id: ({ driversViewer }) => driversViewer.id,
    grid: `
                  | agent  asked  pasted  casual     held       private        away
      nobody, key | 401    401    401     401        401        401            401
      agent       | 403    403    403     403        403        403            403
      app         | 204    204    204     204+agent  204+agent  204+cancelled  404viewer`,
  },
  'DELETE /viewers/{id}, an observer': {
    id: (scene) => scene.addBystander().then(async () => (await scene.newestViewer()).id),
    grid: APP_REMOVES,
  },
  'GET /metrics': { grid: APP_READS },
  'GET /metrics, at the root': { isAtRoot: true, grid: APP_READS },
  'GET /events': { grid: APP_READS },

  'GET /control': { grid: ANY_TOKEN_READS },
  'POST /control/requests': {
    body: { reason: REASON },
    grid: `
                  | agent      asked    pasted   casual             held               private  away
      nobody, key | 401        401      401      401                401                401      401
      agent, app  | 201+asked  409open  409open  201+their:private  201+their:private  409open  409open`,
  },
  'POST /control/requests, not private': {
    body: { reason: REASON, private: false },
    grid: `
                  | agent      asked    pasted   casual          held            private  away
      nobody, key | 401        401      401      401             401             401      401
      agent, app  | 201+asked  409open  409open  201+their:held  201+their:held  409open  409open`,
  },
  'POST /control/release': { grid: APP_ENDS_THE_TURN },

  'GET /windows': { grid: ANY_TOKEN_LOOKS },
  'GET /clipboard': {
    detail: ({ text }) => ({ [AGENTS_TEXT]: 'text', '': 'empty' })[text] ?? text,
    grid: `
                  | agent     asked     pasted     casual    held      private  away
      nobody, key | 401       401       401        401       401       401      401
      agent, app  | 200+text  200+text  200+empty  200+text  200+text  423      423`,
  },
  'PUT /clipboard': {
    body: { text: 'new' },
    grid: `
                  | agent  asked  pasted  casual  held  private  away
      nobody, key | 401    401    401     401     401   401      401
      agent, app  | 204    204    204     423     423   423      423`,
  },
  'PUT /clipboard, with an invalid body': { body: INVALID, grid: ANY_TOKEN_ERRS },

  // The detail is `completed`/`typed`.
  'POST /input': { body: MOVE, detail: progress, grid: INPUT },
  'POST /input, for a window': {
    body: (scene) => ({ ...MOVE, ...mainWindow(scene) }),
    detail: progress,
    grid: INPUT,
  },
  'POST /input, with an invalid body': { body: INVALID, detail: progress, grid: ANY_TOKEN_ERRS },
  'POST /input, with an invalid action': {
    body: { actions: [INVALID] },
    detail: progress,
    grid: `
                  | agent  asked  pasted  casual   held     private  away
      nobody, key | 401    401    401     401      401      401      401
      agent, app  | 400    400    400     423+0/0  423+0/0  423+0/0  423+0/0`,
  },

  'POST /computer': {
    body: { dialect: 'openai', action: { type: 'screenshot' } },
    detail: progress,
    grid: `
                  | agent  asked  pasted  casual   held     private  away
      nobody, key | 401    401    401     401      401      401      401
      agent, app  | 200    200    200     423+0/0  423+0/0  423+0/0  423+0/0`,
  },

  // The detail is `pointer`.
  'GET /screen': {
    detail: ({ pointer }) => (pointer === null ? 'null' : pointer && 'xy'),
    grid: `
                  | agent   asked   pasted  casual  held    private   away
      nobody, key | 401     401     401     401     401     401       401
      agent, app  | 200+xy  200+xy  200+xy  200+xy  200+xy  200+null  200+null`,
  },
  'GET /screenshot': { grid: ANY_TOKEN_LOOKS },
  'GET /screenshot, of a window': { query: mainWindow, grid: ANY_TOKEN_LOOKS },
  'GET /screenshot, of no such window': {
    query: { window: NO_SUCH_WINDOW },
    grid: `
                  | agent      asked      pasted     casual     held       private  away
      nobody, key | 401        401        401        401        401        401      401
      agent, app  | 404window  404window  404window  404window  404window  423      423`,
  },
  'GET /screenshot, with an invalid query': { query: INVALID, grid: ANY_TOKEN_ERRS },
  'GET /screenshot, in no such format': {
    query: { format: 'gif' },
    grid: `
                  | agent  asked  pasted  casual  held  private  away
      nobody, key | 401    401    401     401     401   401      401
      agent, app  | 400    400    400     400     400   423      423`,
  },

  'POST /launch': {
    body: { command: ['true'] },
    grid: `
                  | agent  asked  pasted  casual  held  private  away
      nobody, key | 401    401    401     401     401   401      401
      agent, app  | 201    201    201     423     423   423      423`,
  },
  'POST /launch, with an invalid body': { body: INVALID, grid: ANY_TOKEN_ERRS },
  'POST /launch, with an empty command': {
    body: { command: [] },
    grid: `
                  | agent  asked  pasted  casual  held  private  away
      nobody, key | 401    401    401     401     401   401      401
      agent, app  | 400    400    400     423     423   423      423`,
  },
  'POST /launch, under --no-launch': {
    isStrict: true,
    body: { command: ['true'] },
    grid: FEATURE_IS_OFF,
  },

  'GET /commands': { grid: ANY_TOKEN_LOOKS },
  'POST /commands': { body: { command: [] }, grid: acts(400) },
  'GET /commands/{id}': { id: 'none', grid: READS_NOTHING },
  'DELETE /commands/{id}': { id: 'none', grid: acts(404) },
  'POST /commands/{id}/stdin': { id: 'none', grid: acts(404) },
  'POST /commands, without its flag': {
    isStrict: true,
    body: { command: 'true' },
    grid: FEATURE_IS_OFF,
  },

  'GET /page': { query: { scope: 'nothing' }, grid: READS_NOTHING.replaceAll('404', '400') },
  'POST /page': { grid: acts(400) },
  'GET /page, without its flag': { isStrict: true, grid: FEATURE_IS_OFF },
  'POST /input, on an element': {
    body: { actions: [{ type: 'click', element: 1 }] },
    grid: acts(409),
  },

  'GET /files': { query: NO_FILE, grid: READS_NOTHING },
  'PUT /files': { grid: acts(400) },
  'DELETE /files': { query: NO_FILE, grid: acts(404) },
  'GET /files/list': { grid: ANY_TOKEN_LOOKS },
  'GET /files/info': { query: NO_FILE, grid: READS_NOTHING },
  'POST /files/folder': { grid: acts(400) },
  'POST /files/move': { body: { ...NO_FILE, to: 'other' }, grid: acts(404) },
  'GET /files, without its flag': { isStrict: true, query: NO_FILE, grid: FEATURE_IS_OFF },

  'GET /recordings': { grid: APP_READS },
  'POST /recordings': { grid: APP_READS.replaceAll('200', '201'), undo: stopRecording },
  'POST /recordings, of no such window': {
    body: { window: NO_SUCH_WINDOW },
    grid: `
                  | agent      asked      pasted     casual     held       private  away
      nobody, key | 401        401        401        401        401        401      401
      agent       | 403        403        403        403        403        403      403
      app         | 404window  404window  404window  404window  404window  423      423`,
  },
  'GET /recordings/{id}': { id: 'none', grid: APP_FINDS_NO_RECORDING },
  'DELETE /recordings/{id}': { id: 'none', grid: APP_FINDS_NO_RECORDING },
  'POST /recordings/{id}/stop': { id: 'none', grid: APP_FINDS_NO_RECORDING },
  'GET /recordings/{id}/video.mp4': { id: 'none', grid: APP_FINDS_NO_RECORDING },
  'GET /recordings/{id}/timeline.jsonl': { id: 'none', grid: APP_FINDS_NO_RECORDING },
  'POST /links, to a recording': {
    body: { role: 'view', recording: 'none' },
    grid: APP_FINDS_NO_RECORDING,
  },
  'GET /recordings, without its flag': {
    isStrict: true,
    grid: APP_READS.replaceAll('200', '403off'),
  },

  // These name the open request, or else one that has ended.
  'GET /control/requests/{id}': {
    setting: { endedRequest: true },
    id: latestRequest,
    grid: ANY_TOKEN_READS,
  },
  'DELETE /control/requests/{id}': {
    setting: { endedRequest: true },
    id: latestRequest,
    grid: `
                  | agent  asked          pasted         casual  held  private        away
      nobody, key | 401    401            401            401     401   401            401
      agent       | 200    200+cancelled  200+cancelled  200     200   403            403
      app         | 200    200+cancelled  200+cancelled  200     200   200+cancelled  200+cancelled`,
  },

  'POST /stream, with none running': { setting: { stopped: true }, grid: APP_STARTS_THE_FIRST },
  'POST /stream, of a window, with none running': {
    setting: { stopped: true },
    body: mainWindow,
    grid: APP_STARTS_THE_FIRST,
  },
  'POST /control/requests, with no stream': {
    setting: { stopped: true },
    body: { reason: REASON },
    grid: `
                  | agent       asked  pasted  casual  held  private  away
      nobody, key | 401         .      .       .       .     .        .
      agent, app  | 409stopped  .      .       .       .     .        .`,
  },
  'POST /control/requests, in a view-only stream': {
    setting: { viewOnly: true },
    body: { reason: REASON },
    grid: `
                  | agent        asked  pasted  casual  held  private  away
      nobody, key | 401          .      .       .       .     .        .
      agent, app  | 409viewonly  .      .       .       .     .        .`,
  },
};

export const ROUTES = {
  callers: Object.keys(TOKENS),
  rows,
  besides: ['GET /nothing', 'PUT /stream'],
  play,
};
