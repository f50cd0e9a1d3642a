// The agent's input and screenshots, through the API and the commands.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { test } from 'node:test';
import { startSandboxChromium } from './lib/browser.mjs';
import { MARKER, findColour, startDesk } from './lib/desks.mjs';
import { example } from './lib/docs.mjs';
import { BINARY, startInputSandbox } from './lib/gateway.mjs';
import { readPng } from './lib/painter.mjs';
import { run, temporaryFolder, until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { KEY } from './lib/wire.mjs';

test('input', async (t) => {
  const { painter, gateway } = await startInputSandbox(t, { flags: ['--no-stream'] });

  async function expectPresses(act, codes) {
    const followed = painter.followPresses();
    await act();
    await followed.expectPresses(...codes);
    return followed.presses();
  }

  await t.test('key names are taken as models write them', async () => {
    const names = {
      'CTRL+C': [KEY.control, 0x63],
      Enter: [KEY.enter],
      return: [KEY.enter],
      cmd: [0xffeb],
      page_down: [0xff56],
      PageDown: [0xff56],
      f5: [0xffc2],
      ArrowLeft: [0xff51],
      esc: [0xff1b],
      A: [KEY.shift, 0x41],
      'Control + Shift + t': [KEY.control, KEY.shift, 0x54],
      'ctrl++': [KEY.control, KEY.shift, 0x2b],
    };
    for (const [keys, codes] of Object.entries(names))
      await expectPresses(() => gateway.act({ type: 'key', keys }), codes);
  });

  await t.test('a batch is checked whole before any of it runs', async () => {
    const refuse = (bad, message) =>
      gateway.expectError([400, 'bad_request', message], 'POST', '/input', {
        actions: [{ type: 'type', text: 'no' }, bad],
      });
    await expectPresses(async () => {
      await refuse({ type: 'click', x: 800, y: 0 }, /actions\[1\].*800x600/);
      await refuse({ type: 'drag', from: [0, 0], to: [0, -1] }, /800x600/);
      await refuse({ type: 'click', x: 5 }, /two numbers/);
      await refuse({ type: 'key', keys: 'ctrl+nokey' }, /no key named 'nokey'/);
      await refuse({ type: 'hover' }, /'type' is move/);
      await gateway.act({ type: 'click', x: 0, y: 0, button: 'forward' });
    }, [9]);
    assert.deepEqual(await gateway.api('GET', '/screen'), {
      width: 800,
      height: 600,
      pointer: { x: 0, y: 0 },
    });
  });

  await t.test('batches never interleave', async () => {
    const start = painter.typed().length;
    await Promise.all(
      [...'abcd'].map((letter) => gateway.act({ type: 'type', text: letter.repeat(500) })),
    );
    await until('the text', () => painter.typed().length === start + 2000);
    assert.match(painter.typed().slice(start), /^((.)\2{499}){4}$/);
  });

  await t.test('the commands', async () => {
    const lines = [
      'click 10 20 --button right --count 2',
      'move 30 40',
      'scroll -1',
      'scroll left 1 50 60',
      'drag 1 2 3 4',
      'type hé',
      'key Tab ctrl+a',
    ];
    const presses = await expectPresses(async () => {
      for (const line of lines)
        assert.equal((await gateway.command(line.split(' '))).status, 0, line);
    }, [3, 3, 5, 6, 1, 0x68, 0xe9, KEY.tab, KEY.control, 0x61]);
    assert.deepEqual(
      presses.slice(1, 5).map(({ x }) => x),
      [10, 30, 50, 1],
    );
    for (const line of ['click 5', 'click 9000 5', 'move a b', 'scroll far', 'key nokey']) {
      assert.equal((await gateway.command(line.split(' '))).status, 2, line);
    }
  });
});

test('screenshots', async (t) => {
  const { painter, gateway } = await startInputSandbox(t, { flags: ['--no-stream'] });
  await painter.ask('draw', 0, 0, 0, 800, 600, 'article', 1, 0, 0);
  const get = (query, headers) =>
    gateway.call('GET', `/screenshot?${query}`, undefined, {
      Authorization: `Bearer ${gateway.token}`,
      ...headers,
    });

  await t.test(
    'a PNG is exact, has the pointer only if asked, and is 304 until it changes',
    async () => {
      const [plain, pointed] = [
        await gateway.screenshot(),
        await gateway.screenshot({ pointer: true }),
      ];
      assert.ok(plain.rgb.equals((await painter.screen()).rgb) && !plain.rgb.equals(pointed.rgb));
      const known = { 'If-None-Match': plain.headers.etag };
      assert.equal((await get('', known)).status, 304);
      assert.equal((await get('format=jpeg', known)).headers['content-type'], 'image/jpeg');
      await painter.ask('draw', 0, 5, 5, 1, 1, 'flat', 0x123456, 0, 0);
      assert.equal((await get('', known)).status, 200);
      await gateway.expectError(
        [400, 'bad_request', /png or jpeg/],
        'GET',
        '/screenshot?format=gif',
      );
    },
  );

  await t.test(
    'settle_ms gives up on a screen that keeps changing, but not on a caret',
    async () => {
      for (const [box, colour, expected] of [
        [[300, 300, 90, 90], (n) => n, 'false'],
        [[50, 50, 2, 18], (n) => (n % 2) * 0xffffff, 'true'],
      ]) {
        let [answer, count] = [undefined, 0];
        await painter.ask('draw', 0, ...box, 'flat', 0, 0, 0);
        const taking = get('settle_ms=1500&timeout_ms=2500').then((result) => (answer = result));
        await until(
          'the screenshot',
          async () => (await painter.ask('draw', 0, ...box, 'flat', colour(++count), 0, 0), answer),
        );
        assert.equal((await taking).headers['porthole-settled'], expected);
      }
    },
  );

  await t.test('the command writes a file', async (t) => {
    const folder = temporaryFolder(t);
    const { stdout } = await gateway.command([
      'screenshot',
      join(folder, 'a.jpg'),
      '--settle',
      '20ms',
      '--json',
    ]);
    assert.deepEqual(JSON.parse(stdout), { file: join(folder, 'a.jpg'), settled: true });
    assert.equal(readFileSync(join(folder, 'a.jpg')).readUInt16BE(), 0xffd8);
    assert.match(
      (await gateway.command(['screenshot', '/no/such/folder.png'])).stderr,
      /cannot write/,
    );
  });
});

test('with real programs', async (t) => {
  const { environment, gateway, untilWindow, cover } = await startDesk(t, 'fluxbox');

  await t.test(
    "a covered Chromium: its screenshot's coordinates are input's, and it sees a drag and a double click",
    async (t) => {
      const page = await (
        await startSandboxChromium(t, environment, '--window-size=700,500')
      ).newPage({ viewport: null });
      await page.setContent(`<title>Board</title><style>div { width: 80px; height: 80px; margin: 40px }</style>
      <div draggable="true" style="background: #00c853" ondblclick="seen.push('double')"></div>
      <div style="background: #2962ff" ondragover="event.preventDefault()" ondrop="seen.push('drop')"></div><script>seen = []</script>`);
      const { id: window } = await untilWindow({ title: 'Board' });
      await cover(1, [0, 0, 900, 700]);
      const picture = await until('the page', async () => {
        const taken = await gateway.screenshot({ window, settle_ms: 200 });
        return findColour(taken, 0x2962ff) && taken;
      });
      assert.equal(findColour(picture, MARKER), undefined);
      const [from, to] = [0x00c853, 0x2962ff].map((colour) =>
        findColour(picture, colour).map((value) => value + 5),
      );
      await gateway.api('POST', '/input', {
        window,
        actions: [
          { type: 'drag', from, to },
          { type: 'click', x: from[0], y: from[1], count: 2 },
        ],
      });

      const seen = () => page.evaluate(() => window.seen.join());
      await until(
        async () => `more than '${await seen()}'`,
        async () => (await seen()) === 'drop,double',
      );
    },
  );

  await t.test("the docs' commands run", async (t) => {
    const folder = temporaryFolder(t);
    const script = `cd ${folder}; porthole() { ${resolve(BINARY)} "$@"; }\n${example('agent.md', 'sh', 'Commands')}`;
    const { status, stderr } = await run(t, 'sh', ['-ec', script], {
      ...gateway.runtime,
      DISPLAY: gateway.display,
    });
    assert.equal(status, 0, stderr);
    assert.equal(readPng(readFileSync(join(folder, 'screen.png'))).height, 900);
  });
});

test("the agent's token sees, acts and asks, and no more", async (t) => {
  const [file, token] = [join(temporaryFolder(t), 'agent'), 'an-agents-token-0123456789'];
  writeFileSync(file, token);
  const { gateway } = await startInputSandbox(t, {
    flags: ['--agent-token-file', file, '--no-launch'],
  });
  const { links } = await gateway.api('GET', '/stream');
  gateway.token = token;
  for (const route of [
    'GET /stream',
    'POST /stream',
    'PATCH /stream',
    'DELETE /stream',
    'GET /links',
    'POST /links',
    `DELETE /links/${links.view.id}`,
    'GET /viewers',
    'DELETE /viewers/1',
    'GET /events',
    'POST /control/release',
  ]) {
    await gateway.expectError([403, 'forbidden'], ...route.split(' '));
  }
  await gateway.expectError([403, 'launch_off'], 'POST', '/launch', { command: ['true'] });
  await gateway.act({ type: 'move', x: 1, y: 1 });
  await gateway.screenshot();

  const ask = async () =>
    `/control/requests/${(await gateway.api('POST', '/control/requests', { reason: 'Help' })).id}`;
  assert.equal((await gateway.api('DELETE', await ask())).state, 'cancelled');
  const path = await ask();
  (await Viewer.connect(t, gateway.socketUrl())).click(1, 1);
  await gateway.untilControl({ holder: 'human' });
  await gateway.expectError([403, 'forbidden'], 'DELETE', path);
});
