// An agent's everyday work: real pages in Chromium, over the slow link, in each server's own client.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { startChromium } from '../../tests/e2e/lib/browser.mjs';
import { startPainter } from '../../tests/e2e/lib/painter.mjs';
import { temporaryFolder, withScope } from '../../tests/e2e/lib/process.mjs';
import { PAGES, startBrowsing } from '../pages.mjs';
import { timesLess } from '../report.mjs';
import { SERVERS } from '../servers.mjs';
import { watchOverSlowLink } from '../watcher.mjs';

const SMALL_WIDTH = 240;
const PHONE_SLOWDOWN = 4;
const PEERS = ['x11vnc', 'Xtigervnc', 'Xtigervnc tuned'];

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

/** Opens each page, switches to a tab that has each, and loads each again. Keeps their pictures in the folder. */
async function browse(scope, { column, server, browser, painter, list, folder }) {
  const newTab = await startBrowsing(scope, server.display);
  const tabs = [];
  for (const page of list) {
    tabs.push(await newTab());
    await tabs.at(-1).open(page);
    await pause(1000);
  }
  const tab = await newTab();
  await pause(1000);
  const viewers = [await watchOverSlowLink(scope, browser, column, server)];
  if (column === 'Porthole')
    viewers.push(await watchOverSlowLink(scope, browser, column, server, SMALL_WIDTH));
  async function after(action) {
    await action;
    await pause(600);
    return Promise.all(viewers.map((viewer) => viewer.untilAtRest()));
  }

  await after(tab.open({ url: 'about:blank' }));
  const [fresh, exact, again, switched] = [[], [], [], []];
  for (const [i, page] of list.entries()) {
    fresh.push(await after(tab.open(page)));
    const { rgb } = await painter.screen();
    exact.push(rgb.equals((await viewers[0].picture()).rgb));
    writeFileSync(join(folder, `${i}.rgb`), rgb);
  }
  const pids = server.pids.map((pid) => readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'));
  for (const each of tabs) switched.push(await after(each.show()));
  await after(tab.show());
  for (const page of list) again.push(await after(tab.open(page)));
  return {
    eachNew: fresh.map(([full]) => full.bytes),
    eachAgain: again.map(([full]) => full.bytes),
    eachSwitched: switched.map(([full]) => full.bytes),
    switchedBytes: mean(switched.map(([full]) => full.bytes)),
    newBytes: mean(fresh.map(([full]) => full.bytes)),
    smallBytes: mean(fresh.map((each) => each.at(-1).bytes)),
    againBytes: mean(again.map(([full]) => full.bytes)),
    exactPercent: 100 * mean(exact.map(Number)),
    memoryKib: pids.length
      ? pids.reduce((sum, text) => sum + Number(/^Pss:\s+(\d+)/m.exec(text)[1]), 0)
      : undefined,
  };
}

/** Puts each page's picture on the screen at once, so that Chromium's own time is left out. */
async function time(scope, { column, server, browser, painter, list, folder }, slowdown) {
  await painter.open(0, [0, 0, 1280, 800], 'flat', 0xffffff);
  const viewer = await watchOverSlowLink(scope, browser, column, server);
  await viewer.slowDown(slowdown);
  await viewer.untilAtRest();
  const results = [];
  for (const i of list.keys()) {
    await painter.ask('load', 0, join(folder, `${i}.rgb`));
    const start = Date.now();
    await painter.ask('expose', 0);
    const { paintedAt, stallMs } = await viewer.untilAtRest();
    results.push({ ms: paintedAt - start, stallMs });
  }
  await painter.ask('close', 0);
  return {
    each: results.map(({ ms }) => ms),
    ms: mean(results.map(({ ms }) => ms)),
    stallMs: Math.max(...results.map(({ stallMs }) => stallMs)),
  };
}

const soonerThanBest = (needed) => ({
  target: `${needed}x sooner than the best peer`,
  judge(of) {
    const ratio = Math.min(...PEERS.map(of)) / of('Porthole');
    return [ratio >= needed, `${ratio.toFixed(1)}x`];
  },
});

/** PAGES=tuning opens the other half of the pages. */
export const pages = {
  columns: ['Porthole', 'stock noVNC', ...PEERS],

  async measure(scope, column) {
    const server = await SERVERS[column](scope, '1280x800');
    const setting = {
      column,
      server,
      browser: await startChromium(scope),
      painter: startPainter(scope, server.display),
      list: PAGES[process.env.PAGES ?? 'reported'],
      folder: temporaryFolder(scope),
    };
    // The pointer rests in a corner, where it changes no page.
    execFileSync('xdotool', ['mousemove', '0', '799'], {
      env: { ...process.env, DISPLAY: server.display },
    });
    const bytes = await withScope((inner) => browse(inner, setting));
    const usual = await withScope((inner) => time(inner, setting, 1));
    const slowed = await withScope((inner) => time(inner, setting, PHONE_SLOWDOWN));
    return {
      ...bytes,
      eachMs: usual.each,
      ms: usual.ms,
      slowedMs: slowed.ms,
      stallMs: slowed.stallMs,
    };
  },

  rows: [
    { title: 'a new page, kB', key: 'newBytes', unit: 1000, ...timesLess('x11vnc', 4) },
    { title: 'pages that end exact, %', key: 'exactPercent' },
    {
      title: 'a page seen before, in its tab, kB',
      key: 'switchedBytes',
      unit: 1000,
      ...timesLess('x11vnc', 30),
    },
    {
      title: 'a page seen before, loaded again, kB',
      key: 'againBytes',
      unit: 1000,
      ...timesLess('x11vnc', 30),
    },
    {
      title: `a new page in a view ${SMALL_WIDTH} px wide, kB`,
      key: 'smallBytes',
      unit: 1000,
      ...timesLess('x11vnc', 15),
    },
    { title: 'until a new page is at rest, ms', key: 'ms', ...soonerThanBest(2.5) },
    { title: `the same, with the viewer ${PHONE_SLOWDOWN}x slower, ms`, key: 'slowedMs' },
    { title: "that viewer's longest stall, ms", key: 'stallMs' },
    { title: 'memory after the new pages, MiB', key: 'memoryKib', unit: 1024 },
  ],
};
