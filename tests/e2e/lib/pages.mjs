// A desktop whose gateway has a browser, and sites for that to visit.
import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { openPage } from './channel.mjs';
import { Gateway } from './gateway.mjs';
import { defer, temporaryFolder, until } from './process.mjs';

/** Every name under .test is this machine, and no other can be looked up. */
export const OWN_SITES =
  '--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1';

export async function startBrowserDesktop(
  scope,
  { flags = [], browserFlags = '', size = '1000x700', ...options } = {},
) {
  const home = temporaryFolder(scope);
  const command = `${process.env.CHROMIUM ?? 'chromium'} '${OWN_SITES}' --disable-gpu ${browserFlags}`;
  const words = ['desktop', '--size', size, '--browser-command', command, ...flags];
  return new Gateway(scope, words, { environment: { HOME: home }, ...options }).ready();
}

/**
 * Serves `pages`, which maps a path to HTML or to a handler, under any name. A page that calls
 * `note(...)` adds its arguments to `notes`, joined by spaces.
 */
export async function startSite(scope, pages) {
  const notes = [];
  const script = `<script>const note = (...words) => fetch('/note?' + encodeURIComponent(words.join(' ')), { keepalive: true })</script>`;
  const server = createServer((request, response) => {
    const { pathname, search } = new URL(request.url, 'http://site');
    const page = pages[pathname] ?? '';
    if (pathname === '/note') notes.push(decodeURIComponent(search.slice(1)));
    if (typeof page === 'function') return page(request, response);
    response.setHeader('Content-Type', 'text/html; charset=utf-8');
    response.end(`<!doctype html>${script}${page.replaceAll('PORT', server.address().port)}`);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  defer(scope, () => server.close().closeAllConnections());
  return {
    notes,
    url: (path, host = 'a.test') => `http://${host}:${server.address().port}${path}`,
    untilNote: (note) =>
      until(
        () => `the note '${note}' in ${notes}`,
        () => notes.includes(note),
      ),
  };
}

/** The number of the first element whose line has these words. */
export function numberOf(text, words) {
  const line = text.split('\n').find((each) => /^\[\d+\] /.test(each) && each.includes(words));
  assert.ok(line, `no element has '${words}' in:\n${text}`);
  return parseInt(line.slice(1));
}

/** The calls of an agent that works with the page's text. An element is named by words of its line. */
export function browse(gateway, site) {
  const read = async (query) =>
    (await gateway.api('GET', `/page?${new URLSearchParams(query)}`)).text;
  const find = async (words) => numberOf(await read({ scope: 'page' }), words);
  return {
    read,
    find,
    go: (path, host) => gateway.api('POST', '/page', { url: site.url(path, host), settle_ms: 0 }),
    act: async (type, words, fields) =>
      gateway.act({ type, element: await find(words), ...fields }),
    refuse: (expected, ...actions) => gateway.expectError(expected, 'POST', '/input', { actions }),
    untilText: (pattern) => {
      let text;
      return until(
        () => `${pattern} in:\n${text}`,
        async () => pattern.test((text = await read())) && text,
      );
    },
  };
}

/** A person takes a private turn, does `steps` with their RFB connection, and hands back. */
export async function takePrivateTurn(scope, gateway, steps) {
  const person = await openPage(scope, gateway, { key: gateway.keys.control });
  person.say('take_over', { private: true });
  await gateway.untilControl({ private: true });
  try {
    await steps(person.viewer);
    await person.viewer.sync();
  } finally {
    person.say('done');
    await gateway.untilControl({ turn: null });
  }
}
