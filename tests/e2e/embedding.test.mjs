// The view inside other people's pages.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startChromium } from './lib/browser.mjs';
import { example } from './lib/docs.mjs';
import { startInputSandbox } from './lib/gateway.mjs';
import { Child, freePort, run, temporaryFolder, until, untilListening } from './lib/process.mjs';
import { startCarelessProxy } from './lib/proxies.mjs';
import { openView, startSite, viewIn, visit } from './lib/view.mjs';

const framing = (
  link,
) => `<!doctype html><input autofocus><iframe src="${link}" width="800" height="600"></iframe>
  <script>heard = []; onmessage = ({ data }) => heard.push(data)</script>`;

test('from another origin', async (t) => {
  const { painter, gateway } = await startInputSandbox(t);
  const browser = await startChromium(t);
  const script = `<script type="module" src="${gateway.url}/porthole-view.js"></script>`;
  const clipboard = async () => (await gateway.api('GET', '/clipboard')).text;
  t.afterEach(() => gateway.api('POST', '/control/release'));

  await t.test(
    'the element works under a strict policy, and leaves the focus and the wheel alone',
    async (t) => {
      const policy = `default-src 'none'; script-src ${gateway.url}; connect-src ${gateway.url.replace('http', 'ws')}; img-src data:`;
      const html = `<!doctype html>${script}<input autofocus><porthole-view src="${gateway.links.control}"></porthole-view>${'<br>'.repeat(99)}`;
      const view = await openView(
        t,
        browser,
        await startSite(t, { '/': html }, { 'Content-Security-Policy': policy }),
      );
      await painter.untilShownBy(view);
      const { width, height } = await view.part('viewport').boundingBox();
      assert.ok(Math.abs(width / height - 4 / 3) < 0.01);
      assert.equal(await view.page.evaluate(() => document.activeElement.localName), 'input');
      await view.page.mouse.move(300, 300);
      await view.page.mouse.wheel(0, 120);
      await view.page.waitForFunction(() => scrollY > 0);
      assert.equal((await gateway.api('GET', '/control')).holder, 'agent');

      await view.element.evaluate((element) =>
        element.style.setProperty('--porthole-accent', 'rgb(1, 2, 3)'),
      );
      assert.equal(
        await view
          .button('Take over')
          .evaluate((button) => getComputedStyle(button).backgroundColor),
        'rgb(1, 2, 3)',
      );
    },
  );

  await t.test('its methods and events; what cannot be done says why', async (t) => {
    const site = await startSite(t, {
      '/': `${script}<porthole-view takeover="button"></porthole-view><p></p>`,
    });
    const view = await openView(t, browser, site, { state: 'connecting' });
    const attempt = (name, ...words) =>
      view.element.evaluate(
        async (element, [name, words]) => {
          try {
            return await element[name](...words);
          } catch (error) {
            return error.message;
          }
        },
        [name, words],
      );
    const set = (name, value) =>
      view.element.evaluate((element, [name, value]) => (element[name] = value), [name, value]);
    await view.page.evaluate(() => {
      window.heard = [];
      for (const type of ['controlchange', 'clipboard'])
        addEventListener(type, ({ detail }) =>
          window.heard.push(detail.text ?? detail.control?.driver),
        );
    });
    assert.match(await attempt('takeOver'), /not live/);
    await set('src', 'ftp://box.example/');
    await view.says('This is not a link');
    await set('src', gateway.links.control);
    await view.untilState('live');

    const typed = painter.typed();
    assert.equal(await attempt('paste', 'x'), 'Take over first.');
    assert.equal(await attempt('takeOver', { private: false }), undefined);
    await gateway.untilControl({ holder: 'human', private: false });
    assert.match(await attempt('paste', 7), /must be a string/);
    assert.match(await attempt('paste', 'x'.repeat(9 << 20)), /limit is 8 MiB/);
    await attempt('paste', 'pä€密');
    await until('the paste', async () => (await clipboard()) === 'pä€密');
    await view.page.evaluate(() =>
      document.querySelector('p').append(document.querySelector('porthole-view')),
    );
    await view.element.evaluate((element) => (element.type('y'.repeat(2000)), element.handBack()));
    await painter.expectTyped(`${typed}v${'y'.repeat(2000)}`);
    await gateway.api('PUT', '/clipboard', { text: 'copied' });
    await view.page.waitForFunction(() => window.heard.join() === 'agent,you,agent,copied');

    await set('src', gateway.links.view);
    await view.says('View only');
    assert.equal(await attempt('takeOver'), 'This view can only watch.');
    await view.element.evaluate((element) => element.remove());
    await until('it to leave', async () => (await gateway.api('GET', '/stream')).viewers === 0);
  });

  await t.test(
    'handing back straight after typing ends the turn that the typing began',
    async (t) => {
      const view = await openView(t, browser, gateway.links.control);
      const { id } = await gateway.api('POST', '/control/requests', { reason: 'The code' });
      await view.element.evaluate((element) => (element.type('123456'), element.handBack()));
      assert.equal((await gateway.api('GET', `/control/requests/${id}`)).state, 'done');
    },
  );

  await t.test('its types are published', async (t) => {
    const folder = temporaryFolder(t);
    writeFileSync(
      join(folder, 'porthole-view.d.ts'),
      (await gateway.request('/porthole-view.d.ts')).text,
    );
    writeFileSync(
      join(folder, 'app.ts'),
      `import './porthole-view';
      const view = document.createElement('porthole-view');
      view.addEventListener('controlchange', ({ detail }) => detail.control?.request?.reason.length);
      // @ts-expect-error
      view.scale = 'huge';`,
    );
    const { status, stdout } = await run(t, 'npx', [
      'tsc',
      '--strict',
      '--noEmit',
      '--target',
      'es2022',
      '--types',
      'node',
      '--skipLibCheck',
      '--moduleResolution',
      'bundler',
      join(folder, 'app.ts'),
    ]);
    assert.equal(status, 0, stdout);
  });

  await t.test(
    'an iframe gets the keys back on a click, and speaks through postMessage',
    async (t) => {
      const page = await visit(
        t,
        browser,
        await startSite(t, { '/': framing(gateway.links.control) }),
      );
      const view = viewIn(page, page.frameLocator('iframe'));
      await view.untilState('live');
      const typed = painter.typed();
      for (const word of ['one', 'two']) {
        await page.keyboard.type('out');
        await view.click(200, 200);
        await page.keyboard.type(word);
        await page.locator('input').click();
      }
      await painter.expectTyped(`${typed}onetwo`);
      assert.equal(await page.locator('input').inputValue(), 'outout');
      assert.deepEqual(await page.evaluate(() => window.heard), []);

      let id = 0;
      async function post(order) {
        await page.evaluate(
          ([order, origin]) => frames[0].postMessage(order, origin),
          [{ ...order, id: ++id }, gateway.url],
        );
        return (
          await (
            await page.waitForFunction((id) => window.heard.find((each) => each.id === id), id)
          ).jsonValue()
        ).error;
      }
      assert.equal(await post({ porthole: 'listen' }), null);
      await post({ porthole: 'takeOver' });
      await gateway.untilControl({ private: true });
      await post({ porthole: 'type', text: '!' });
      await post({ porthole: 'handBack' });
      await painter.expectTyped(`${typed}onetwo!`);
      await post({ porthole: 'set', name: 'view-only', value: true });
      assert.equal(await post({ porthole: 'paste', text: 'x' }), 'This view can only watch.');
      assert.match(await post({ porthole: 'set', name: 'src', value: 'x' }), /name must be one of/);
      const heard = await page.evaluate(() => window.heard);
      assert.deepEqual(heard[0], { porthole: 'statechange', state: 'live', message: 'Live' });
      assert.equal(heard.findLast(({ control }) => control).control.driver, 'agent');
    },
  );

  await t.test("the docs' app runs", async (t) => {
    const [file, PORT] = [join(temporaryFolder(t), 'app.mjs'), await freePort()];
    writeFileSync(file, example('embedding.md', 'js'));
    new Child(t, 'node', [file], {
      PORT,
      PORTHOLE_URL: gateway.url,
      PORTHOLE_TOKEN: gateway.token,
    });
    await untilListening(PORT);
    const view = await openView(t, browser, `http://127.0.0.1:${PORT}`);
    await view.button('Take over').click();
    await view.page.getByText('Driver: you').waitFor();
    await view.page.reload();
    await view.page.getByText('Driver: you').waitFor();
  });
});

test('messages count only from the parent, and only from a named origin', async (t) => {
  const files = {};
  const [named, foreign] = [await startSite(t, files), await startSite(t, files)];
  const { gateway } = await startInputSandbox(t, { flags: ['--allow-origin', named] });
  files['/'] = `${framing(gateway.links.control)}<iframe src="/sibling"></iframe>`;
  const proxy = await startCarelessProxy(t, gateway.port);
  files['/proxied'] = framing(gateway.links.control.replace(gateway.port, proxy));
  const browser = await startChromium(t);
  const takeOver = () => parent.frames[0].postMessage({ porthole: 'takeOver' }, '*');

  const stranger = await visit(t, browser, `${foreign}/proxied`);
  await viewIn(stranger, stranger.frameLocator('iframe >> nth=0')).untilState('live');
  await Promise.all([stranger.waitForResponse('**/origins'), stranger.evaluate(takeOver)]);

  const page = await visit(t, browser, named);
  await viewIn(page, page.frameLocator('iframe >> nth=0')).untilState('live');
  await page.frame({ url: /sibling/ }).evaluate(takeOver);
  await page.evaluate(() => frames[0].postMessage({ porthole: 'listen' }, '*'));
  await page.waitForFunction(() => window.heard.some(({ porthole }) => porthole === 'result'));
  assert.deepEqual(await stranger.evaluate(() => window.heard), []);
  assert.equal((await gateway.api('GET', '/control')).holder, 'agent');
});
