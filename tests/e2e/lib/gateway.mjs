// The gateway under test, built with ASan and UBSan. A test fails unless it also ends cleanly.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { startPainter } from './painter.mjs';
import { Child, defer } from './process.mjs';
import { startXvfb } from './xserver.mjs';

export const BINARY = 'build/sanitized/porthole';

/** Memory figures mean nothing under ASan, which holds on to what is freed. */
export const RELEASE_BINARY = 'build/porthole';

export class Gateway {
  /** `words` start with the command. */
  constructor(scope, words, { binary = BINARY, environment = {} } = {}) {
    const [command, ...flags] = words;
    const common = ['--listen', '127.0.0.1:0', '--print-links'];
    this.child = new Child(scope, binary, [command, ...common, ...flags], environment);
    this.expectedStatus = 0;
    defer(scope, async () =>
      assert.equal(await this.child.stop(), this.expectedStatus, this.child.stderr),
    );
  }

  async ready() {
    this.port = Number((await this.child.untilLog(/listening on \S+:(\d+)/))[1]);
    await this.child.untilOutput(/^(Control: [^#]+|View: .+)\n/m);
    this.url = `http://127.0.0.1:${this.port}`;
    const link = (title) => new RegExp(`^${title}: +(\\S+)`, 'm').exec(this.child.stdout)?.[1];
    const key = (url) => url && new URLSearchParams(new URL(url).hash.slice(1)).get('key');
    this.links = { control: link('Control'), view: link('View') };
    this.keys = { control: key(this.links.control), view: key(this.links.view) };
    return this;
  }

  socketUrl(key = this.keys.control) {
    return `ws://127.0.0.1:${this.port}/websockify${key ? `?key=${encodeURIComponent(key)}` : ''}`;
  }

  /** Unlike fetch, it lets a test set Host, and leaves the body as it came. */
  request(path, { method = 'GET', headers = {}, body } = {}) {
    return new Promise((resolve, reject) => {
      request(this.url + path, { method, headers, agent: false }, async (response) => {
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
