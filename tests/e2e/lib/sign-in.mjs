// A sign-in form in a real Chromium in the sandbox, streamed as one window.
import { startChromium, startSandboxChromium } from './browser.mjs';
import { startDesk } from './desks.mjs';
import { until } from './process.mjs';
import { startSite } from './view.mjs';

/** `inner` is the page in the sandbox, and `browser` is the person's. */
export async function startBrowserSandbox(scope, html) {
  const { x, environment, gateway, untilWindow } = await startDesk(scope, 'fluxbox');
  const sandboxed = await startSandboxChromium(scope, environment, '--window-size=700,500');
  const inner = await sandboxed.newPage({ viewport: null });
  await inner.goto(await startSite(scope, { '/': `<title>Form</title>${html}` }));
  const { links } = await gateway.api('POST', '/stream', {
    window: (await untilWindow({ title: 'Form' })).id,
  });
  return { x, gateway, inner, links, browser: await startChromium(scope) };
}

const FORM = `<style>label, input { display: block; font: 18px sans-serif; margin: 6px 0 }</style>
  <form style="margin: 120px 220px"><label>Name <input id="user" autocomplete="off"></label>
  <label>Password <input id="secret" type="password"></label></form>`;

export async function startSignIn(scope) {
  const sandbox = await startBrowserSandbox(scope, FORM);
  const { gateway, inner } = sandbox;
  const read = () =>
    inner.locator('input').evaluateAll((fields) => fields.map(({ value }) => value));
  return {
    ...sandbox,
    /** The name's field, in the picture. */
    nameField: await inner.locator('#user').evaluate((field) => {
      const { right, y, height } = field.getBoundingClientRect();
      return [right - 8, y + height / 2 + outerHeight - innerHeight - 4].map(Math.round);
    }),
    /** Empties the form, and asks for a person. Gives a function that reads the request's state. */
    async ask(reason = 'Please sign in') {
      await gateway.api('POST', '/control/release');
      await inner.locator('form').evaluate((form) => form.reset());
      const { id } = await gateway.api('POST', '/control/requests', { reason });
      return async () => (await gateway.api('GET', `/control/requests/${id}`)).state;
    },
    expectForm: (...values) =>
      until(
        async () =>
          `the form to hold ${JSON.stringify(values)}, not ${JSON.stringify(await read())}`,
        async () => JSON.stringify(await read()) === JSON.stringify(values),
      ),
  };
}
