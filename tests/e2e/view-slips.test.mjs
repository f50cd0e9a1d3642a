// A hurried person's slips in a takeover: double clicks, reloads, closed tabs and a failing network.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openChannel } from './lib/channel.mjs';
import { until } from './lib/process.mjs';
import { startFlakyNetwork } from './lib/proxies.mjs';
import { startSignIn } from './lib/sign-in.mjs';
import { PHONE, PHONE_ON_ITS_SIDE, openView, startSite } from './lib/view.mjs';

const ENDING_BUTTONS = ['done', 'hand-back', 'decline'];

/**
 * Gives a slip: input that happens 0.2 s from now, however much later a busy machine lets it be
 * delivered.
 */
async function slipSoon({ page }) {
  const devtools = await page.context().newCDPSession(page);
  const timestamp = Date.now() / 1000 + 0.2;
  async function send(method, ...events) {
    for (const event of events) await devtools.send(method, { timestamp, ...event });
  }
  return {
    click: (x, y) =>
      send(
        'Input.dispatchMouseEvent',
        ...['mousePressed', 'mouseReleased'].map((type) => ({
          type,
          x,
          y,
          button: 'left',
          clickCount: 1,
        })),
      ),
    tap: (x, y) =>
      send(
        'Input.dispatchTouchEvent',
        { type: 'touchStart', touchPoints: [{ x, y }] },
        { type: 'touchEnd', touchPoints: [] },
      ),
    space: () =>
      send(
        'Input.dispatchKeyEvent',
        ...['keyDown', 'keyUp'].map((type) => ({
          type,
          key: ' ',
          code: 'Space',
          text: ' ',
          windowsVirtualKeyCode: 32,
        })),
      ),
  };
}

test('a sign-in', async (t) => {
  const { gateway, links, browser, ask, nameField, expectForm } = await startSignIn(t);
  const makeLink = async (terms) =>
    (await gateway.api('POST', '/links', { role: 'control', ...terms })).url;
  const holder = async () => (await gateway.api('GET', '/control')).holder;

  /** Takes the agent's request up, and types the start of a name. */
  async function begin(t, url = links.control.url, options = {}) {
    const outcome = await ask();
    const view = await openView(t, browser, url, options);
    await view.part('accept').click();
    await view.untilDriving();
    await view.click(...nameField);
    await view.page.keyboard.type('ad');
    await expectForm('ad', '');
    return { view, outcome, context: view.page.context() };
  }

  async function finish(view, outcome) {
    await view.page.keyboard.type('a\tsecret');
    await expectForm('ada', 'secret');
    assert.equal(await outcome(), 'active');
    await view.button('Done').click();
    await until('the outcome', async () => (await outcome()) === 'done');
  }

  /** Whatever the view has sent has been handled, once a later change of its turn has been. */
  const settle = (view) =>
    view.element.evaluate(async (element) => {
      await element.takeOver({ private: false });
      await element.takeOver({ private: true });
    });

  for (const [name, options] of Object.entries({
    mouse: {},
    phone: PHONE,
    'phone on its side': PHONE_ON_ITS_SIDE,
  })) {
    await t.test(`a second click after the first has acted does nothing: ${name}`, async (t) => {
      const view = await openView(t, browser, links.control.url, options);
      const press = (point) =>
        options.hasTouch ? view.page.touchscreen.tap(...point) : view.page.mouse.click(...point);
      for (const [start, end] of [
        ['accept', 'done'],
        ['take-over', 'hand-back'],
      ]) {
        if (start === 'accept') await ask();
        await view.part(start).click({ trial: true });
        const point = await view.middleOf(start);
        await press(point);
        await view.untilDriving();
        await press(point);
        const under = await view.element.evaluate(
          ({ shadowRoot }, point) => shadowRoot.elementFromPoint(...point).closest('button')?.id,
          point,
        );
        assert.equal(under, undefined);
        await settle(view);
        const { last_seq: before } = await gateway.api('GET', '/events');

        await view.part(end).click({ trial: true });
        const endPoint = await view.middleOf(end);
        const slip = await slipSoon(view);
        await press(endPoint);
        await view.says('The agent is driving');
        await (options.hasTouch ? slip.tap : slip.click)(...endPoint);
        await view.page.keyboard.press('Enter');
        await view.element.evaluate((element) => element.handBack());
        const { events } = await gateway.api('GET', `/events?after=${before}`);
        assert.deepEqual(
          events.filter(({ type }) => type === 'control_taken'),
          [],
        );
        assert.equal(await view.page.evaluate(() => document.fullscreenElement), null);
      }
    });
  }

  await t.test('a second click that a busy browser delivers late does nothing', async (t) => {
    const { view } = await begin(t);
    await view.part('done').click({ trial: true });
    const [x, y] = await view.middleOf('done');
    const { last_seq: before } = await gateway.api('GET', '/events');
    const slip = await slipSoon(view);
    await view.page.mouse.click(x, y);
    await view.says('The agent is driving');
    await view.page.evaluate(() => {
      for (const end = performance.now() + 1000; performance.now() < end;);
    });
    await slip.click(x, y);
    await view.element.evaluate((element) => element.handBack());
    const { events } = await gateway.api('GET', `/events?after=${before}`);
    assert.deepEqual(
      events.filter(({ type }) => type === 'control_taken'),
      [],
    );
  });

  await t.test('no button ends a turn in its first moments', async (t) => {
    const view = await openView(t, browser, links.control.url);
    for (const id of ENDING_BUTTONS) {
      await (id === 'hand-back' ? gateway.api('POST', '/control/release') : ask());
      await view.part(id === 'hand-back' ? 'take-over' : 'accept').waitFor();
      await view.element.evaluate(async (element, id) => {
        await element.takeOver();
        element.shadowRoot.getElementById(id).dispatchEvent(new MouseEvent('click', { detail: 1 }));
      }, id);
      await settle(view);
      assert.equal(await holder(), 'human', id);
    }
  });

  await t.test(
    'a double click leaves the curtain as one click would, and a held Enter types nothing',
    async (t) => {
      const { view } = await begin(t);
      await view.part('private').dblclick({ delay: 80 });
      await view.element.evaluate((element) => element.takeOver());
      await gateway.untilControl({ private: false });

      await ask();
      await view.part('accept').waitFor();
      await view.part('accept').focus();
      const slip = await slipSoon(view);
      await view.page.keyboard.down(' ');
      await view.page.keyboard.up(' ');
      await until('the keyboard', async () => (await view.focused()) === 'field');
      await slip.space();
      await view.page.keyboard.type('x');
      await expectForm('x', '');
    },
  );

  const app = (url) =>
    startSite(t, {
      '/': `<!doctype html><script type="module" src="${gateway.url}/porthole-view.js"></script>
        <input autofocus><porthole-view style="height: 600px" src="${url}"></porthole-view><button>Other</button>`,
    });

  await t.test('after a reload, keys go on to the sandbox at once, Tab among them', async (t) => {
    for (const url of [links.control.url, await app(await makeLink({ single_use: true }))]) {
      const { view, outcome } = await begin(t, url);
      await view.page.reload();
      await view.untilPainted();
      await finish(view, outcome);
    }
  });

  await t.test('the view shows whether it has the keyboard', async (t) => {
    const { view } = await begin(t, await app(links.control.url));
    await view.says('Keys go to the sandbox');
    assert.equal(await view.part('hint').isVisible(), false);
    await view.page.getByText('Other').click();
    await view.says('Keys stay in this page');
    await view.says('Your keys are not going to the sandbox');
    await view.part('driver').click();
    await view.says('Keys go to the sandbox');
  });

  await t.test('after the tab was closed, the same link or a new one goes on', async (t) => {
    const once = await makeLink({ single_use: true });
    for (const [first, second] of [
      [links.control.url, links.control.url],
      [once, once],
      [await makeLink({ label: 'Ada' }), await makeLink({ label: 'Ada' })],
    ]) {
      const { view, outcome, context } = await begin(t, first);
      await view.page.close();
      const again = await openView(t, context, second);
      await again.untilDriving();
      await finish(again, outcome);
    }
  });

  await t.test(
    "another browser, another label and a view link do not get a closed tab's turn",
    async (t) => {
      const once = await makeLink({ single_use: true, label: 'Ada' });
      const { view, context } = await begin(t, once);
      const secret = await view.page.evaluate(() => Object.values(localStorage)[0].split(' ')[1]);
      await view.page.close();
      await openView(t, browser, once, { state: 'invalid' });
      const others = [
        await openView(t, browser, await makeLink({ label: 'Ada' }), { state: 'private' }),
        await openView(t, context, await makeLink({ label: 'Bob' }), { state: 'private' }),
        await openView(t, context, await makeLink({ label: 'Ada', role: 'view' }), {
          state: 'private',
        }),
      ];
      for (const other of others) await other.says('open this link in the browser where you began');
      assert.equal((await openChannel(t, gateway, { resume: secret })).socket.closure.code, 4008);

      const { key } = await gateway.api('POST', '/links', { role: 'view', label: 'Ada' });
      const { socket, state } = await openChannel(t, gateway, { key, resume: secret });
      socket.send(JSON.stringify({ type: 'carry_on' }));
      socket.send(JSON.stringify({ type: 'stats' }));
      await new Promise((resolve) =>
        socket.on('message', (data) => /stats/.test(data) && resolve()),
      );
      assert.equal(state().curtain, true);
    },
  );

  await t.test('a second tab leaves the turn where it is, until the person moves it', async (t) => {
    const { view, outcome, context } = await begin(t);
    const second = await openView(t, context, links.control.url, { state: 'private' });
    await second.says('Your turn is open in another tab');
    await second.button('Continue here').click();
    await second.untilDriving();
    await view.untilState('private');
    await view.button('Continue here').click();
    await view.untilDriving();
    await finish(view, outcome);
  });

  await t.test(
    'keys and clicks that a dead network swallowed arrive once, and in order',
    async (t) => {
      const network = await startFlakyNetwork(t, gateway.port);
      const { view, outcome } = await begin(t, network.reroute(links.control.url));
      const { keyboard } = view.page;
      await keyboard.down('Control');
      await keyboard.press('End');
      network.swallow();
      await keyboard.press('a');
      await keyboard.up('Control');
      await keyboard.type('a\t');
      network.setDown(true);
      network.cut();
      await view.says('what you type is sent when the connection is back');
      await view.click(nameField[0] - 20, nameField[1]); // at the same place it would be a double click
      await keyboard.type('d');
      network.setDown(false);
      await view.untilState('live');
      await finish(view, outcome);
    },
  );

  await t.test(
    'Done does not count without the keys before it, and lost keys are told of',
    async (t) => {
      const network = await startFlakyNetwork(t, gateway.port);
      const { view, outcome } = await begin(t, network.reroute(links.control.url));
      network.swallow();
      await view.page.keyboard.type('a');
      await view.button('Done').click();
      network.setDown(true);
      network.cut();
      await view.says('press it again');
      assert.equal(await outcome(), 'active');
      await gateway.api('POST', '/control/release');
      network.setDown(false);
      await view.says('your last keys did not arrive');
      await expectForm('ad', '');
    },
  );

  await t.test(
    'the rest of a password is not typed in public when the turn ends under it',
    async (t) => {
      const { view } = await begin(t);
      await gateway.api('POST', '/control/release');
      await view.says('Your turn has ended');
      await view.page.keyboard.type('rest');
      await view.element.evaluate((element) => element.handBack());
      await gateway.act({ type: 'type', text: '!' });
      await expectForm('ad!', '');
    },
  );

  await t.test(
    'a phone on its side, with its keyboard up, shows the field, the reason and Done',
    async (t) => {
      const framed = await startSite(t, {
        '/': `<!doctype html><meta name="viewport" content="width=device-width">
        <script type="module" src="${gateway.url}/porthole-view.js"></script>
        <div style="transform: scale(1); overflow: hidden"><porthole-view src="${links.control.url}"></porthole-view></div>`,
      });
      for (const url of [links.control.url, framed]) {
        const outcome = await ask(
          'Please sign in to the bank, and enter the code that it sends you',
        );
        const view = await openView(t, browser, url, PHONE_ON_ITS_SIDE);
        await view.part('accept').tap();
        await view.untilDriving();
        await view.page.touchscreen.tap(...Object.values(await view.locate(...nameField)));
        await view.button('Keyboard').tap();
        await view.showPhoneKeyboard(130);
        const topmost = (point) =>
          view.element.evaluate(
            ({ shadowRoot }, [x, y]) =>
              y < visualViewport.height && shadowRoot.elementFromPoint(x, y)?.id,
            point,
          );
        await until(
          'the field',
          async () => (await topmost(Object.values(await view.locate(...nameField)))) === 'picture',
        );
        for (const id of ['reason', 'done'])
          assert.equal(await topmost(await view.middleOf(id)), id);
        assert.ok(
          await view.part('reason').evaluate((text) => text.scrollHeight <= text.clientHeight),
        );
        assert.ok(
          (await view.part('picture').boundingBox()).width > 500,
          'it is large enough to read',
        );

        await view.page.keyboard.insertText('ada');
        await view.button('Tab').tap();
        await view.page.keyboard.insertText('secret');
        await expectForm('ada', 'secret');
        await view.button('Done').tap();
        await until('the outcome', async () => (await outcome()) === 'done');
      }
    },
  );
});
