// The agent's calls: through the Python client, through our commands, and as xdotool and scrot.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { INSTALLERS } from '../../tests/e2e/lib/clients.mjs';
import { RELEASE_BINARY, startInputSandbox } from '../../tests/e2e/lib/gateway.mjs';
import { temporaryFolder } from '../../tests/e2e/lib/process.mjs';
import { median, timesLess } from '../report.mjs';

const [CLIENT, COMMANDS, PEERS] = ['client', 'commands', 'xdotool and scrot'];
const TEXT = 'The quick brown fox, 42 times: {jumps} & "runs" ~ '.repeat(20);

/** One program times all three, so that starting a process costs the same for each. */
const TIMER = `
import json, os, subprocess, sys, time
from porthole import Porthole
desktop, text, file = Porthole(), os.environ["TEXT"], os.environ["FILE"]
def run(*words): subprocess.run(map(str, words), check=True)
ours = os.environ["BINARY"]
click, shoot, write = {
    "${CLIENT}": (lambda x: desktop.left_click(x, 50), lambda x: desktop.screenshot(), lambda x: desktop.write(text)),
    "${COMMANDS}": (lambda x: run(ours, "click", x, 50), lambda x: run(ours, "screenshot", "--pointer", file), lambda x: run(ours, "type", text)),
    "${PEERS}": (lambda x: run("xdotool", "mousemove", x, 50, "click", 1), lambda x: run("scrot", "--pointer", "--overwrite", file), lambda x: run("xdotool", "type", text)),
}[os.environ["COLUMN"]]
def timed(act, x):
    start = time.perf_counter()
    act(x)
    return 1000 * (time.perf_counter() - start)
print(json.dumps([[timed(act, 10 + i) for i in range(count)] for act, count in ((click, 20), (shoot, 10), (write, 1))]))`;

export const agent = {
  columns: [CLIENT, COMMANDS, PEERS],

  async measure(scope, column) {
    const { painter, gateway } = await startInputSandbox(scope, {
      x: { size: '1280x800' },
      flags: ['--no-stream'],
      binary: RELEASE_BINARY,
    });
    await painter.open(1, [0, 0, 1280, 800], 'article');
    await painter.ask('focus', 1);
    const timer = (await INSTALLERS.python(scope)).start(scope, TIMER, {
      DISPLAY: gateway.display,
      PORTHOLE_URL: gateway.url,
      PORTHOLE_TOKEN: gateway.token,
      BINARY: join(process.cwd(), RELEASE_BINARY),
      COLUMN: column,
      FILE: join(temporaryFolder(scope), 'shot.png'),
      TEXT,
    });
    assert.equal(await timer.exited, 0, timer.stderr);
    await painter.expectTyped(TEXT);
    const [clickMs, screenshotMs, typeMs] = JSON.parse(timer.stdout).map(median);
    return { clickMs, screenshotMs, typeMs };
  },

  rows: [
    { title: 'a click, ms', key: 'clickMs', ...timesLess(PEERS, 10, CLIENT) },
    { title: 'a PNG screenshot, ms', key: 'screenshotMs', ...timesLess(PEERS, 3, CLIENT) },
    { title: '1,000 characters, none lost, ms', key: 'typeMs', ...timesLess(PEERS, 10, CLIENT) },
  ],
};
