// Streams from the images that packaging/build-images.sh has built.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { test } from 'node:test';
import { startChromium } from '../e2e/lib/browser.mjs';
import { startPainter } from '../e2e/lib/painter.mjs';
import { Child, defer, descendants, freePort, output, until } from '../e2e/lib/process.mjs';
import { openView } from '../e2e/lib/view.mjs';
import { freeDisplay, startXvfb } from '../e2e/lib/xserver.mjs';

const STORAGE = ['--root', resolve('build/images'), '--storage-driver', 'vfs'];

/** Runs the image's own command. It shares this machine's network, so it gets a free port and display. */
async function startContainer(t, target, display, ...flags) {
  const buildah = (...words) => output(t, 'buildah', [...STORAGE, ...words], {}, 300_000);
  const image = `localhost/porthole-${target}`;
  const { config } = JSON.parse(await buildah('inspect', '--type', 'image', image)).Docker;
  const container = (await buildah('from', '--pull-never', image)).trim();
  defer(t, () => output({ after() {} }, 'buildah', [...STORAGE, 'rm', container]));

  const variables = {
    DISPLAY: display,
    PORTHOLE_DISPLAY: display,
    PORTHOLE_LISTEN: `127.0.0.1:${await freePort()}`,
  };
  const inside = [
    'run',
    '--isolation',
    'chroot',
    ...Object.entries(variables).map((pair) => `--env=${pair.join('=')}`),
    ...flags,
    container,
    '--',
  ];
  const child = new Child(t, 'buildah', [
    ...STORAGE,
    ...inside,
    ...config.Entrypoint,
    ...config.Cmd,
  ]);
  await child.untilLog(/listening on/);
  const pid = descendants(child.pid).find(
    (each) => readFileSync(`/proc/${each}/comm`, 'utf8') === 'porthole\n',
  );
  defer(t, async () => {
    process.kill(pid, 'SIGTERM');
    assert.equal(await child.exited, 0);
  });
  assert.match(readFileSync(`/proc/${pid}/status`, 'utf8'), /^Uid:\s+1000\s/m);
  assert.equal(await buildah(...inside, ...config.Healthcheck.Test.slice(1)), 'ok\n');

  const porthole = async (...words) =>
    JSON.parse(await buildah(...inside, 'porthole', ...words, '--json'));
  const view = await openView(
    t,
    await startChromium(t),
    (await porthole('stream', 'status')).links.control.url,
  );
  return { porthole, view };
}

test('the sandbox shows Chromium at 1280x800, which takes keys', async (t) => {
  const { porthole, view } = await startContainer(t, 'sandbox', freeDisplay());
  await porthole('windows', '--class', 'chromium', '--wait', '60s');
  assert.equal((await view.picture()).width, 1280);
  await until('the page to open', async () => {
    await view.click(600, 62);
    await view.page.keyboard.press('Control+l');
    await view.element.evaluate((element) =>
      element.type('data:text/html;charset=utf-8,<title>Typed</title><h1>Aa 密码 😀\n'),
    );
    return (await porthole('windows')).windows[0].title.startsWith('Typed');
  });
  writeFileSync('build/image.png', await view.page.screenshot());
});

test('the gateway alone streams a display that is already there', async (t) => {
  const x = await startXvfb(t);
  const painter = startPainter(t, x.display);
  await painter.open(0, [10, 10, 700, 500]);
  await painter.untilShownBy((await startContainer(t, 'gateway', x.display)).view);
});
