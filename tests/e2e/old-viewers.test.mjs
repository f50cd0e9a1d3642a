// Native viewers from before RFB 3.8 and DesktopSize. tests/release/vnc-clients.test.mjs has them all.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { findColour } from './lib/desks.mjs';
import { startSandbox } from './lib/gateway.mjs';
import { crop, startPainter, untilSame } from './lib/painter.mjs';
import { Child, output, run, temporaryFolder, until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { PADLOCK, beginPrivateTurn } from './lib/turns.mjs';
import { startXvfb } from './lib/xserver.mjs';

const NATIVE = ['--vnc-listen', '127.0.0.1:0'];

/** The picture, cut or padded with black to a size. */
function fit(picture, width, height) {
  const rgb = Buffer.alloc(3 * width * height);
  for (let y = 0; y < Math.min(height, picture.height); y++) {
    const start = 3 * y * picture.width;
    picture.rgb.copy(rgb, 3 * y * width, start, start + 3 * Math.min(width, picture.width));
  }
  return { width, height, rgb };
}

test("TightVNC's viewer, which cannot be resized, stays through a curtain and new sizes", async (t) => {
  const { x, painter, gateway } = await startSandbox(t, { flags: NATIVE });
  await painter.open(0, [0, 0, 800, 600]);
  await painter.ask('focus', 0);
  await painter.ask('cursor', 0, 8, 0); // invisible, since this viewer draws it into the picture
  const local = await startXvfb(t, { size: '1024x768' });
  const { screen } = startPainter(t, local.display);
  async function picture() {
    const tree = await local.tool('xwininfo', '-root', '-tree');
    const [, left = 0, top = 0] = /640x400\+0\+0 +\+(\d+)\+(\d+)/.exec(tree) ?? [];
    return crop(await screen(), [Number(left), Number(top), 640, 400]);
  }
  const untilShown = () =>
    untilSame({ picture }, async () => fit(await painter.screen(), 640, 400));
  const scroll = async (by) => {
    await painter.ask('draw', 0, 0, 0, 800, 600, 'article', 0, 0, 200 + by);
    await untilShown();
  };

  // Whoever joins behind a curtain is told a size of 640x400.
  await beginPrivateTurn(gateway, await Viewer.connect(t, gateway.socketUrl()));
  const flags = ['-autopass', '-nojpeg', '-encodings', 'copyrect tight'];
  const address = `127.0.0.1::${gateway.nativePort}`;
  const child = new Child(t, 'xtightvncviewer', [...flags, address], {
    DISPLAY: local.display,
  });
  child.send(gateway.keys.control.slice(0, 8));
  await until('the curtain', async () => findColour(await picture(), PADLOCK));
  await gateway.api('POST', '/control/release');
  await untilShown();
  await scroll(40);

  for (const [width, height] of [
    [480, 320],
    [720, 360],
    [640, 400],
  ]) {
    await x.resize(width, height);
    await untilShown();
    await scroll(height / 4);
  }
  await local.tool('xdotool', 'mousemove', 512, 384, 'type', 'Hi!');
  await painter.expectTyped('Hi!');
});

test('vncsnapshot, which speaks RFB 3.3, gets a picture or the cause', async (t) => {
  const { painter, gateway } = await startSandbox(t, { flags: NATIVE });
  await painter.open(0, [0, 0, 800, 600]);
  const folder = temporaryFolder(t);
  const [file, shot] = [join(folder, 'password'), join(folder, 'shot.jpg')];
  async function snap(password) {
    // A password file holds it encrypted with a key that every VNC program knows.
    writeFileSync(file, password.slice(0, 8));
    const cipher = ['-des-ecb', '-nopad', '-K', 'e84ad660c4721ae0', '-provider', 'legacy'];
    await output(t, 'openssl', [
      'enc',
      ...cipher,
      '-provider',
      'default',
      '-in',
      file,
      '-out',
      `${file}.vnc`,
    ]);
    const words = ['-passwd', `${file}.vnc`, `127.0.0.1::${gateway.nativePort}`, shot];
    return run(t, 'vncsnapshot', words, {}, 20_000);
  }

  const { status, stderr } = await snap(gateway.keys.view);
  assert.equal(status, 0, stderr);
  assert.match(stderr, /Image saved .* 800x600/);
  assert.ok(readFileSync(shot).length > 100_000, 'a blank picture would be small');

  assert.match((await snap('mistaken')).stderr, /authentication failed\n/);
  await until('the throttle', async () => /too many tries/.test((await snap('mistaken')).stderr));
});
