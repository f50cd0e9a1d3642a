// The whole story: a model reaches a sign-in over MCP, a person signs in through the view, and the
// model goes on without ever having been sent the password.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startChromium } from './lib/browser.mjs';
import { connectMcp, textOf } from './lib/mcp.mjs';
import { numberOf, startBrowserDesktop, startSite } from './lib/pages.mjs';
import { until } from './lib/process.mjs';
import { openView } from './lib/view.mjs';

const [USER, PASSWORD, CODE] = ['ada.lovelace', 'c0rrect "Horse" & staple', '918273'];

/** A careless site: it shows the password on request, and repeats it in its URL, title and text. */
const PAGES = {
  '/sign-in': `<h1>Bank</h1><form action=/code>
    <input name=user placeholder=User><input name=word type=password id=word placeholder=Password>
    <button type=button onclick="word.type = 'text'; note('shown')">Show</button><button>Sign in</button></form>`,
  '/code': `<form action=/account><input name=digits autofocus onfocus="note('code')"><input type=hidden name=word id=word></form>
    <script>word.value = new URLSearchParams(location.search).get('word')</script>`,
  '/account': `<h1>Account</h1><p id=echo></p><button onclick="note('paid', event.isTrusted)">Pay</button>
    <script>
      document.title = echo.textContent = [...new URLSearchParams(location.search).values()].join(' and ');
      note('signed in with', document.title);
    </script>`,
};

test('a model asks for a person, who signs in and hands back', async (t) => {
  const [gateway, browser, site] = await Promise.all([
    startBrowserDesktop(t, { size: '800x500' }),
    startChromium(t),
    startSite(t, PAGES),
  ]);
  const { use, call, refused, received } = await connectMcp(t, gateway);
  const form = await use('navigate', { url: site.url('/sign-in', 'bank.test') });
  await use('act_on_page', { action: 'click', element: numberOf(form, '"User"') });
  const asked = await use('ask_human', { reason: 'Please sign in to the bank', wait_s: 0 });
  const waiting = { request_id: /^pending.*request_id "(\w+)"/.exec(asked)[1], wait_s: 1 };

  const view = await openView(t, browser, gateway.links.control);
  await view.says('Please sign in to the bank');
  await view.part('origin-page').getByText(site.url('', 'bank.test')).waitFor();
  await view.button('Take over').click();
  await view.untilDriving();
  const { keyboard } = view.page;
  await keyboard.type(USER);
  await keyboard.press('Tab');
  await keyboard.type(PASSWORD);
  await keyboard.press('Tab');
  await keyboard.press('Enter');
  await site.untilNote('shown');
  if (process.env.SHOTS) await view.page.screenshot({ path: `${process.env.SHOTS}/sign-in.png` });

  for (const tool of ['read_page', 'screenshot'])
    assert.match(await refused(tool), /wait_for_human/);
  assert.match(await use('wait_for_human', waiting), /^active/);

  await keyboard.press('Tab');
  await keyboard.press('Enter');
  await site.untilNote('code');
  await keyboard.type(`${CODE}\n`);
  await site.untilNote(`signed in with ${CODE} and ${PASSWORD}`);
  await view.button('Done').click();
  await until('the hand-back', async () => /^done/.test(await use('wait_for_human', waiting)));

  const account = await use('read_page');
  assert.match(account, /^# Account\n\(hidden\) and \(hidden\)$/m);
  await use('act_on_page', { action: 'click', element: numberOf(account, 'Pay') });
  await site.untilNote('paid true');
  const titled = async () => JSON.stringify(await gateway.api('GET', '/windows'));
  const titles = [await titled()];
  await use('navigate', { go: 'back' });
  await until('a URL for a title', async () => /code/.test((titles[1] = await titled())));
  assert.match(await use('navigate', { go: 'back' }), /"Password"/);
  assert.doesNotMatch(textOf(await call('read_page', { find: 'Horse' })), /^\[\d+\]/m);

  const secrets = /lovelace|c0rrect|Horse|staple|918273/i;
  assert.doesNotMatch(JSON.stringify([received, titles]), secrets);
  assert.doesNotMatch(JSON.stringify(await gateway.api('GET', '/events')), secrets);
  assert.doesNotMatch(gateway.child.stderr, secrets);
});
