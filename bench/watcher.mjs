// A server's own client in Chromium: Porthole's view for Porthole, and stock noVNC 1.7 for the others.
import { setTimeout as pause } from 'node:timers/promises';
import { until } from '../tests/e2e/lib/process.mjs';
import { startSlowLink } from '../tests/e2e/lib/proxies.mjs';
import { openView } from '../tests/e2e/lib/view.mjs';
import { openNoVnc } from '../tests/e2e/lib/viewers.mjs';

/** Longer than any pause of a server that still owes pixels. */
const REST_MS = 700;

/** In the page: counts the bytes that come, and notes when it last painted and how long it stalled. */
function keepTally() {
  window.tally = { bytes: 0, paintedAt: 0, stallMs: 0 };
  window.WebSocket = class extends WebSocket {
    constructor(...words) {
      super(...words);
      this.addEventListener('message', ({ data }) => (window.tally.bytes += data.byteLength ?? 0));
    }
  };
  // noVNC looks for these among the socket's own members and those of its class.
  for (const name of [
    'send',
    'close',
    'binaryType',
    'onerror',
    'onmessage',
    'onopen',
    'protocol',
    'readyState',
  ]) {
    const inherited = Object.getOwnPropertyDescriptor(
      Object.getPrototypeOf(WebSocket.prototype),
      name,
    );
    Object.defineProperty(WebSocket.prototype, name, inherited);
  }
  const { drawImage } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.drawImage = function (...words) {
    drawImage.apply(this, words);
    if (!this.canvas.isConnected) return;
    window.tally.paintedAt = Date.now();
    window.onPainted?.(this);
  };
  let last = performance.now();
  setInterval(() => {
    window.tally.stallMs = Math.max(window.tally.stallMs, performance.now() - last);
    last = performance.now();
  }, 10);
}

/** Resolves once the client has its first picture. Its page has `tally`, and calls `onPainted`. */
export async function openClient(scope, browser, column, { port, path, key }, width = 1280) {
  const options = {
    prepare: (page) => page.addInitScript(keepTally),
    viewport: { width, height: Math.round((width * 900) / 1280) },
  };
  const client = await (column === 'Porthole'
    ? openView(scope, browser, `http://127.0.0.1:${port}/#key=${key}`, options)
    : openNoVnc(scope, browser, 1.7, `ws://127.0.0.1:${port}${path}`, {}, options));
  await until('the first picture', () => client.page.evaluate(() => window.tally.paintedAt));
  return client;
}

export async function watchOverSlowLink(scope, browser, column, server, width) {
  const port = await startSlowLink(scope, server.port);
  const { page, picture } = await openClient(scope, browser, column, { ...server, port }, width);
  const read = () => page.evaluate(() => window.tally);
  const devtools = await page.context().newCDPSession(page);
  return {
    picture,
    slowDown: (rate) => devtools.send('Emulation.setCPUThrottlingRate', { rate }),

    /** Waits until nothing comes any more, and gives the tally since the last time. */
    async untilAtRest() {
      let [before, tally] = [undefined, await read()];
      while (before?.bytes !== tally.bytes || before.paintedAt !== tally.paintedAt) {
        await pause(REST_MS);
        [before, tally] = [tally, await read()];
      }
      await page.evaluate(() => Object.assign(window.tally, { bytes: 0, stallMs: 0 }));
      return tally;
    },
  };
}
