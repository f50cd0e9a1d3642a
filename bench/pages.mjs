// Real pages, in the order in which an agent might open them. The text encoding is tuned on one list,
// and reported on the other. `dark` has Chromium darken the page, and `photos` is a page with some.
import { resolve } from 'node:path';
import { startSandboxChromium } from '../tests/e2e/lib/browser.mjs';

const docs = (path, traits) => ({ url: `file:///usr/share/doc/${path}.html`, ...traits });
const python = (path, traits) => docs(`python3/html/${path}`, traits);
const postgres = (path, traits) => docs(`postgresql-doc-15/html/${path}`, traits);
const sqlite = (path, traits) => docs(`sqlite3/${path}`, traits);
const handbook = (path, traits) => docs(`debian-handbook/html/${path}`, traits);
const dashboard = (path, traits) => ({
  url: `file://${resolve('build/bench/admin-lte', path)}.html`,
  ...traits,
});

export const PAGES = {
  tuning: [
    python('library/os'),
    python('tutorial/introduction'),
    python('library/functions'),
    postgres('datatype-numeric'),
    postgres('sql-select'),
    handbook('ru-RU/sect.apt-get'),
    handbook('zh-CN/sect.apt-get'),
    handbook('fr-FR/sect.master-plan'),
    sqlite('whentouse', { dark: true }),
    dashboard('index3'),
    dashboard('pages/mailbox/mailbox'),
    dashboard('pages/examples/e-commerce', { photos: true }),
  ],
  reported: [
    python('library/json'),
    python('howto/sorting'),
    python('reference/datamodel'),
    postgres('functions-string'),
    postgres('tutorial-join', { dark: true }),
    handbook('ja-JP/sect.package-meta-information'),
    handbook('el-GR/sect.who-is-this-book-for'),
    handbook('ar-MA/sect.role-of-distributions'),
    sqlite('datatype3'),
    dashboard('index2'),
    dashboard('pages/examples/invoice'),
    dashboard('pages/examples/contacts', { photos: true }),
  ],
};

/** For reading as text: the reported pages, and eight more with forms, tables and long references. */
export const PAGES_TO_READ = [
  ...PAGES.reported,
  python('library/re'),
  postgres('sql-createtable'),
  sqlite('lang_expr'),
  handbook('en-US/sect.virtualization'),
  dashboard('pages/forms/general'),
  dashboard('pages/tables/simple'),
  dashboard('pages/examples/register'),
  dashboard('pages/examples/profile'),
];

/** Fills a 1280x800 display with Chromium, which can reach no host. Gives a function that opens a tab. */
export async function startBrowsing(scope, display) {
  const browser = await startSandboxChromium(
    scope,
    { DISPLAY: display },
    ...['--window-position=0,0', '--window-size=1281,801', '--host-resolver-rules=MAP * ~NOTFOUND'],
  );
  const context = await browser.newContext({ viewport: null, offline: true });
  return async () => {
    const tab = await context.newPage();
    const devtools = await context.newCDPSession(tab);
    let isDark = false;
    return {
      show: () => tab.bringToFront(),
      async open({ url, dark = false }) {
        await tab.goto(url, { waitUntil: dark === isDark ? 'load' : 'commit' });
        if (dark !== isDark)
          await devtools.send('Emulation.setAutoDarkModeOverride', { enabled: dark });
        isDark = dark;
      },
    };
  };
}
