// What the X server remembers of a private turn once it is over: nothing.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startSandboxChromium } from './lib/browser.mjs';
import { openPage } from './lib/channel.mjs';
import { startDesk } from './lib/desks.mjs';
import { startGateway, startInputSandbox, startSandbox } from './lib/gateway.mjs';
import { readKeymap } from './lib/keymap.mjs';
import { Child, defer, run, temporaryFolder, until } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { KEY, MESSAGE } from './lib/wire.mjs';

const SECRET = 'hunter2';
const UNUSUAL = 'ж密é';
const AGENTS = "the agent's";
const SELECTIONS = ['clipboard', 'primary', 'secondary'];

/** What a program in the sandbox can do and find out. */
function inside(t, x) {
  const ask = async (name, ...words) =>
    (await run(t, name, words, { DISPLAY: x.display, LC_ALL: 'C.UTF-8' })).stdout;
  const read = (selection) => ask('xclip', '-o', '-selection', selection);
  const untilRead = (selection, text) =>
    until(`'${text}' in ${selection}`, async () => (await read(selection)) === text);
  const windows = async () => [
    ...new Set((await ask('xwininfo', '-root', '-tree')).match(/0x[0-9a-f]{3,}(?= )/g)),
  ];

  async function copy(selection, text) {
    const owner = x.start('xclip', '-selection', selection, '-quiet');
    owner.process.stdin.end(text);
    await untilRead(selection, text);
    return owner;
  }

  /** The selections, and the properties of any window, in which the secret is. */
  async function findSecret() {
    const places = [];
    for (const name of SELECTIONS) if ((await read(name)).includes(SECRET)) places.push(name);
    return [...places, ...(await findProperties())];
  }

  async function findProperties() {
    const lines = [];
    for (const id of await windows())
      lines.push(...(await ask('xprop', '-len', 100, '-id', id)).split('\n'));
    return lines.filter((line) => line.includes(SECRET)).map((line) => line.split('(')[0]);
  }

  const untilNoSecret = () =>
    until(
      async () => `the secret to leave ${await findSecret()}`,
      async () => (await findSecret()).length === 0,
    );
  return { ask, read, untilRead, windows, copy, findSecret, findProperties, untilNoSecret };
}

/** Stops the process, and gives a function that lets it go on. */
function freeze(t, pid) {
  const thaw = () => existsSync(`/proc/${pid}`) && process.kill(pid, 'SIGCONT');
  process.kill(pid, 'SIGSTOP');
  defer(t, thaw);
  return thaw;
}

async function beginPrivateTurn(t, gateway, key = gateway.keys.control) {
  const page = await openPage(t, gateway, { key });
  defer(t, () => gateway.api('POST', '/control/release'));
  page.say('take_over');
  await gateway.untilControl({ private: true });
  const sayDone = () => page.say('done', { after: page.viewer.sent });
  const untilOver = () => gateway.untilControl({ holder: 'agent' });
  return {
    viewer: page.viewer,
    sayDone,
    untilOver,
    done: () => (sayDone(), untilOver()),
    release: () => page.viewer.sync().then(() => gateway.api('POST', '/control/release')),
  };
}

/** An xterm with the focus that shows the secret, and writes the lines that it gets to a file. */
async function startXterm(t, x) {
  const file = join(temporaryFolder(t), 'typed');
  const script = 'printf "%s\\n" "$TEXT"; stty -echo; cat > "$0"';
  const words = ['-u8', '-T', 'Terminal', '-geometry', '80x24+0+0', '-e', 'sh', '-c', script, file];
  const environment = { DISPLAY: x.display, LC_ALL: 'C.UTF-8', TEXT: SECRET };
  const { pid } = new Child(t, 'xterm', words, environment);
  const search = ['search', '--sync', '--onlyvisible', '--class', 'xterm'];
  await x.tool('xdotool', ...search, 'windowfocus', '--sync');
  await until('the shell', () => existsSync(file));
  return { pid, typed: () => readFileSync(file, 'utf8') };
}

const selectFirstLine = (viewer) =>
  viewer.send(
    MESSAGE.pointer(3, 8),
    MESSAGE.pointer(3, 8, 1),
    MESSAGE.pointer(200, 8, 1),
    MESSAGE.pointer(200, 8),
  );

test('selections and cut buffers', async (t) => {
  const { x, gateway } = await startSandbox(t);
  const { read, untilRead, copy, findSecret, untilNoSecret } = inside(t, x);
  await startXterm(t, x);

  await t.test("text selected in xterm goes, and the agent's clipboard stays", async (t) => {
    await gateway.api('PUT', '/clipboard', { text: AGENTS });
    const turn = await beginPrivateTurn(t, gateway);
    selectFirstLine(turn.viewer);
    await until('the selection', async () => `${await findSecret()}` === 'primary,CUT_BUFFER0');
    await turn.done();
    assert.deepEqual(await findSecret(), []);
    assert.equal(await read('clipboard'), AGENTS);
  });

  await t.test('the secondary selection and the last cut buffer go too', async (t) => {
    const turn = await beginPrivateTurn(t, gateway);
    await copy('secondary', SECRET);
    await x.tool('xprop', '-root', '-f', 'CUT_BUFFER7', '8s', '-set', 'CUT_BUFFER7', SECRET);
    assert.deepEqual(await findSecret(), ['secondary', 'CUT_BUFFER7']);
    await turn.release();
    await untilNoSecret();
  });

  await t.test('what the agent copies before and straight after a turn stays', async (t) => {
    await copy('primary', AGENTS);
    const turn = await beginPrivateTurn(t, gateway);
    turn.viewer.type('x');
    await turn.done();
    await copy('clipboard', 'afterwards');
    assert.equal(await read('primary'), AGENTS);
    assert.deepEqual(await gateway.api('GET', '/clipboard'), { text: 'afterwards' });
    await gateway.act({ type: 'click', x: 10, y: 8, count: 2 });
    await untilRead('primary', SECRET);
  });
});

test('what a slow xterm selects only after the turn goes too', async (t) => {
  const { x, gateway } = await startSandbox(t);
  const xterm = await startXterm(t, x);
  const turn = await beginPrivateTurn(t, gateway);
  const thaw = freeze(t, xterm.pid);
  selectFirstLine(turn.viewer);
  await turn.done();
  await gateway.act({ type: 'type', text: 'caught up\n' });
  thaw();
  await until('xterm to catch up', xterm.typed);
  await inside(t, x).untilNoSecret();
});

test('what was copied before a crash goes when the restored turn ends', async (t) => {
  const { x, gateway } = await startSandbox(t);
  const { copy, findSecret, untilNoSecret } = inside(t, x);
  await startXterm(t, x);
  const { viewer, say } = await openPage(t, gateway, { key: gateway.keys.control });
  say('take_over');
  await gateway.untilControl({ private: true });
  selectFirstLine(viewer);
  await copy('clipboard', SECRET);
  await until('the selection', async () => (await findSecret()).length === 3);
  gateway.expectedStatus = await gateway.child.stop('SIGKILL');

  const next = await startGateway(t, x.display);
  await next.api('POST', '/control/release');
  assert.deepEqual(await next.api('GET', '/clipboard'), { text: '' });
  await untilNoSecret();
});

test('transfers that stop half-way', async (t) => {
  const { x, painter, gateway } = await startInputSandbox(t);
  const { ask, read, windows, findProperties, untilNoSecret } = inside(t, x);
  const isWaiting = (pid) => /^State:\s+S/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));

  for (const [name, text] of [
    ['a paste', SECRET],
    ['a piece of a long paste', SECRET.repeat(20_000)],
  ]) {
    await t.test(`${name} that a stuck program has not collected is deleted`, async (t) => {
      const turn = await beginPrivateTurn(t, gateway);
      turn.viewer.send(MESSAGE.cutText(text));
      await until('the paste', async () => (await read('clipboard')) === text);
      const thawGateway = freeze(t, gateway.child.pid);
      const before = await windows();
      const reader = x.start('xclip', '-o', '-selection', 'clipboard');
      defer(t, () => reader.stop('SIGKILL'));
      const window = await until('its window', async () =>
        (await windows()).find((id) => !before.includes(id)),
      );
      await until('it to have asked', async () => (await windows()) && isWaiting(reader.pid));
      freeze(t, reader.pid);
      thawGateway();
      await until('an answer', async () => /XCLIP_OUT/.test(await ask('xprop', '-id', window)));
      if (text !== SECRET) await x.tool('xprop', '-id', window, '-remove', 'XCLIP_OUT');
      await until('the text', async () => `${await findProperties()}` === 'XCLIP_OUT');
      await turn.done();
      await untilNoSecret();
    });
  }

  await t.test('a copy that reaches the gateway too late is deleted', async (t) => {
    const turn = await beginPrivateTurn(t, gateway);
    const thawGateway = freeze(t, gateway.child.pid);
    const before = await painter.ask('owner');
    const owner = x.start('xclip', '-selection', 'clipboard', '-quiet');
    owner.process.stdin.end(SECRET);
    await until('the copy', async () => (await painter.ask('owner')) !== before);
    const thawOwner = freeze(t, owner.pid);
    thawGateway();
    await turn.release();
    thawOwner();
    await owner.exited;
    await untilNoSecret();
  });
});

test('a clipboard manager that has taken a paste over gives it up', async (t) => {
  const { x, painter, gateway } = await startInputSandbox(t);
  const { read } = inside(t, x);
  const { pid } = x.start('xclipboard');
  const manager = await until('it', async () => Number(await painter.ask('owner')));
  async function untilManaged(text) {
    await until(`the manager to offer ${text}`, async () => {
      const isManaged = Number(await painter.ask('owner')) === manager;
      return isManaged && text.test(await read('clipboard'));
    });
  }
  const other = await Viewer.connect(t, gateway.socketUrl());
  const { viewer, say } = await openPage(t, gateway, { key: gateway.keys.control });
  await gateway.api('POST', '/control/requests', { reason: 'Sign in' });
  viewer.send(MESSAGE.cutText(SECRET));
  await untilManaged(/^hunter2$/);
  assert.deepEqual(await gateway.api('GET', '/clipboard'), { text: '' });
  await other.sync();
  assert.ok(other.notices.every(({ type }) => type !== 3));

  const thaw = freeze(t, pid);
  say('take_over');
  say('done');
  await gateway.untilEvent({ type: 'control_returned' });
  await gateway.act({ type: 'key', keys: 'shift' });
  thaw();
  await untilManaged(/^ ?$/);
  await gateway.api('PUT', '/clipboard', { text: AGENTS });
  await untilManaged(/agent/);
});

test("unusual characters reach xterm, and then leave the keyboard's map", async (t) => {
  const { x, gateway } = await startSandbox(t);
  const xterm = await startXterm(t, x);
  const keymap = await readKeymap(x);
  const turn = await beginPrivateTurn(t, gateway);
  turn.viewer.type(UNUSUAL);
  turn.viewer.tap(KEY.enter);
  await turn.done();
  assert.deepEqual(await readKeymap(x), keymap);
  assert.match(await x.tool('xprop', '-root', '_PORTHOLE_KEYS'), /= *\n$/);
  await until('the line', xterm.typed);
  assert.equal(xterm.typed(), `${UNUSUAL}\n`);
});

test('a slow Chromium', async (t) => {
  const { x, environment, gateway, untilWindow } = await startDesk(t, 'fluxbox');
  const { read, untilRead } = inside(t, x);
  const browser = await startSandboxChromium(t, environment, '--window-size=700,500');
  const page = await browser.newPage({ viewport: null });
  await page.setContent(
    `<title>Form</title><textarea style="width: 95vw; height: 90vh" oncopy="window.copies++"></textarea>`,
  );
  const window = await untilWindow({ title: 'Form' });
  const pid = Number(await x.tool('xdotool', 'getwindowpid', window.id));
  const { key } = (await gateway.api('POST', '/stream', {})).links.control;
  const field = page.locator('textarea');
  const untilText = (text) =>
    until(
      async () => `'${text}', not '${await field.inputValue()}'`,
      async () => (await field.inputValue()) === text,
    );
  await gateway.api('POST', '/input', {
    window: window.id,
    actions: [{ type: 'click', x: 300, y: 300 }],
  });
  await page.waitForFunction(() => document.hasFocus());
  await field.focus();
  const keymap = await readKeymap(x);

  async function begin(t, text) {
    await field.fill(text);
    await page.evaluate(() => (window.copies = 0));
    return beginPrivateTurn(t, gateway, key);
  }
  function copyAll(viewer) {
    viewer.chord(KEY.control, 0x61);
    viewer.chord(KEY.control, 0x63);
  }

  /** The page's paste comes after its copy, and so shows what became of that. */
  async function expectCopyWiped(count = 1) {
    await page.waitForFunction((count) => window.copies === count, count);
    // It takes the primary selection with its next frame.
    await page.evaluate(
      () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))),
    );
    await field.fill('');
    await gateway.act({ type: 'key', keys: 'ctrl+v' }, { type: 'type', text: '.' });
    await untilText('.');
    assert.deepEqual([await read('clipboard'), await read('primary')], ['', '']);
    assert.deepEqual(await gateway.api('GET', '/clipboard'), { text: '' });
  }

  // This comes first: a copy that a later turn still owes would be taken for the agent's.
  await t.test("keeps the agent's own copy straight after a turn", async (t) => {
    const turn = await begin(t, AGENTS);
    turn.viewer.tap(KEY.shift);
    await turn.done();
    await gateway.act({ type: 'key', keys: 'ctrl+a' }, { type: 'key', keys: 'ctrl+c' });
    await untilRead('clipboard', AGENTS);
    assert.deepEqual(await gateway.api('GET', '/clipboard'), { text: AGENTS });
  });

  await t.test('holds Done up until it has copied, and the copy goes', async (t) => {
    const turn = await begin(t, SECRET);
    const thaw = freeze(t, pid);
    copyAll(turn.viewer);
    turn.sayDone();
    assert.equal((await gateway.api('GET', '/control?wait=1')).holder, 'human');
    thaw();
    await turn.untilOver();
    await expectCopyWiped();
  });

  await t.test('copies after the app has released the turn, and the copy goes', async (t) => {
    const turn = await begin(t, SECRET);
    await field.selectText(); // after Ctrl+A, the next key would wait for the program
    const thaw = freeze(t, pid);
    turn.viewer.chord(KEY.control, 0x63);
    await turn.release();
    thaw();
    await expectCopyWiped();
  });

  await t.test('copies twice from a page that was busy, and both copies go', async (t) => {
    const turn = await begin(t, SECRET);
    let answer;
    await page.route('**/slow', (route) => (answer = route));
    const busy = page.evaluate((url) => {
      const request = new XMLHttpRequest();
      request.open('GET', url, false);
      request.send();
    }, `${gateway.url}/slow`);
    await until('the page to be busy', () => answer);
    copyAll(turn.viewer);
    turn.viewer.chord(KEY.control, 0x63);
    await turn.done();
    await gateway.act({ type: 'key', keys: 'shift' });
    await answer.fulfill({ headers: { 'Access-Control-Allow-Origin': '*' } });
    await busy;
    await expectCopyWiped(2);
  });

  await t.test('reads an unusual character after the release, and then it goes', async (t) => {
    const turn = await begin(t, '');
    turn.viewer.type(UNUSUAL);
    await untilText(UNUSUAL);
    const thaw = freeze(t, pid);
    turn.viewer.type(UNUSUAL);
    await turn.release();
    assert.notDeepEqual(await readKeymap(x), keymap);
    thaw();
    await untilText(UNUSUAL + UNUSUAL);
    await until('the map', async () => `${await readKeymap(x)}` === `${keymap}`);
  });
});
