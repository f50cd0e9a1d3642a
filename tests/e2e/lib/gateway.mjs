// The gateway under test, built with ASan and UBSan. A test fails unless it also ends cleanly.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import { checkAnswer } from './openapi.mjs';
import { readPng, startPainter } from './painter.mjs';
import { Child, defer, run, temporaryFolder, until } from './process.mjs';
import { Viewer } from './rfb.mjs';
import { startXvfb } from './xserver.mjs';

export const BINARY = process.env.GATEWAY ?? 'build/sanitized/porthole';

/** Memory figures mean nothing under ASan, which holds on to what is freed. */
export const RELEASE_BINARY = 'build/porthole';

const hasFields = (object, fields) =>
  Object.entries(fields).every(([name, value]) => object[name] === value);

export class Gateway {
  /** `words` start with the command, and `wrapper` is a command line that runs the binary. */
  constructor(scope, words, { binary = BINARY, wrapper = [], environment = {} } = {}) {
    const [command, ...flags] = words;
    const common = ['--listen', '127.0.0.1:0', '--print-links'];
    this.scope = scope;
    this.flags = flags;
    this.runtime = { XDG_RUNTIME_DIR: environment.XDG_RUNTIME_DIR ?? temporaryFolder(scope) };
    const [program, ...first] = [...wrapper, binary];
    this.child = new Child(scope, program, [...first, command, ...common, ...flags], {
      ...this.runtime,
      XDG_STATE_HOME: this.runtime.XDG_RUNTIME_DIR,
      ...environment,
    });
    this.expectedStatus = 0;
    defer(scope, async () =>
      assert.equal(await this.child.stop(), this.expectedStatus, this.child.stderr),
    );
  }

  async ready() {
    this.port = Number((await this.child.untilLog(/listening on \S+:(\d+)/))[1]);
    if (!this.flags.includes('--no-stream')) await this.child.untilOutput(/^Control: /);
    const logged = (pattern) => pattern.exec(this.child.stderr)?.[1];
    this.display = logged(/display (\S+) is open/);
    this.nativePort = logged(/native viewers connect to \S+:(\d+)/);
    this.tokenPath = logged(/token is in ([^\s"]+)/);
    this.token = this.tokenPath && readFileSync(this.tokenPath, 'utf8');
    this.url = `http${this.flags.includes('--tls-cert') ? 's' : ''}://127.0.0.1:${this.port}`;
    const link = (title) => new RegExp(`^${title}: +(\\S+)`, 'm').exec(this.child.stdout)?.[1];
    const key = (url) => url && new URLSearchParams(new URL(url).hash.slice(1)).get('key');
    this.links = { control: link('Control'), view: link('View') };
    this.keys = { control: key(this.links.control), view: key(this.links.view) };
    return this;
  }

  socketUrl(key = this.keys.control) {
    return `${this.url.replace('http', 'ws')}/websockify${key ? `?key=${encodeURIComponent(key)}` : ''}`;
  }

  /** Unlike fetch, it lets a test set Host, and leaves the body as it came. */
  request(path, { method = 'GET', headers = {}, body } = {}) {
    return new Promise((resolve, reject) => {
      const request = this.url.startsWith('https') ? secureRequest : plainRequest;
      request(this.url + path, { method, headers, agent: false, ca: this.ca }, async (response) => {
        const bytes = Buffer.concat(await response.toArray());
        resolve({
          status: response.statusCode,
          headers: response.headers,
          bytes,
          text: bytes.toString(),
        });
      })
        .on('error', reject)
        .end(body);
    });
  }

  /** Gives `{ status, headers, body }`, once it has been held against the API's description. */
  async call(method, path, body, headers = { Authorization: `Bearer ${this.token}` }) {
    const isJson = body !== undefined && typeof body !== 'string' && !Buffer.isBuffer(body);
    const answer = await this.request(`/api/v1${path}`, {
      method,
      headers,
      body: isJson ? JSON.stringify(body) : body,
    });
    const hasJson = answer.headers['content-type'] === 'application/json';
    answer.body = hasJson ? JSON.parse(answer.text) : undefined;
    checkAnswer(method, path, answer);
    return answer;
  }

  /** The body of a call that must succeed. */
  async api(method, path, body) {
    const answer = await this.call(method, path, body);
    assert.ok(answer.status < 300, answer.text);
    return answer.body;
  }

  async expectError([status, code, message = /./], ...call) {
    const { status: got, body } = await this.call(...call);
    assert.deepEqual([got, body?.error?.code], [status, code], JSON.stringify(body));
    assert.match(body.error.message, message);
  }

  act(...actions) {
    return this.api('POST', '/input', { actions });
  }

  /** As a picture, with the answer's `headers`. */
  async screenshot(query = {}) {
    const { status, text, bytes, headers } = await this.call(
      'GET',
      `/screenshot?${new URLSearchParams(query)}`,
    );
    assert.equal(status, 200, text);
    return { ...readPng(bytes), headers };
  }

  /** GET /control, once it has all of these fields. */
  untilControl(fields) {
    let control;
    return until(
      () => `control like ${JSON.stringify(fields)}, not ${JSON.stringify(control)}`,
      async () => hasFields((control = await this.api('GET', '/control')), fields) && control,
    );
  }

  /** The first event that has all of these fields. */
  untilEvent(fields) {
    return until(`an event like ${JSON.stringify(fields)}`, async () =>
      (await this.api('GET', '/events')).events.find((event) => hasFields(event, fields)),
    );
  }

  /** Runs a command as someone in the sandbox would. */
  command(words, environment) {
    return run(this.scope, BINARY, words, {
      ...this.runtime,
      DISPLAY: this.display,
      ...environment,
    });
  }

  /** Gives up well before any connection's deadline could end a spin. */
  async untilAsleep() {
    const read = (name) => readFileSync(`/proc/${this.child.pid}/${name}`, 'utf8');
    const isAsleep = async () => {
      const before = read('schedstat');
      await run(this.scope, 'true', []);
      return read('schedstat') === before && /^State:\s+S/m.test(read('status'));
    };
    await this.request('/healthz');
    await until('the gateway to sleep', isAsleep, 8000);
  }

  memoryKib() {
    return Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${this.child.pid}/status`, 'utf8'))[1]);
  }
}

export function startGateway(scope, display, flags = [], options = {}) {
  return new Gateway(scope, ['serve', '--display', display, ...flags], options).ready();
}

/** An X server with a painter on it, and a gateway that streams it. */
export async function startSandbox(scope, { x: xOptions, flags, ...options } = {}) {
  const x = await startXvfb(scope, xOptions);
  const painter = startPainter(scope, x.display);
  return { x, painter, gateway: await startGateway(scope, x.display, flags, options) };
}

/** Fails unless that binary, wherever it is, shows a viewer the screen and serves the element. */
export async function expectToStream(scope, options) {
  const { painter, gateway } = await startSandbox(scope, options);
  await painter.open(0, [10, 10, 700, 500]);
  await painter.untilShownBy(await Viewer.connect(scope, gateway.socketUrl()));
  assert.match((await gateway.request('/porthole-view.js')).text, /customElements/);
}

/** As startSandbox, with a window over the whole screen that has the focus and reports its input. */
export async function startInputSandbox(scope, options) {
  const sandbox = await startSandbox(scope, options);
  await sandbox.painter.open(0, [0, 0, 800, 600], 'flat');
  await sandbox.painter.ask('focus', 0);
  return sandbox;
}
