// Other people's viewers: stock noVNC in Chromium, and libvncclient.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { dumper } from './painter.mjs';
import { Child, defer } from './process.mjs';

const NOVNC_FOLDERS = { 1.7: 'node_modules/@novnc/novnc', 1.3: '/usr/share/novnc' };

export async function listenOnLoopback(scope, server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  defer(scope, () => {
    server.closeAllConnections?.();
    server.close();
  });
  return server.address().port;
}

/** The picture on the first canvas of a Playwright page or frame. */
export async function canvasPicture(page) {
  const { width, height, base64 } = await page
    .locator('canvas')
    .first()
    .evaluate(async (canvas) => {
      const { width, height } = canvas;
      const rgba = width ? canvas.getContext('2d').getImageData(0, 0, width, height).data : [];
      const rgb = new Uint8Array(3 * width * height);
      for (let i = 0; i < rgb.length; i++) rgb[i] = rgba[i + Math.floor(i / 3)];
      const reader = new FileReader();
      reader.readAsDataURL(new Blob([rgb]));
      await new Promise((resolve) => (reader.onload = resolve));
      return { width, height, base64: reader.result.split(',')[1] ?? '' };
    });
  return { width, height, rgb: Buffer.from(base64, 'base64') };
}

export async function newPage(scope, browser, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1000, height: 700 }, ...options });
  defer(scope, () => context.close());
  return context.newPage();
}

/** Unchanged noVNC on a page of another origin. The page has `rfb`, and `seen`, the events so far. */
export async function openNoVnc(
  scope,
  browser,
  version,
  socketUrl,
  rfbOptions = {},
  { prepare, ...options } = {},
) {
  const site = createServer(async ({ url }, response) => {
    const script = await readFile(join(NOVNC_FOLDERS[version], url)).catch(() => undefined);
    response.setHeader('Content-Type', script ? 'text/javascript' : 'text/html');
    response.end(script ?? '<!doctype html><body style="margin: 0; height: 100vh">');
  });
  const page = await newPage(scope, browser, options);
  await prepare?.(page);
  await page.goto(`http://127.0.0.1:${await listenOnLoopback(scope, site)}/`);
  await page.evaluate(
    async ([url, options]) => {
      const { default: RFB } = await import('/core/rfb.js');
      window.rfb = new RFB(document.body, url, options);
      window.seen = [];
      for (const type of ['connect', 'disconnect', 'securityfailure', 'clipboard']) {
        window.rfb.addEventListener(type, ({ detail }) => window.seen.push({ type, ...detail }));
      }
    },
    [socketUrl, rfbOptions],
  );
  return { name: `noVNC ${version}`, page, picture: () => canvasPicture(page) };
}

/** Bits, depth, and the maximum and the shift of red, green and blue. */
export const FORMATS = {
  rgb: [32, 24, 255, 255, 255, 0, 8, 16],
  bgr: [32, 24, 255, 255, 255, 16, 8, 0],
  high: [32, 24, 255, 255, 255, 24, 16, 8],
  rgb565: [16, 16, 31, 63, 31, 11, 5, 0],
  rgb555: [16, 15, 31, 31, 31, 10, 5, 0],
  bgr233: [8, 8, 7, 7, 3, 0, 3, 6],
};

export function startVncClient(
  scope,
  gateway,
  encodings,
  format = 'rgb',
  password = gateway.keys.control,
) {
  const child = new Child(scope, 'build/tests/vncclient', [
    gateway.nativePort,
    encodings,
    FORMATS[format],
    password,
  ]);
  const maxima = FORMATS[format].slice(2, 5);
  const picture = dumper(scope, child);
  return {
    name: `libvncclient (${encodings}, ${format})`,
    child,
    picture,
    copiedArea: async () => (await picture()).extra[0],
    reduce: ({ rgb, ...size }) => ({
      ...size,
      rgb: maxima[0] === 255 ? rgb : rgb.map((byte, i) => Math.round((byte * maxima[i % 3]) / 255)),
    }),
  };
}
