// Exact input with every core busy, in four programs and under three layouts.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { test } from 'node:test';
import { startFirefox, startSandboxChromium } from './lib/browser.mjs';
import { keepCoresBusy } from './lib/busy.mjs';
import { findColour, startDesk } from './lib/desks.mjs';
import { Child, defer, temporaryFolder, until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { listenOnLoopback } from './lib/viewers.mjs';
import { KEY } from './lib/wire.mjs';

const range = (first, count) =>
  String.fromCodePoint(...Array.from({ length: count }, (_, i) => first + i));
/** It has more characters that no layout has than there are keys to borrow. */
const TEXT = `Zoë's quiz: @{1+2}=3 ß€é~^ ${range(0x4e00, 30)} ж.`;
const GREEN = 0x00c853;

/** Reports that it is shown, its field, and any drop, to the server that it came from. */
const PAGE = `<!doctype html><meta charset="utf-8"><title>Form</title>
  <input autofocus style="width: 90%" oninput="tell(value)" onkeydown="if (event.key === 'Enter') tell((value = ''))">
  <div draggable="true" style="height: 100px; background: #00c853" ondragstart="event.dataTransfer.setData('text/plain', 'it')"></div>
  <div style="height: 200px" ondragover="event.preventDefault()" ondrop="event.preventDefault(); tell('dropped')"></div>
  <script>
    let count = 0;
    const tell = (body) => fetch('/tell?' + ++count, { method: 'POST', body });
    onload = () => requestAnimationFrame(() => fetch('/shown' + location.pathname));
  </script>`;

async function startForm(t) {
  const form = { value: '', count: 0, paths: [] };
  const site = createServer(async (request, response) => {
    const [path, count] = request.url.split('?');
    const body = await readText(request).catch(() => '');
    if (path === '/tell' && Number(count) > form.count)
      Object.assign(form, { value: body, count: Number(count) });
    form.paths.push(path);
    response.setHeader('Content-Type', 'text/html');
    response.end(PAGE);
  });
  return Object.assign(form, { url: `http://localhost:${await listenOnLoopback(t, site)}` });
}

const inBrowser = (start) => async (t, desk) => {
  const form = await startForm(t);
  await start(t, desk, form.url);
  return { title: 'Form', form, read: () => form.value, clear: 'Enter' };
};

/** Each gives its window's title, how to read its text, and the keys that empty that. */
const PROGRAMS = {
  async xterm(t, { environment }) {
    const file = join(temporaryFolder(t), 'typed');
    const child = new Child(
      t,
      'xterm',
      ['-title', 'Shell', '-e', 'sh', '-c', 'stty -icanon; cat > "$0"', file],
      { ...environment, LC_ALL: 'C.UTF-8' },
    );
    await until('the shell', () => existsSync(file));
    return {
      title: 'Shell',
      child,
      read: () => readFileSync(file, 'utf8').split('\n').at(-1),
      clear: 'Enter',
    };
  },
  async GTK(t, { environment, gateway }) {
    const child = new Child(t, 'gtk3-demo', ['--run=entry_buffer'], environment);
    async function read() {
      await gateway.api('POST', '/control/release');
      await gateway.act({ type: 'key', keys: 'ctrl+a ctrl+c' });
      return (await gateway.api('GET', '/clipboard')).text;
    }
    return { title: 'Entry Buffer', child, read, clear: 'ctrl+a BackSpace' };
  },
  Chromium: inBrowser(async (t, { environment }, url) => {
    const browser = await startSandboxChromium(t, environment, '--window-size=700,600');
    const page = await browser.newPage({ viewport: null });
    await page.goto(url);
    await page.bringToFront();
  }),
  Firefox: inBrowser((t, { x }, url) => startFirefox(t, x.display, url)),
};

for (const [name, start] of Object.entries(PROGRAMS)) {
  test(`on a busy machine, in ${name}`, async (t) => {
    const desk = await startDesk(t, 'fluxbox');
    const { x, gateway } = desk;
    const { title, child, form, read, clear } = await start(t, desk);
    const window = (await desk.untilWindow({ title })).id;
    await x.tool('xdotool', 'windowmove', window, 0, 0);
    const { links } = await gateway.api('POST', '/stream', {});
    const act = (...actions) => gateway.api('POST', '/input', { window, actions });
    const expectText = (text) =>
      until(
        async () => `'${text}', not '${await read()}'`,
        async () => (await read()) === text,
      );
    await until(
      'it to take keys',
      async () => (await act({ type: 'type', text: 'a' }), /a/.test(await read())),
    );
    keepCoresBusy(t);

    async function startAfresh() {
      await gateway.api('POST', '/control/release');
      await act({ type: 'key', keys: clear });
    }
    async function asViewer(t, send) {
      const viewer = await Viewer.connect(t, gateway.socketUrl(links.control.key));
      send(viewer);
      await viewer.sync();
      await viewer.close(); // its turn ends once its keys have been delivered
      await gateway.untilControl({ holder: 'agent' });
    }

    for (const layout of ['de', 'fr', 'us']) {
      await t.test(`the agent's text and a viewer's, under the ${layout} layout`, async (t) => {
        await x.tool('setxkbmap', layout);
        await startAfresh();
        await act({ type: 'type', text: TEXT });
        await asViewer(t, (viewer) => viewer.type(TEXT));
        await expectText(TEXT + TEXT);
      });
    }

    await t.test("another program's modifiers change nothing", async (t) => {
      await startAfresh();
      await x.tool('xdotool', 'keydown', 'Shift_L', 'keydown', 'Control_R');
      await act({ type: 'type', text: 'ab1' });
      await x.tool('xdotool', 'keydown', 'ISO_Level3_Shift', 'keydown', 'Shift_R');
      await asViewer(t, (viewer) => viewer.type('cD2'));
      await expectText('ab1cD2');
    });

    if (child) {
      await t.test(
        'a stopped program gets exact text, or the agent is told how much',
        async (t) => {
          await startAfresh();
          const text = `a${range(0x5000, 40)}`;
          child.process.kill('SIGSTOP');
          defer(t, () => child.process.kill('SIGCONT'));
          const { status, body } = await gateway.call('POST', '/input', {
            actions: [{ type: 'type', text }],
          });
          assert.deepEqual(
            [status, body.error.code, body.error.completed],
            [409, 'cannot_type', 0],
          );
          const rest = gateway.act({ type: 'type', text: text.slice(body.error.typed) });
          await gateway.screenshot({ settle_ms: 1000 });
          child.process.kill('SIGCONT');
          await rest;
          await expectText(text);
        },
      );
      return;
    }

    await t.test('pressing, moving and releasing in three calls drags and drops', async () => {
      const [, top] = findColour(await gateway.screenshot(), GREEN);
      await gateway.act({ type: 'mouse_down', x: 50, y: top + 50 });
      await gateway.act({ type: 'move', x: 200, y: top + 200 });
      await gateway.act({ type: 'mouse_up' });
      await expectText('dropped');
    });

    await t.test('text after a shortcut that moves the focus loses nothing', async (t) => {
      for (const [i, letter] of [...'ltlt'].entries()) {
        const text = `${form.url}/page${i}\n`;
        if (i < 2)
          await gateway.act({ type: 'key', keys: `ctrl+${letter}` }, { type: 'type', text });
        else
          await asViewer(
            t,
            (viewer) => (
              viewer.chord(KEY.control, letter.charCodeAt(0)),
              viewer.type(text.trim()),
              viewer.tap(KEY.enter)
            ),
          );
        // A page that arrives takes the focus, so the next shortcut has to come after that.
        await until(
          () => `page ${i}, among ${form.paths.slice(-3)}`,
          () => form.paths.includes(`/shown/page${i}`),
        );
        await gateway.screenshot({ settle_ms: 500 });
      }
    });
  });
}
