// Calls that would wait for ever end with words for the model, before its client gives up at 60 s.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startSandbox } from './lib/gateway.mjs';
import { connectMcp } from './lib/mcp.mjs';

test("no call outlasts a client's own timeout", async (t) => {
  const { gateway } = await startSandbox(t, {
    flags: ['--mcp-server', 'sample=node tests/e2e/lib/mcp-server.mjs /dev/null'],
  });
  const own = await connectMcp(t, gateway, { era: 'legacy', transport: 'stdio' });
  const bridged = await connectMcp(t, gateway, { server: 'sample' });
  const pid = await bridged.use('pid');

  const [asked, waited, held] = await Promise.all([
    own.use('ask_human', { reason: 'Sign in' }),
    gateway
      .untilEvent({ type: 'control_requested' })
      .then(() => own.use('wait_for_human', { wait_s: 50 })),
    bridged.refused('hold', { name: 'for ever' }),
  ]);
  assert.match(asked, /^pending/);
  assert.equal(waited, asked);
  assert.match(held, /^interrupted: the server has not answered in time/);
  assert.equal(await bridged.use('pid'), pid);
});
