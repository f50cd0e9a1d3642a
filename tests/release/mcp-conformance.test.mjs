// MCP's official conformance suite. Each scenario that a revision requires must pass, or be listed
// here with the reason why it cannot.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { test } from 'node:test';
import { startSandbox } from '../e2e/lib/gateway.mjs';
import { defer, run } from '../e2e/lib/process.mjs';

const NEVER_OFFERED = {
  'logs and subscriptions need a session': /^logging-|-with-logging$|^resources-(un)?subscribe$/,
  'a shared server may ask no client for anything':
    /^tools-call-(sampling|elicitation)$|^elicitation-|^input-required-result-(?!missing-input|unsupported|ignore-extra|validate-input)/,
};

const NOT_MET = {
  '/mcp/suite': NEVER_OFFERED,
  '/mcp': {
    ...NEVER_OFFERED,
    "it calls the suite's own tools by name": /^tools-call-|^server-stateless$/,
    'the gateway has no prompts or resources': /^(prompts|resources|completion)-|^caching$/,
  },
};

/** The suite can send no token, so this adds it, and changes nothing else. */
async function startProxy(scope, gateway) {
  const proxy = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${gateway.token}` };
    const passed = request(
      gateway.url + incoming.url,
      { method: incoming.method, headers },
      (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(passed).on('error', () => outgoing.destroy());
    outgoing.on('close', () => passed.destroy());
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  defer(scope, () => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}`;
}

/** The required scenarios in the suite's summary, as `{ name, failures }`. */
function readSummary(output) {
  const [summary, unscored] = output.split('SUMMARY')[1].split('Not scored');
  return [...summary.matchAll(/^\S+ (\S+): \d+ passed, (\d+) failed/gm)]
    .map(([, name, failures]) => ({ name, failures: Number(failures) }))
    .filter(({ name }) => !unscored.includes(` ${name} (`));
}

for (const [path, reasons] of Object.entries(NOT_MET)) {
  for (const revision of ['2025-11-25', '2026-07-28']) {
    test(`${path} under ${revision}`, async (t) => {
      const flags = ['--mcp-server', 'suite=node tests/release/mcp-conformance-server.mjs'];
      const { gateway } = await startSandbox(t, { flags });
      const url = (await startProxy(t, gateway)) + path;
      const words = ['server', '--url', url, '--requirements', revision];
      const environment = { PATH: `${process.env.CONFORMANCE_PATH}:${process.env.PATH}` };
      const { stdout, stderr } = await run(t, 'conformance', words, environment, 300_000);
      assert.match(stdout, /SUMMARY/, stderr);

      const scenarios = readSummary(stdout);
      const reasonFor = (name) => Object.keys(reasons).find((each) => reasons[each].test(name));
      const failed = scenarios.filter(({ failures }) => failures > 0).map(({ name }) => name);
      t.diagnostic(`${scenarios.length - failed.length} of ${scenarios.length} scenarios pass`);
      for (const name of failed) t.diagnostic(`${name} fails: ${reasonFor(name)}`);
      assert.ok(scenarios.length > failed.length);
      assert.deepEqual(failed, scenarios.map(({ name }) => name).filter(reasonFor));
    });
  }
}
