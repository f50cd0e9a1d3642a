// The element's size in other people's layouts, and each part and property that the docs list.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startChromium } from './lib/browser.mjs';
import { section } from './lib/docs.mjs';
import { startInputSandbox } from './lib/gateway.mjs';
import { until } from './lib/process.mjs';
import { PHONE, openView, startSite } from './lib/view.mjs';

// The font is named, since a flex row shares its width by the length of this line.
const TEXT = `<p style="font: 12px DejaVu Sans">${'Some words beside the view. '.repeat(12)}</p>`;

/** VIEW stands for the element. A script may show it once it is live. */
const LAYOUTS = {
  'a flex row': `<div style="display: flex">VIEW</div>`,
  'a flex row, beside text': `<div style="display: flex">VIEW${TEXT}</div>`,
  'a flex row, in a wrapper': `<div style="display: flex; justify-content: center"><div>VIEW</div></div>`,
  'a centred column': `<div style="display: flex; flex-direction: column; align-items: center">VIEW</div>`,
  'a column of fixed height': `<div style="display: flex; flex-direction: column; height: 320px; overflow: hidden">VIEW</div>`,
  'a centred grid': `<div style="display: grid; place-items: center">VIEW</div>`,
  'a grid of its content': `<div style="display: grid; grid-template-columns: auto 1fr">VIEW<p>Text</div>`,
  'a float': `<div style="float: left">VIEW</div>`,
  'a dialog': `<dialog>VIEW</dialog><script>show = () => document.querySelector('dialog').showModal()</script>`,
  'a hidden tab': `<section hidden>VIEW</section><script>show = () => (document.querySelector('section').hidden = false)</script>`,
  'its own flex': `<style>porthole-view { display: flex; min-height: 300px }</style>VIEW`,
};

const COLOUR = 'rgb(1, 2, 3)';

/** Each property, a value for it, and the parts and styles that must then have that value. */
const PROPERTIES = {
  '--porthole-accent': [COLOUR, 'accept backgroundColor'],
  '--porthole-on-accent': [COLOUR, 'accept color'],
  '--porthole-surface': [
    COLOUR,
    'frame backgroundColor',
    'message backgroundColor',
    'decline backgroundColor',
    'notice color',
  ],
  '--porthole-text': [
    COLOUR,
    'driver color',
    'reason color',
    'username color',
    'notice backgroundColor',
  ],
  '--porthole-backdrop': [COLOUR, 'screen backgroundColor'],
  '--porthole-radius': [
    '0px',
    'frame borderRadius',
    'accept borderRadius',
    'message borderRadius',
    'notice borderRadius',
  ],
  '--porthole-font': [
    'serif',
    'driver fontFamily',
    'accept fontFamily',
    'username fontFamily',
    'field fontFamily',
  ],
};

/** The names that the docs give in code under this heading. */
const documented = (heading) =>
  [...section('embedding.md', heading).matchAll(/`(.*?)`/g)].map(([, name]) => name);

test('in other pages', async (t) => {
  const { painter, gateway } = await startInputSandbox(t);
  const browser = await startChromium(t);
  async function embed(t, layout, options) {
    const html = `<!doctype html><meta name="viewport" content="width=device-width">
      <script type="module" src="${gateway.url}/porthole-view.js"></script>
      ${layout.replace('VIEW', `<porthole-view src="${gateway.links.control}"></porthole-view>`)}`;
    return openView(t, browser, await startSite(t, { '/': html }), options);
  }
  t.afterEach(() => gateway.api('POST', '/control/release'));

  for (const [name, layout] of Object.entries(LAYOUTS)) {
    await t.test(`it has a usable size in ${name}`, async (t) => {
      const view = await embed(t, layout);
      await view.page.evaluate(() => window.show?.());
      for (const [size, leastWidth] of [
        [{ width: 1000, height: 700 }, 240],
        [PHONE.viewport, 150],
      ]) {
        await view.page.setViewportSize(size);
        await until(
          async () => `it to fit: ${JSON.stringify(await view.part('picture').boundingBox())}`,
          async () => {
            const [picture, frame, toolbar] = await Promise.all(
              ['picture', 'frame', 'toolbar'].map((id) => view.part(id).boundingBox()),
            );
            const bottom = name.includes('fixed height')
              ? 330
              : name === 'a dialog'
                ? size.height
                : Infinity;
            return (
              picture.width >= leastWidth &&
              picture.width <= frame.width + 1 &&
              frame.x + frame.width <= size.width &&
              toolbar.y + toolbar.height <= bottom
            );
          },
        );
      }
    });
  }

  await t.test('each documented property takes effect', async (t) => {
    assert.deepEqual(documented('Properties'), Object.keys(PROPERTIES));
    const view = await embed(t, 'VIEW');
    for (const [name, [value, ...places]] of Object.entries(PROPERTIES)) {
      await view.page.evaluate((style) => (document.body.style = style), `${name}: ${value}`);
      for (const [id, style] of places.map((place) => place.split(' '))) {
        const got = await view
          .part(id)
          .evaluate((part, style) => getComputedStyle(part)[style], style);
        assert.equal(got, value, `${name} on ${id}`);
      }
    }
  });

  await t.test('each documented part can be styled, and there is no other', async (t) => {
    const names = documented('Parts');
    const view = await embed(t, 'VIEW');
    const parts = (selector, read) => view.element.locator(selector).evaluateAll(read);
    const found = await parts('[part]', (all) => all.flatMap((each) => [...each.part]));
    assert.deepEqual([...new Set(found)].sort(), names.toSorted());
    for (const name of names) {
      const rule = `porthole-view[state='live']::part(${name}) { background: ${COLOUR}; color: ${COLOUR} }`;
      const sheet = await view.page.addStyleTag({ content: rule });
      const colours = await parts(`[part~=${name}]`, (all) =>
        all
          .map((each) => getComputedStyle(each))
          .flatMap((style) => [style.backgroundColor, style.color]),
      );
      assert.deepEqual([...new Set(colours)], [COLOUR], name);
      await sheet.evaluate((style) => style.remove());
    }
  });

  await t.test(
    'a click lands on its pixel, though the parts have borders and padding',
    async (t) => {
      const style = ['frame', 'screen', 'picture'].map(
        (name) => `porthole-view::part(${name}) { border: 9px solid; padding: 7px }`,
      );
      const view = await embed(t, `<style>${style.join('')}</style>VIEW`);
      await painter.untilShownBy(view);
      const { presses, expectPresses } = painter.followPresses();
      const canvas = view.element.locator('canvas');
      const [{ x, y, width }, viewport] = [
        await canvas.boundingBox(),
        await view.part('viewport').boundingBox(),
      ];
      assert.ok(y + 0.75 * width <= viewport.y + viewport.height, 'all of it is in sight');
      await view.page.mouse.click(x + (790.5 * width) / 800, y + (10.5 * width) / 800);
      await expectPresses(1);
      assert.deepEqual([presses()[0].x, presses()[0].y], [790, 10]);
    },
  );
});
