// The page in other set-ups and under mishaps. Each test starts a browser of its own.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startSandboxChromium } from './lib/browser.mjs';
import { openPage } from './lib/channel.mjs';
import { Gateway, startGateway } from './lib/gateway.mjs';
import {
  OWN_SITES,
  browse,
  startBrowserDesktop,
  startSite,
  takePrivateTurn,
} from './lib/pages.mjs';
import { freePort, temporaryFolder, until } from './lib/process.mjs';
import { startXvfb } from './lib/xserver.mjs';

const PAGES = {
  '/': `<input placeholder=Name oninput="note('name', value.length)"><button onclick="note('hang'); setTimeout(() => { for (;;); }, 50)">Hang</button>
    <button onclick="onbeforeunload = (event) => event.preventDefault()">Guard</button>
    <button onclick="open('/dot', '', 'width=300,height=200')">Popup</button>
    <iframe src="//b.test:PORT/dot"></iframe><iframe sandbox src="//c.test:PORT/static"></iframe>`,
  '/dot': `<button style="margin:41px;width:3px;height:3px;padding:0;border:0" title=Dot onclick="note('dot', location.hostname)"></button>`,
  '/static': '<a href=/reached>Without scripts</a>',
  '/reached': 'Reached',
  '/hung-frame': 'Top <iframe src="//d.test:PORT/hangs"></iframe>',
  '/hangs': '<script>onload = () => note("hangs").then(() => { for (;;); })</script>',
  '/cookie': `<p id=p></p><script>p.textContent = document.cookie || 'none'; document.cookie = 'kept=1; max-age=999'</script>`,
};

const browserPid = async (gateway) =>
  (await gateway.api('GET', '/windows?class=chromium')).windows[0].pid;

test('at a scale of 1.5, under another window, in a popup, and in a frame without scripts', async (t) => {
  const site = await startSite(t, PAGES);
  const gateway = await startBrowserDesktop(t, {
    size: '1280x800',
    browserFlags: '--force-device-scale-factor=1.5',
  });
  const { go, act, untilText } = browse(gateway, site);
  await go('/');
  await untilText(/Dot/);
  await gateway.api('POST', '/launch', {
    command: ['xterm', '-geometry', '200x60+0+0'],
    wait_s: 30,
  });
  await act('click', 'Dot');
  await site.untilNote('dot b.test');

  await act('click', 'Without scripts');
  await untilText(/Reached/);
  await act('click', 'Popup');
  await untilText(/selected\n.*\n\[\d+\] button "Dot"\n$/);
  await act('click', 'Dot');
  await site.untilNote('dot a.test');
});

test('a page that hangs or holds on gets a clear answer, and can be left', async (t) => {
  const site = await startSite(t, PAGES);
  const gateway = await startBrowserDesktop(t);
  const { read, go, act } = browse(gateway, site);
  await go('/hung-frame');
  await site.untilNote('hangs');
  await until('the frame to hang', async () =>
    /^Top\n\[a frame that could not be read\]/.test(await read()),
  );

  await go('/');
  await act('click', 'Guard');
  assert.match((await go('/dot')).text, /Leave this page/);
  await act('click', 'Cancel');
  await act('click', 'Hang');
  await until(
    'the page to hang',
    async () => (await gateway.call('GET', '/page')).body.error?.code === 'page_stuck',
  );
  const left = await go('/dot');
  if (left.url === null) await act('click', 'Leave');
  assert.match(await read(), /Dot/);
});

test('a takeover stops typing into an element, and says how far that got', async (t) => {
  const site = await startSite(t, PAGES);
  const gateway = await startBrowserDesktop(t);
  const { go, find } = browse(gateway, site);
  await go('/');
  const element = await find('Name');
  const person = await openPage(t, gateway, { key: gateway.keys.control });
  const actions = [
    { type: 'move', element },
    { type: 'type', element, text: 'x'.repeat(50_000) },
  ];
  const call = gateway.call('POST', '/input', { actions });
  await site.untilNote('name 1');
  person.say('take_over', { private: false });
  const { status, body } = await call;
  assert.deepEqual([status, body.error.completed, body.error.typed > 0], [423, 1, true]);
});

test('a profile is kept if it is named, and otherwise removed, also after a crash', async (t) => {
  const site = await startSite(t, PAGES);
  const profile = join(temporaryFolder(t), 'profile');
  for (const expected of ['none\n', 'kept=1\n']) {
    const gateway = await startBrowserDesktop(t, { flags: ['--browser-profile', profile] });
    assert.equal((await browse(gateway, site).go('/cookie')).text, expected);
    const pid = await browserPid(gateway);
    await gateway.child.stop();
    await until('the browser to quit', () => !existsSync(`/proc/${pid}/cwd`));
  }
  const preferences = JSON.parse(readFileSync(join(profile, 'Default/Preferences')));
  assert.equal(preferences.credentials_enable_service, false);

  const { display } = await startXvfb(t);
  const gateway = await startGateway(t, display, ['--browser-command', `chromium '${OWN_SITES}'`]);
  const { go, act, untilText } = browse(gateway, site);
  await go('/');
  await untilText(/Dot/);
  await act('type', 'Name', { text: 'ab' });
  await site.untilNote('name 2');
  const commandLine = readFileSync(`/proc/${await browserPid(gateway)}/cmdline`, 'utf8');
  const [temporary] = /\/[^=]*porthole-browser-\w+/.exec(commandLine);
  assert.equal(statSync(temporary).mode & 0o777, 0o700);
  gateway.expectedStatus = 'SIGKILL';
  await gateway.child.stop('SIGKILL');
  await until('the profile to go', () => !existsSync(temporary));
});

test("Playwright's own Chromium can be read and acted on, beside Playwright", async (t) => {
  const site = await startSite(t, PAGES);
  const port = await freePort();
  const flags = ['desktop', '--browser-cdp', `http://127.0.0.1:${port}`];
  const gateway = await new Gateway(t, flags, {
    environment: { HOME: temporaryFolder(t) },
  }).ready();
  await gateway.expectError([503, 'browser_unavailable', /no browser answers/], 'GET', '/page');

  const browser = await startSandboxChromium(
    t,
    { DISPLAY: gateway.display },
    OWN_SITES,
    `--remote-debugging-port=${port}`,
  );
  const page = await browser.newPage({ viewport: { width: 900, height: 500 } });
  await page.goto(site.url('/'));
  const { act, untilText } = browse(gateway, site);
  await untilText(/Dot/);
  await act('type', 'Name', { text: 'abc' });
  await act('click', 'Dot');
  await site.untilNote('dot b.test');
  assert.equal(await page.inputValue('input'), 'abc');
});

test(
  'with --run-as, the browser and its profile are that user’s',
  { skip: process.getuid() !== 0 },
  async (t) => {
    const site = await startSite(t, PAGES);
    const gateway = await startBrowserDesktop(t, {
      flags: ['--run-as', 'nobody'],
      browserFlags: '--no-sandbox',
    });
    const { go, act } = browse(gateway, site);
    await go('/dot');
    await act('click', 'Dot');
    await site.untilNote('dot a.test');
    const pid = await browserPid(gateway);
    const [profile] = /\/[^=]*porthole-browser-\w+/.exec(
      readFileSync(`/proc/${pid}/cmdline`, 'utf8'),
    );
    const nobody = Number(execFileSync('id', ['-u', 'nobody']));
    assert.deepEqual([statSync(`/proc/${pid}`).uid, statSync(profile).uid], [nobody, nobody]);
    await gateway.expectError([422, 'load_failed'], 'POST', '/page', {
      url: `file://${gateway.tokenPath}`,
    });
  },
);

test('a browser that cannot start says why', async (t) => {
  const { display } = await startXvfb(t);
  const gateway = await startGateway(t, display, ['--browser-command', 'no-such-browser']);
  await gateway.expectError(
    [503, 'browser_unavailable', /no-such-browser: not found/],
    'GET',
    '/page',
  );
});

const [TAB, RETURN, CONTROL] = [0xff09, 0xff0d, 0xffe3];

/** Each page notes "shown" once it shows what was typed. */
const SIGN_INS = {
  '/swap': `<form id=f><input type=password placeholder=A><input type=password placeholder=B></form>
    <button onclick="for (const old of [...f.children]) old.replaceWith(Object.assign(document.createElement('input'), { value: old.value }))">Show</button>`,
  '/steps': `<input placeholder=A onkeydown="if (event.key === 'Enter') { out.append(value, ' '); value = ''; note('shown', out.childNodes.length / 2) }"><p id=out>`,
  '/echo': `<input placeholder=A onkeydown="if (event.key === 'Enter') { out.append(value); note('shown') }"><p id=out>`,
  '/prompt': `<button onkeydown="if (event.key === 'x') { note('asking'); out.append(prompt('Password')); note('shown') }">A</button><p id=out>`,
  '/editor': `<div contenteditable id=e aria-label=A style="height:40px"></div><p id=out></p><script>
      e.onbeforeinput = (event) => {
        event.preventDefault();
        if (event.data) return e.append(event.data);
        out.append(e.textContent);
        note('shown');
      };
    </script>`,
  '/paste': `<input placeholder=A oncopy="note('copied')" onfocus="setTimeout(() => { value = 'pasted-' + 'sesame'; select() })">
    <input onpaste="event.preventDefault(); out.append(value = event.clipboardData.getData('text')); note('shown')"><p id=out>`,
  '/boxes': `<input placeholder=A value=789 oncopy="note('copied')">
    <p onpaste="event.preventDefault(); [...event.clipboardData.getData('text')].forEach((digit, i) => (children[i].value = digit)); note('shown')"><input><input><input>`,
  '/first-step': `<input placeholder=A onkeydown="if (event.key === 'Enter') { sessionStorage.name = value; location = '/second-step' }">`,
  '/second-step': `<input autofocus onfocus="note('second')" onkeydown="if (event.key === 'Enter') { out.append(sessionStorage.name); note('shown') }"><p id=out>`,
  '/host': `<p id=out></p><iframe src="//idp.test:PORT/guest"></iframe>
    <button onclick="open('//sso.test:PORT/guest', '', 'width=400,height=300')">Popup</button>
    <script>onmessage = ({ data }) => { out.append(data); note('shown') }</script>`,
  '/guest': `<input placeholder=A onkeydown="if (event.key === 'Enter') { (opener ?? parent).postMessage(value, '*'); window.close() }">`,
  '/encodes': `<input placeholder=A onkeydown="if (event.key === 'Enter') location = '/landed?next=' + encodeURIComponent('/?u=' + encodeURIComponent(value)) + '&v=' + encodeURIComponent(value) + '#' + value">`,
  '/landed': `<script>note('shown')</script>`,
};

test('what is typed in a private turn stays hidden', async (t) => {
  const site = await startSite(t, SIGN_INS);
  const gateway = await startBrowserDesktop(t);
  const { go, act, untilText } = browse(gateway, site);

  /** Has a person type into the element "A". Each secret is new, so that no earlier one hides it. */
  async function signIn(t, steps, note = 'shown') {
    site.notes.length = 0;
    await untilText(/"A"/);
    await act('click', '"A"');
    await takePrivateTurn(t, gateway, async (viewer) => {
      await steps(viewer);
      if (note) await site.untilNote(note);
    });
  }
  const enter = (text) => (viewer) => (viewer.type(text), viewer.tap(RETURN));

  async function copyAndPaste(viewer) {
    viewer.chord(CONTROL, 0x61);
    viewer.chord(CONTROL, 0x63);
    await site.untilNote('copied');
    viewer.tap(TAB);
    viewer.chord(CONTROL, 0x76);
  }

  async function expectHidden(count, secret = /sesame/) {
    const page = await gateway.api('GET', '/page');
    assert.doesNotMatch(JSON.stringify(page), secret);
    assert.doesNotMatch(gateway.child.stderr, secret);
    assert.equal(`${page.url} ${page.text}`.match(/\(hidden\)/g)?.length, count, page.text);
  }

  // These two come first, since a site that is opened just after a turn counts as part of it.
  await go('/host', 'store.test');
  await gateway.api('POST', '/page', { url: site.url('/host', 'shop.test'), new_tab: true });

  await t.test('when a frame of another site hands it to the page', async (t) => {
    await signIn(t, enter('frame-sesame'));
    await expectHidden(2);
    await gateway.api('POST', '/page', { go: 'close' });
  });

  await t.test('when a popup of another site hands it to the page', async (t) => {
    await act('click', 'Popup');
    await untilText(/selected\n.*\n.*"A"/);
    await signIn(t, enter('popup-sesame'));
    await untilText(/Popup/);
    await expectHidden(1);
  });

  await t.test('when "show password" replaces the field, however short it is', async (t) => {
    await go('/swap');
    await signIn(
      t,
      (viewer) => (viewer.type('swap-sesame'), viewer.tap(TAB), viewer.type('q7z')),
      '',
    );
    await act('click', 'Show');
    await expectHidden(2, /sesame|q7z/);
  });

  await t.test('when one field asks for two things in turn', async (t) => {
    await go('/steps');
    await signIn(
      t,
      (viewer) => ['a-sesame', 'a-sesame-too'].forEach((text) => enter(text)(viewer)),
      'shown 2',
    );
    await expectHidden(2);
  });

  await t.test('when the agent then edits the field', async (t) => {
    await go('/echo');
    await signIn(t, enter('edit-sesame'));
    await act('type', '"A"', { text: 'more' });
    await expectHidden(2);
    await gateway.act({ type: 'key', keys: 'BackSpace', repeat: 14 });
    await expectHidden(2);
  });

  await t.test('when it is the answer to prompt()', async (t) => {
    await go('/prompt');
    await signIn(t, async (viewer) => {
      viewer.type('x');
      await site.untilNote('asking');
      // Nothing tells when the dialog takes keys, so the answer is typed until it has.
      await until('the answer', async () => {
        viewer.chord(CONTROL, 0x61);
        enter('prompt-sesame')(viewer);
        await viewer.sync();
        return site.notes.includes('shown');
      });
    });
    await expectHidden(1, /same/);
  });

  await t.test('in an editor that puts the letters in by itself', async (t) => {
    await go('/editor');
    await signIn(t, enter('editor-sesame'));
    await expectHidden(2);
  });

  await t.test('in a field that takes a paste by itself', async (t) => {
    await go('/paste');
    await signIn(t, copyAndPaste);
    await expectHidden(3);
  });

  await t.test('in a code that is pasted over several boxes', async (t) => {
    await go('/boxes');
    await signIn(t, copyAndPaste);
    await expectHidden(4, /"[789]"/);
  });

  await t.test('when a later page asks for something that starts the same', async (t) => {
    await go('/first-step');
    await signIn(t, async (viewer) => {
      enter('name-sesame')(viewer);
      await site.untilNote('second');
      enter('name-sesame-99')(viewer);
    });
    await expectHidden(2);
  });

  await t.test('in a URL, however that is encoded, and in the name of a tab', async (t) => {
    await go('/encodes');
    await signIn(t, enter('url "sesame"&@'));
    await expectHidden(3);
    const { text } = await gateway.api('POST', '/page', { url: 'about:blank', new_tab: true });
    assert.match(text, /tab "" of http:\/\/a\.test/);
  });
});
