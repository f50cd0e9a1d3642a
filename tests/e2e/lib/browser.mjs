// The machine's own Chromium, headless, driven through Playwright.
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { Child, defer, freePort, temporaryFolder } from './process.mjs';

export const QUIET_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-quic',
  '--disable-sync',
  '--no-first-run',
];

function findChromium() {
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  const found = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
  if (!found) throw new Error('chromium is not on PATH; run `make deps`, or set CHROMIUM');
  return found;
}

export function launchChromium(options = {}) {
  return chromium.launch({ executablePath: findChromium(), args: QUIET_FLAGS, ...options });
}

export async function startChromium(scope, options) {
  const browser = await launchChromium(options);
  defer(scope, () => browser.close());
  return browser;
}

/** A Chromium whose window is on the environment's DISPLAY, as an agent's would be. */
export function startSandboxChromium(scope, environment, ...flags) {
  const env = { ...process.env, ...environment };
  return startChromium(scope, {
    headless: false,
    env,
    args: [...QUIET_FLAGS, '--ozone-platform=x11', ...flags],
  });
}

/** With no driver: a test sees it through its display. */
export async function startFirefox(scope, display, url) {
  const profile = temporaryFolder(scope);
  const preferences = {
    'browser.preonboarding.enabled': false,
    'termsofuse.bypassNotification': true,
    'datareporting.policy.dataSubmissionEnabled': false,
    // Whatever it would fetch by itself goes to a closed port. Loopback is never proxied.
    'network.proxy.type': 1,
    'network.proxy.socks': '127.0.0.1',
    'network.proxy.socks_port': await freePort(),
    'network.proxy.failover_direct': false,
  };
  writeFileSync(
    join(profile, 'user.js'),
    Object.entries(preferences)
      .map((pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});\n`)
      .join(''),
  );
  new Child(scope, 'firefox-esr', ['--no-remote', '--profile', profile, url], {
    DISPLAY: display,
    HOME: profile,
  });
}

/** WebKitGTK's own small browser, also with no driver. */
export async function startWebKit(scope, display, url) {
  const program = readdirSync('/usr/lib')
    .flatMap((triplet) =>
      ['4.0', '4.1'].map((api) => `/usr/lib/${triplet}/webkit2gtk-${api}/MiniBrowser`),
    )
    .find((path) => existsSync(path));
  if (!program) throw new Error("WebKitGTK's MiniBrowser is missing; run `make deps`");
  new Child(scope, program, ['--geometry=1000x800', url], {
    DISPLAY: display,
    HOME: temporaryFolder(scope),
    NO_AT_BRIDGE: '1',
    GSETTINGS_BACKEND: 'memory',
    WEBKIT_DISABLE_COMPOSITING_MODE: '1', // Xvfb has no GPU
  });
}
