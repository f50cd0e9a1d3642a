// The live view in a browser: on the gateway's page, or in an app of another origin.
import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { devices } from 'playwright-core';
import { defer, until } from './process.mjs';
import { canvasPicture, listenOnLoopback, newPage } from './viewers.mjs';

export const PHONE = devices['Pixel 7'];
export const PHONE_ON_ITS_SIDE = devices['Pixel 7 landscape'];
export const MAC = { userAgent: devices['Desktop Safari'].userAgent };

/** Serves `files`, by path, which may still be filled in. Gives the origin. */
export async function startSite(scope, files, headers = {}) {
  const site = createServer(({ url }, response) => {
    response.writeHead(200, {
      'Content-Type': url.endsWith('.js') ? 'text/javascript' : 'text/html; charset=utf-8',
      ...headers,
    });
    response.end(files[url] ?? '');
  });
  return `http://localhost:${await listenOnLoopback(scope, site)}`;
}

/** The element in a Playwright page, or in one of its frames. */
export function viewIn(page, frame = page) {
  const element = frame.locator('porthole-view');
  const part = (id) => element.locator(`#${id}`);

  /** Where a pixel of the picture is in the browser's window. */
  async function locate(x, y) {
    const box = await part('picture').boundingBox();
    const scale = box.width / (await element.evaluate((view) => view.stream.width));
    return { x: box.x + (x + 0.5) * scale, y: box.y + (y + 0.5) * scale };
  }

  return {
    page,
    element,
    part,
    locate,
    picture: () => canvasPicture(element),
    button: (name) => element.getByRole('button', { name, exact: true }),
    says: (text) => element.getByText(text).waitFor(),
    /** The names of those that can be seen. */
    buttons: () =>
      element
        .getByRole('button')
        .evaluateAll((all) => all.map((each) => each.ariaLabel ?? each.innerText.trim())),
    /** The id of the part that has the focus, if one has. */
    focused: () => element.evaluate(({ shadowRoot }) => shadowRoot.activeElement?.id),
    /** The middle of a part, in the browser's window. */
    async middleOf(id) {
      await part(id).waitFor();
      const { x, y, width, height } = await part(id).boundingBox();
      return [x + width / 2, y + height / 2];
    },
    /** Chromium drops the input for a new page until it has shown that page. */
    untilPainted: () =>
      frame.waitForFunction(
        () => performance.getEntriesByName('first-contentful-paint').length > 0,
      ),
    untilDriving: () =>
      until('the turn', () => element.evaluate((view) => view.control?.driver === 'you')),
    /** Chromium's emulation has no keyboard. This is all that a page learns of one. */
    showPhoneKeyboard: (heightLeft) =>
      frame.evaluate((value) => {
        Object.defineProperty(visualViewport, 'height', { value, configurable: true });
        visualViewport.dispatchEvent(new Event('resize'));
      }, heightLeft),
    async untilState(state) {
      const read = () => element.getAttribute('state');
      await until(
        async () => `the state ${state}, not ${await read()}`,
        async () => (await read()) === state,
      );
    },
    async click(x, y, options) {
      const point = await locate(x, y);
      await page.mouse.click(point.x, point.y, options);
    },
    /** Drags files of this machine over the picture, as a file manager does. Gives what drops them. */
    async dragIn(...files) {
      const session = await page.context().newCDPSession(page);
      const { x, y, width, height } = await part('screen').boundingBox();
      const drag = {
        x: x + width / 2,
        y: y + height / 2,
        data: { items: [], files, dragOperationsMask: 1 },
      };
      const send = (type) => session.send('Input.dispatchDragEvent', { type, ...drag });
      await send('dragEnter');
      await send('dragOver');
      return () => send('drop');
    },
    /** Does what opens the browser's file picker, and picks these files in it. */
    async pick(open, files) {
      const [picker] = await Promise.all([page.waitForEvent('filechooser'), open()]);
      await picker.setFiles(files);
    },
    /** Playwright keeps every page visible, so the browser's word for it is replaced. */
    setHidden: (hidden) =>
      frame.evaluate((value) => {
        if (value) Object.defineProperty(document, 'hidden', { value, configurable: true });
        else delete document.hidden;
        document.dispatchEvent(new Event('visibilitychange'));
      }, hidden),
  };
}

/**
 * A new page at the URL, which fails the test if a script throws. `prepare` sees it before that.
 * Given a context in place of a browser, it is one more tab of that.
 */
export async function visit(scope, browser, url, { prepare, ...options } = {}) {
  const page = await ('newContext' in browser
    ? newPage(scope, browser, options)
    : browser.newPage());
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.stack));
  defer(scope, () => assert.deepEqual(errors, []));
  await prepare?.(page);
  await page.goto(url);
  return page;
}

export async function openView(scope, browser, url, { state = 'live', ...options } = {}) {
  const view = viewIn(await visit(scope, browser, url, options));
  await view.untilState(state);
  return view;
}
