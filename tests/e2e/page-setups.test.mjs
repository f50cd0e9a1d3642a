// The page in other set-ups and under mishaps. Each test starts a browser of its own.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startSandboxChromium } from './lib/browser.mjs';
import { openPage } from './lib/channel.mjs';
import { Gateway, startGateway } from './lib/gateway.mjs';
import { OWN_SITES, browse, startBrowserDesktop, startSite } from './lib/pages.mjs';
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

test('a browser that cannot start says why', async (t) => {
  const { display } = await startXvfb(t);
  const gateway = await startGateway(t, display, ['--browser-command', 'no-such-browser']);
  await gateway.expectError(
    [503, 'browser_unavailable', /no-such-browser: not found/],
    'GET',
    '/page',
  );
});
