// A server that gives scripted answers in order, and records what it was asked.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Porthole } from '../../../build/sdk/js/dist/index.js';

export * from '../../../build/sdk/js/dist/index.js';

export const error = (code, more) => ({ error: { code, message: `it is ${code}`, ...more } });

/** Answers without reading the body, and hangs up. */
export const answerAtOnce =
  (value, status = 200) =>
  (_, response) =>
    response.writeHead(value ? status : 204, { Connection: 'close' }).end(JSON.stringify(value));

export const answer = (value, status) => async (request, response) => {
  if (request.headers.expect) response.writeContinue();
  request.body = Buffer.concat(await request.toArray());
  if (request.headers['content-type'] === 'application/json' && request.body.length > 0)
    request.json = JSON.parse(request.body);
  answerAtOnce(value, status)(request, response);
};

export const refusal = (status, code) => answer(error(code), status);

/** Sends those bytes, and hangs up. */
export const raw = (text) => (request) => request.socket.end(text);

/** Sends `first` and no more. */
export const silence =
  (first = '') =>
  (request) =>
    request.resume().socket.write(first);

/** An answer about a command, which runs unless it has an `exit_code`. */
export const output = (fields = {}) => ({
  ...{ id: 'c1', pid: 42, command: 'x', cwd: '/home', running: !('exit_code' in fields) },
  ...{ exit_code: null, signal: null, timed_out: false },
  ...{ stdout: '', stderr: '', truncated: false, next: 0 },
  ...fields,
});

export const entry = (path, fields) => ({
  ...{ name: path.split('/').at(-1), path, path_hex: null, type: 'file', size: 0, mode: 0o640 },
  ...{ modified: '2026-01-02T03:04:05.5Z', owner: 'ada', group: 'staff', symlink_target: null },
  ...fields,
});

export const IN_TURN = refusal(423, 'human_in_control');
export const HANDED_BACK = answer({ holder: 'agent', private: false });
export const STILL_DRIVING = answer({ holder: 'human', private: true });

/** Gives a client of a server that takes one step for each request, and those requests. */
export async function connect(t, steps, options) {
  const requests = [];
  const serve = (request, response) => {
    const url = new URL(request.url, 'http://mock');
    request.route = `${request.method} ${url.pathname.replace('/api/v1', '')}`;
    request.query = Object.fromEntries(url.searchParams);
    request.hungUp = new Promise((resolve) => request.socket.on('close', resolve));
    (steps[requests.push(request) - 1] ?? refusal(500, 'unexpected'))(request, response);
  };
  const server = createServer(serve).on('checkContinue', serve).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => {
    server.close();
    server.closeAllConnections();
    assert.equal(requests.length, steps.length);
  });
  const url = `http://127.0.0.1:${server.address().port}`;
  return { client: new Porthole({ url, token: 't', ...options }), requests };
}
