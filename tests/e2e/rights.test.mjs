// Who may do what: each kind of caller, in each state of the turn, against each route, tool of MCP,
// RFB message and channel message. The tables are in lib/rights, where scene.mjs defines the states
// and viewers.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import { section } from './lib/docs.mjs';
import { startSandbox } from './lib/gateway.mjs';
import { postMcp } from './lib/mcp.mjs';
import { temporaryFolder, withScope } from './lib/process.mjs';
import { CHANNEL_MESSAGES } from './lib/rights/channel-messages.mjs';
import { cellsOf, expectRowsFor } from './lib/rights/grid.mjs';
import { MCP_TOOLS } from './lib/rights/mcp-tools.mjs';
import { RFB_MESSAGES } from './lib/rights/rfb-messages.mjs';
import { ROUTES } from './lib/rights/routes.mjs';
import { STATES, Scene, canOccur, startStage } from './lib/rights/scene.mjs';

/** Rows with `isStrict` get the second. */
const USUAL_FLAGS = [
  '--allow-resize',
  '--allow-commands',
  '--browser',
  '--files-root=tests/samples',
  '--mcp-server=sample=node tests/e2e/lib/mcp-server.mjs /dev/null',
];
const STRICT_FLAGS = ['--no-launch'];

const nameOf = ({ title, caller, state }) => `'${title}' for ${caller} in state ${state}`;
const needsOf = ({ caller, state, row }) => [caller, state, row.setting];

/** Takes cells off the list and plays them, for as long as each leaves a scene that suits the next. */
async function playScene(scope, stage, cells, wrong) {
  let cell = cells[0];
  try {
    const scene = await Scene.open(scope, stage, cell);
    for (let goesOn = true; goesOn;) {
      cell = cells.shift();
      const { words, leavesScene } = await cell.table.play(scene, cell);
      const got = words.flat().filter(Boolean).join('+') || '-';
      if (got !== cell.expected) wrong.push(`${nameOf(cell)} is ${got}, not ${cell.expected}`);
      goesOn = leavesScene && cells[0] && isDeepStrictEqual(needsOf(cells[0]), needsOf(cell));
    }
  } catch (error) {
    wrong.push(`${nameOf(cell)} failed, so no more were tried: ${error.stack}`);
    cells.length = 0;
  }
}

/** Plays the cells on one gateway, and fails with all that came out otherwise than expected. */
async function expectOutcomes(t, flags, cells) {
  const stage = await startStage(t, flags);
  const wrong = [];
  while (cells.length > 0) await withScope((scope) => playScene(scope, stage, cells, wrong));
  assert.ok(wrong.length === 0, wrong.join('\n'));
}

test('every route has a row', async (t) => {
  const { gateway } = await startSandbox(t);
  const { routes } = await gateway.api('GET', '/');
  expectRowsFor(
    ROUTES,
    routes.map(({ method, path }) => `${method} ${path}`),
  );
});

test('every tool of MCP has a row', async (t) => {
  const { gateway } = await startSandbox(t, { flags: USUAL_FLAGS });
  const { body } = await postMcp(gateway, { id: 1, method: 'tools/list' });
  expectRowsFor(
    MCP_TOOLS,
    body.result.tools.map(({ name }) => name),
  );
});

test('every RFB message has a row', () => {
  const header = readFileSync('gateway/rfb/protocol.h', 'utf8').replace(/\/\*.*?\*\//gs, '');
  const [, members] = /enum rfb_client_message \{(.*?)\}/s.exec(header);
  expectRowsFor(RFB_MESSAGES, members.match(/\bRFB_\w+/g));
});

test('every message of the channel has a row', () => {
  // Each item of the docs' list starts with its messages. The first goes by its two fields.
  const items = section('protocol.md', 'From the page').matchAll(/^- `(\w+)`(?: and `(\w+)`)?/gm);
  const names = [...items].flatMap(([, ...found]) => found.filter(Boolean));
  expectRowsFor(CHANNEL_MESSAGES, names);
  const table = readFileSync('gateway/api/channel.c', 'utf8').matchAll(/\{"(\w+)", +RIGHT_/g);
  expectRowsFor(CHANNEL_MESSAGES, ['key', 'resume', ...[...table].map(([, name]) => name)]);
});

// Much of a cell's time is the gateway's own short pauses, so a few gateways run side by side.
test('every cell holds', { concurrency: 3 }, async (t) => {
  const cells = [ROUTES, MCP_TOOLS, CHANNEL_MESSAGES, RFB_MESSAGES]
    .flatMap((table) => cellsOf(table, STATES))
    .filter(canOccur);
  t.diagnostic(`${cells.length} cells`);
  const flags = [...USUAL_FLAGS, `--record-dir=${temporaryFolder(t)}`];
  const group = (name, flags, belongs) =>
    t.test(name, (t) => expectOutcomes(t, flags, cells.filter(belongs)));
  await Promise.all([
    ...STATES.map((state) =>
      group(`in state ${state}`, flags, (cell) => !cell.row.isStrict && cell.state === state),
    ),
    group(
      `with ${STRICT_FLAGS} and without ${USUAL_FLAGS}`,
      STRICT_FLAGS,
      ({ row }) => row.isStrict,
    ),
  ]);
});
