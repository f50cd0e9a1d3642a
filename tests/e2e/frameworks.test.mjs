// The element inside real React and Vue: mounted twice, moved, hidden, and given a new link.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { build } from 'esbuild';
import { startChromium } from './lib/browser.mjs';
import { example } from './lib/docs.mjs';
import { startInputSandbox } from './lib/gateway.mjs';
import { until } from './lib/process.mjs';
import { startSlowLink } from './lib/proxies.mjs';
import { openView, startSite } from './lib/view.mjs';

// Each app has `change({link, place, isHidden, mount})`, and notes the view's states in `heard`.
const APPS = {
  React: `import React from 'react';
    import { flushSync } from 'react-dom';
    import { createRoot } from 'react-dom/client';
    function App({ link, place, isHidden, mount }) {
      const setState = (state) => heard.push(state);
      const rows = [<div key={mount} hidden={isHidden}>${example('embedding.md', 'jsx')}</div>, <p key="text">Text</p>];
      return place === 'below' ? rows.reverse() : rows;
    }
    const root = createRoot(document.querySelector('main'));
    let props = {};
    window.change = (changed) =>
      flushSync(() => root.render(<React.StrictMode><App {...(props = { ...props, ...changed })} /></React.StrictMode>));`,
  Vue: `import { createApp, reactive } from 'vue/dist/vue.esm-browser.js';
    const props = reactive({ link: '', place: 'above', isHidden: false, mount: 0 });
    const app = createApp({
      setup: () => ({ props, setState: (state) => heard.push(state) }),
      computed: { link: () => props.link },
      template: \`<Teleport :to="'#' + props.place"><div :key="props.mount" v-show="!props.isHidden">
        ${example('embedding.md', 'vue')}</div></Teleport>\`,
    });
    app.config.compilerOptions.isCustomElement = (tag) => tag === 'porthole-view';
    app.mount('main');
    window.change = (changed) => void Object.assign(props, changed);`,
};

for (const [name, contents] of Object.entries(APPS)) {
  test(`inside ${name}`, async (t) => {
    const { painter, gateway } = await startInputSandbox(t);
    const port = await startSlowLink(t, gateway.port, { roundTripMs: 100 });
    const makeLink = async () => {
      const { id, url } = await gateway.api('POST', '/links', {
        role: 'control',
        single_use: true,
      });
      return { id, url: url.replace(gateway.port, port) };
    };
    const { outputFiles } = await build({
      stdin: { contents, loader: 'jsx', resolveDir: '.' },
      bundle: true,
      write: false,
    });
    const site = await startSite(t, {
      '/': `<!doctype html><div id="above"></div><main></main><div id="below"></div><script>heard = []</script>
        <script type="module" src="${gateway.url}/porthole-view.js"></script>
        <script type="module" src="/app.js"></script><script type="module">change({ mount: 0 })</script>`,
      '/app.js': outputFiles[0].text,
    });
    const view = await openView(t, await startChromium(t), site, { state: 'connecting' });
    const change = (changed) => view.page.evaluate((changed) => window.change(changed), changed);

    // The first element spends the link, and is gone before the gateway's answer can reach it.
    const { id, url } = await makeLink();
    await change({ link: url });
    await until(
      'the link to be spent',
      async () => (await gateway.api('GET', '/links')).links.find((link) => link.id === id).used,
    );
    await change({ mount: 1 });
    await painter.untilShownBy(view);

    await view.button('Take over').click();
    let typed = '';
    async function expectTurnGoesOn() {
      await view.untilDriving();
      await view.page.keyboard.type('a\tb');
      await painter.expectTyped((typed += 'ab'));
    }
    await expectTurnGoesOn();
    for (const changed of [{ place: 'below' }, { place: 'above' }, { mount: 2 }]) {
      await change(changed);
      await expectTurnGoesOn();
    }

    await change({ isHidden: true });
    await painter.ask('draw', 0, 0, 0, 300, 300, 'text', 1, 0, 0);
    await change({ isHidden: false });
    await view.click(20, 20);
    await expectTurnGoesOn();

    await change({ link: (await makeLink()).url });
    await until('the old link to be left', async () =>
      (await gateway.api('GET', '/viewers')).viewers.every(({ link }) => link !== id),
    );
    await expectTurnGoesOn();
    await painter.untilShownBy(view);
    const heard = await view.page.evaluate(() => window.heard);
    assert.equal(heard.at(-1), 'live');
    assert.deepEqual(
      heard.filter((state) => !['connecting', 'live', 'private'].includes(state)),
      [],
    );
  });
}
