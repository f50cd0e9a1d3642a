// Whole pages as text, beside Playwright MCP's snapshots of them. Each page has secrets planted in it.
import { readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { extname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { RELEASE_BINARY } from '../../tests/e2e/lib/gateway.mjs';
import { OWN_SITES, startBrowserDesktop } from '../../tests/e2e/lib/pages.mjs';
import { Child, defer, output, temporaryFolder, until } from '../../tests/e2e/lib/process.mjs';
import { startXvfb } from '../../tests/e2e/lib/xserver.mjs';
import { PAGES, PAGES_TO_READ } from '../pages.mjs';
import { median, timesLess, under } from '../report.mjs';

const PEERS = resolve('build/bench/peers');
const pages = PAGES[process.env.PAGES] ?? PAGES_TO_READ;

const SECRETS = ['kq7-horse-Battery', 'zz9-shown-Staple', '918273', '4242 4242 4242 4242'];
const PLANTED = `<form style="clear:both;text-align:center">
  <input type=password aria-label=Password value="${SECRETS[0]}">
  <input type=password aria-label=Again value="${SECRETS[1]}" id=shownLater>
  <input autocomplete=one-time-code aria-label=Code value="${SECRETS[2]}">
  <input autocomplete=cc-number aria-label=Number value="${SECRETS[3]}">
  </form><script>shownLater.type = 'text'</script>`;

const TYPES = { '.html': 'text/html', '.css': 'text/css', '.svg': 'image/svg+xml' };

/** Gives a function from a page's file: URL to where it is served. */
async function servePages(scope) {
  const roots = ['/usr/share/doc/', resolve('build/bench/admin-lte')];
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, 'http://site').pathname;
    const isOurs = roots.some((root) => path.startsWith(root));
    const bytes = isOurs && (await readFile(path).catch(() => false));
    response.writeHead(bytes ? 200 : 404, { 'Content-Type': TYPES[extname(path)] ?? '' });
    if (bytes) response.write(bytes);
    response.end(extname(path) === '.html' ? PLANTED : undefined);
  });
  await new Promise((done) => server.listen(0, '127.0.0.1', done));
  defer(scope, () => server.close().closeAllConnections());
  return (url) => `http://127.0.0.1:${server.address().port}${new URL(url).pathname}`;
}

async function porthole(scope) {
  const gateway = await startBrowserDesktop(scope, { size: '1280x800', binary: RELEASE_BINARY });
  const headers = { Authorization: `Bearer ${gateway.token}` };
  return {
    open: (url) => gateway.api('POST', '/page', { url }),
    read: async () =>
      JSON.parse((await gateway.request('/api/v1/page?scope=page', { headers })).text).text,
    namesIn: (text) =>
      [...text.matchAll(/^\[\d+\] \S+ "((?:[^"\\]|\\.)*)"/gm)].map(([, name]) => name),
  };
}

const OPERABLE =
  /^(button|link|checkbox|radio|switch|tab|menuitem\w*|combobox|listbox|textbox|searchbox|slider|spinbutton|treeitem)$/;

/** A snapshot's elements that have such a role, or the pointing hand for a cursor. */
function namesInSnapshot(text) {
  const lines = text.matchAll(
    /^ *- '?(\w+)(?: "((?:[^"\\]|\\.)*)")?(.*\[ref=.*?)(?:'?: (.*)|'?:?)$/gm,
  );
  return [...lines]
    .filter(([, role, , marks]) => OPERABLE.test(role) || marks.includes('[cursor=pointer]'))
    .map(([, role, name, , words]) => name ?? (OPERABLE.test(role) ? '' : (words ?? '')));
}

async function playwright(scope) {
  const x = await startXvfb(scope, { size: '1280x800' });
  const folder = temporaryFolder(scope);
  const executablePath = (await output(scope, 'which', ['chromium'])).trim();
  const browser = {
    browserName: 'chromium',
    isolated: true,
    launchOptions: {
      executablePath,
      chromiumSandbox: false,
      args: [OWN_SITES, '--disable-gpu', '--window-position=0,0', '--window-size=1281,801'],
    },
  };
  await writeFile(join(folder, 'config.json'), JSON.stringify({ browser, outputDir: folder }));
  const server = new Child(
    scope,
    'node',
    [`${PEERS}/node_modules/@playwright/mcp/cli.js`, '--config', join(folder, 'config.json')],
    { DISPLAY: x.display, HOME: folder },
  );
  const waiting = [];
  createInterface(server.process.stdout).on('line', (line) => {
    const { id, result, error } = JSON.parse(line);
    waiting[id]?.(result ?? error);
  });
  const ask = (method, params) =>
    new Promise((done) =>
      server.send(JSON.stringify({ jsonrpc: '2.0', id: waiting.push(done) - 1, method, params })),
    );
  async function callTool(name, given) {
    const result = await ask('tools/call', { name, arguments: given });
    if (result.isError || !result.content) throw new Error(JSON.stringify(result));
    return result.content[0].text;
  }
  const clientInfo = { name: 'bench', version: '1' };
  await ask('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
  server.send(JSON.stringify({ jsonrpc: '2.0', method: 'notifications/initialized' }));
  return {
    open: (url) => callTool('browser_navigate', { url }),
    read: () => callTool('browser_snapshot', {}),
    namesIn: namesInSnapshot,
  };
}

/** Those of their names that are left when each has taken one of ours: an equal one, or else a part. */
function unmatched(theirs, ours) {
  const letters = (name) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  const left = ours.map(letters);
  const takes = (name, isAlike) => {
    const index = left.findIndex((other) => isAlike(letters(name), other));
    return index >= 0 && left.splice(index, 1);
  };
  return theirs
    .filter((name) => !takes(name, (a, b) => a === b))
    .filter((name) => !takes(name, (a, b) => a.includes(b) || b.includes(a)));
}

export const reading = {
  columns: ['Porthole', 'Playwright MCP'],

  async measure(scope, column) {
    const { countTokens } = createRequire(`${PEERS}/`)('gpt-tokenizer/encoding/o200k_base');
    const served = await servePages(scope);
    const { open, read, namesIn } = await (column === 'Porthole' ? porthole : playwright)(scope);
    const results = [];
    for (const { url } of pages) {
      await open(served(url));
      let text;
      await until('the same text twice', async () => text === (text = await read()));
      const times = [];
      while (times.length < 3) {
        const start = performance.now();
        text = await read();
        times.push(performance.now() - start);
      }
      const secrets = SECRETS.filter((secret) => text.includes(secret)).length;
      const names = namesIn(text);
      results.push({ url, ms: median(times), tokens: countTokens(text), secrets, names });
    }
    const all = (key) => results.map((result) => result[key]);
    return {
      ms: median(all('ms')),
      slowestMs: Math.max(...all('ms')),
      tokens: median(all('tokens')),
      elements: all('names').flat().length,
      secrets: all('secrets').reduce((sum, count) => sum + count),
      results,
    };
  },

  compare({ Porthole: ours, 'Playwright MCP': theirs }) {
    if (!ours || !theirs) return;
    for (const [i, result] of ours.results.entries())
      result.missed = unmatched(theirs.results[i].names, result.names);
    ours.missed = (100 * ours.results.flatMap(({ missed }) => missed).length) / theirs.elements;
  },

  rows: [
    { title: 'a whole page, median in ms', key: 'ms', ...timesLess('Playwright MCP', 5) },
    { title: 'the slowest page, ms', key: 'slowestMs' },
    { title: 'tokens, median', key: 'tokens', ...timesLess('Playwright MCP', 2) },
    { title: 'operable elements on all pages', key: 'elements' },
    { title: "Playwright MCP's elements that are missing, %", key: 'missed', ...under(2) },
    { title: 'planted secrets in the text', key: 'secrets', ...under(1) },
  ],
};
