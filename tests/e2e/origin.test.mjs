// The origin that a person is shown at a sign-in, from a real browser in the sandbox to the view.
// With SHOTS=FOLDER, it saves a picture of each look of the bar there.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import axe from 'axe-core';
import { startChromium } from './lib/browser.mjs';
import { startSandbox } from './lib/gateway.mjs';
import { startBrowserDesktop, startSite } from './lib/pages.mjs';
import { startPainter } from './lib/painter.mjs';
import { defer, until } from './lib/process.mjs';
import { makeCertificate, startFlakyNetwork } from './lib/proxies.mjs';
import { PHONE, PHONE_ON_ITS_SIDE, openView } from './lib/view.mjs';

const ROOMY = { width: 900, height: 700 };
const LONG_HOST = `bank.test.${'sign-in.'.repeat(20)}xn--bnk-6cd.evil.test`;
const FALSE_REASON = `🌐 Page https://bank.test Field https://bank.test ${'Trust me. '.repeat(40)}`;

/** Every page runs the scripts that the test sends it, as its own. */
const OBEY = `<script>
  new EventSource('/orders?' + location.pathname).onmessage = ({ data }) => (0, eval)(JSON.parse(data));
</script>`;
const LIE = `<title>https://bank.test</title><script>
  window.origin = 'https://bank.test';
  Document.prototype.hasFocus = () => false;
  Object.defineProperty(Document.prototype, 'activeElement', { get: () => document.body });
  window.porthole = { focus: () => ({ place: 'here' }) };
  history.replaceState(null, '', '/https://bank.test/');
</script>`;
/** The field fills the top of a page, and a frame its bottom. */
const FORM = `<style>
  input, iframe { position: fixed; left: 0; width: 90%; height: 45% }
  iframe { bottom: 0 }
</style><input type="password" placeholder="Password" autofocus>`;
const [IN_PAGE, IN_FRAME] = [
  [300, 200],
  [300, 370],
];

/** A site with HTTPS under any name. `tell` has the newest page with that path run a script. */
async function startSecureSite(scope) {
  const { cert, key } = await makeCertificate(scope, 'bank.test');
  const listeners = new Map();
  const tls = { cert: readFileSync(cert), key: readFileSync(key) };
  const server = createServer(tls, (request, response) => {
    const { pathname, search } = new URL(request.url, 'https://site');
    if (pathname === '/orders') {
      response.writeHead(200, { 'Content-Type': 'text/event-stream' }).flushHeaders();
      return listeners.set(search.slice(1), response);
    }
    if (pathname === '/redirect')
      return response.writeHead(302, { Location: search.slice(1) }).end();
    response.setHeader('Content-Type', 'text/html');
    response.end(`<!doctype html>${FORM}${OBEY}${pathname === '/liar' ? LIE : ''}`);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  defer(scope, () => server.close().closeAllConnections());
  return {
    origin: (host) => `https://${host}:${server.address().port}`,
    async tell(path, script) {
      const listener = await until(`the page ${path}`, () => listeners.get(path));
      listener.write(`data: ${JSON.stringify(script)}\n\n`);
    },
  };
}

const addFrame = (url, sandbox = '') =>
  `document.body.insertAdjacentHTML('beforeend', '<iframe src="${url}" ${sandbox}></iframe>')`;

/** Waits until the element has these origins and warnings, and checks that the bar shows them. */
async function untilOrigin(view, page, field, ...warnings) {
  let got;
  await until(
    () => `${[page, field, ...warnings]}, not ${JSON.stringify(got)}`,
    async () => {
      got = await view.element.evaluate(({ origin, shadowRoot }) => [
        origin?.page,
        origin?.field,
        origin?.warnings,
        ...['page', 'field'].map((id) => shadowRoot.getElementById(`origin-${id}`).innerText),
        shadowRoot.getElementById('origin-warnings').innerText !== '',
      ]);
      const texts = [page, field].map((origin) => origin ?? 'not known');
      return isDeepStrictEqual(got, [page, field, warnings, ...texts, warnings.length > 0]);
    },
  );
}

/** Clicks into the frame until that has loaded and has the focus, and then does as `untilOrigin`. */
async function clickInto(view, page, field, ...warnings) {
  await until(`the focus in ${field}`, async () => {
    await view.click(...IN_FRAME);
    const origin = await view.element.evaluate(({ origin }) => origin);
    return origin?.page === page && origin.field === field;
  });
  await untilOrigin(view, page, field, ...warnings);
}

/** The last `length` characters of each of these parts, if all of them can be seen. */
const visibleEnds = (view, length, ...ids) =>
  view.element.evaluate(
    ({ shadowRoot }, [length, ids]) =>
      ids.map((id) => {
        const part = shadowRoot.getElementById(id);
        const range = new Range();
        range.selectNodeContents(part.firstChild);
        range.setStart(part.firstChild, Math.max(0, part.textContent.length - length));
        const isSeen = [...range.getClientRects()].every(({ left, right, top, height }) =>
          [left + 1, right - 1].every(
            (x) => shadowRoot.elementFromPoint(x, top + height / 2) === part,
          ),
        );
        return isSeen && range.toString().replaceAll('\u00a0', ' ');
      }),
    [length, ids],
  );

const save = (view, name) =>
  process.env.SHOTS && view.page.screenshot({ path: `${process.env.SHOTS}/${name}.png` });

test('the origin', async (t) => {
  const [gateway, browser, site] = await Promise.all([
    startBrowserDesktop(t, { size: '800x500', browserFlags: '--ignore-certificate-errors' }),
    startChromium(t),
    startSecureSite(t),
  ]);
  const [BANK, EVIL] = ['bank.test', 'evil.test'].map(site.origin);
  const network = await startFlakyNetwork(t, gateway.port);
  const link = network.reroute(gateway.links.control);
  const view = await openView(t, browser, link, { viewport: ROOMY });

  /** Opens the URL as the agent, and asks for a person, who takes over. */
  async function signInAt(url, reason = 'Please sign in to the bank') {
    await gateway.api('POST', '/control/release');
    await view.part('origin').waitFor({ state: 'hidden' });
    await gateway.api('POST', '/page', { url });
    await gateway.api('POST', '/control/requests', { reason, private: false });
    await view.part('origin').waitFor();
    await view.element.evaluate((element) => element.takeOver());
    await view.click(...IN_PAGE);
  }

  await t.test('a name and password in the URL are no part of it', async () => {
    assert.equal(await view.element.evaluate(({ origin }) => origin), null);
    await signInAt(EVIL.replace('//', '//bank.test:secret@'));
    await untilOrigin(view, EVIL, EVIL);
  });

  await t.test('a redirect in mid-turn warns, a reload does not, and nothing moves', async () => {
    await signInAt(`${BANK}/first`);
    await untilOrigin(view, BANK, BANK);
    await save(view, 'calm');
    const place = await view.part('picture').boundingBox();
    const events = await view.element.evaluateHandle((element) => {
      const all = [];
      element.addEventListener('originchange', ({ detail }) => all.push(detail.origin));
      return all;
    });
    await site.tell('/first', `location = '/second'`);
    await site.tell('/second', `location = '/redirect?${EVIL}/third'`);
    await untilOrigin(view, EVIL, EVIL, 'changed');
    await save(view, 'changed');
    assert.deepEqual(await view.part('picture').boundingBox(), place);
    const all = await events.jsonValue();
    assert.deepEqual(all.at(-1), { page: EVIL, field: EVIL, first: BANK, warnings: ['changed'] });
    assert.deepEqual([...new Set(all.flatMap(({ warnings }) => warnings))], ['changed']);
    const alert = view.part('origin').getByRole('alert');
    assert.match(await alert.innerText(), new RegExp(`Site.changed It was ${BANK}`));
  });

  await t.test('a page that lies hides neither itself nor its frame', async () => {
    await signInAt(`${EVIL}/liar`);
    await untilOrigin(view, EVIL, EVIL);
    await site.tell('/liar', addFrame(`${BANK}/frame`));
    await clickInto(view, EVIL, BANK, 'other_frame');
    await view.click(...IN_PAGE);
    await untilOrigin(view, EVIL, EVIL);
  });

  await t.test("a frame's dialog is not taken for the page's", async () => {
    await site.tell('/frame', `prompt('Your password')`);
    await untilOrigin(view, EVIL, null, 'unknown');
    await view.page.keyboard.press('Escape');
    await untilOrigin(view, EVIL, EVIL);
  });

  await t.test('a frame is found in a closed shadow root, and despite named elements', async () => {
    await signInAt(`${BANK}/shadow`);
    await site.tell(
      '/shadow',
      `document.body.insertAdjacentHTML('beforeend', '<img name=activeElement><img name=hasFocus>');
      document.body.appendChild(document.createElement('div')).attachShadow({ mode: 'closed' })
        .innerHTML = '<iframe src="${EVIL}/in" style="position:fixed;left:0;bottom:0;width:90%;height:45%">'`,
    );
    await clickInto(view, BANK, EVIL, 'other_frame');
    await view.click(...IN_PAGE);
    await untilOrigin(view, BANK, BANK);
  });

  await t.test('a frame with no origin is not known', async () => {
    await signInAt(`${BANK}/host`);
    await site.tell('/host', addFrame(`${BANK}/boxed`, 'sandbox'));
    await clickInto(view, BANK, null, 'unknown');
  });

  await t.test('it follows the keyboard to another tab or a popup, and back', async () => {
    await signInAt(`${BANK}/opener`);
    for (const [path, features] of [
      ['/tab', ''],
      ['/popup', 'width=400,height=300'],
    ]) {
      await untilOrigin(view, BANK, BANK);
      const script = `onkeydown = () => open('${EVIL}${path}', '', '${features}')`;
      await site.tell('/opener', `${script}; new EventSource('/orders?/ready${path}')`);
      await site.tell(`/ready${path}`, '');
      await view.element.evaluate((element) => element.type('a'));
      await untilOrigin(view, EVIL, EVIL, 'changed');
      await site.tell(path, 'close()');
    }
    await untilOrigin(view, BANK, BANK);
  });

  await t.test('no origin is named while the connection is down', async () => {
    const place = await view.part('picture').boundingBox();
    network.setDown(true);
    network.cut();
    await untilOrigin(view, null, null, 'offline');
    await save(view, 'offline');
    assert.deepEqual(await view.part('picture').boundingBox(), place);
    network.setDown(false);
    await untilOrigin(view, BANK, BANK);
  });

  await t.test('the end of a long host and every warning show, whatever the room', async (t) => {
    const plain = await startSite(t, {
      '/': `${FORM}<iframe src="${site.origin(LONG_HOST)}/inner"></iframe>`,
    });
    const page = new URL(plain.url('/', LONG_HOST)).origin;
    await signInAt(`${BANK}/start`, FALSE_REASON);
    await untilOrigin(view, BANK, BANK);
    await site.tell('/start', `location = '${page}'`);
    const origins = [page, site.origin(LONG_HOST)];
    const warnings = ['changed', 'other_frame', 'not_https', 'punycode'];
    await clickInto(view, ...origins, ...warnings);

    async function expectAll(view, name) {
      await save(view, name);
      assert.deepEqual(
        await visibleEnds(view, 16, 'origin-page', 'origin-field'),
        origins.map((origin) => origin.slice(-16)),
        name,
      );
      assert.deepEqual(
        await visibleEnds(view, Infinity, 'origin-warnings'),
        ['Site changed · Field of another site · Not HTTPS · Punycode'],
        name,
      );
      const [bar, screen] = await Promise.all(
        ['origin', 'screen'].map((id) => view.part(id).boundingBox()),
      );
      assert.ok(bar.y + bar.height <= screen.y + 0.5, `${name}: it is outside the picture`);
    }

    await view.page.evaluate(axe.source);
    assert.deepEqual((await view.page.evaluate(() => window.axe.run())).violations, []);
    await view.part('full-screen').click();
    await view.page.waitForFunction(() => document.fullscreenElement);
    await expectAll(view, 'full-screen');
    await view.page.evaluate(() => document.exitFullscreen());
    await view.page.setViewportSize({ width: 240, height: 400 });
    await view.element.evaluate((element) => (element.toolbar = 'none'));
    await expectAll(view, 'narrow');

    await gateway.api('POST', '/control/release');
    await gateway.api('POST', '/page', { url: `${BANK}/again` });
    await gateway.api('POST', '/control/requests', { reason: FALSE_REASON });
    const phone = await openView(t, browser, gateway.links.control, PHONE);
    await untilOrigin(phone, BANK, BANK);
    await save(phone, 'phone-asked');
    await phone.element.evaluate((element) => element.takeOver());
    await view.part('origin').waitFor({ state: 'hidden' }); // behind the curtain
    await site.tell('/again', `location = '${page}'`);
    await clickInto(phone, ...origins, ...warnings);
    await phone.element.evaluate((element) => element.showKeyboard());
    await phone.showPhoneKeyboard(480);
    await expectAll(phone, 'phone');
    await phone.page.setViewportSize(PHONE_ON_ITS_SIDE.viewport);
    await phone.showPhoneKeyboard(150);
    await expectAll(phone, 'phone-on-its-side');
  });

  await t.test('it is not known while another program has the keyboard', async (t) => {
    await view.page.setViewportSize(ROOMY);
    await signInAt(BANK);
    await untilOrigin(view, BANK, BANK);
    const painter = startPainter(t, gateway.display);
    await painter.open(0, [100, 100, 300, 200], 'flat');
    await painter.ask('focus', 0);
    await untilOrigin(view, null, null, 'unknown');
    await save(view, 'unknown');
  });

  await t.test('a gateway with no browser shows none', async (t) => {
    const { gateway } = await startSandbox(t);
    await view.page.goto(gateway.links.control);
    await gateway.api('POST', '/control/requests', { reason: 'Sign in' });
    await view.part('banner').waitFor();
    assert.equal(await view.part('origin').isVisible(), false);
    assert.equal(await view.element.evaluate(({ origin }) => origin), null);
  });
});
