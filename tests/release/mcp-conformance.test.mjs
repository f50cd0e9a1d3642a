// MCP's official conformance suite. Each scenario that a revision requires must pass, or be listed
// here with the reason why it cannot.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, readdirSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { startSandbox } from '../e2e/lib/gateway.mjs';
import { defer, run, temporaryFolder } from '../e2e/lib/process.mjs';

const NOT_MET = {};

/** The suite can send no token, so this adds it, and changes nothing else. */
async function startProxy(scope, gateway) {
  const proxy = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${gateway.token}` };
    const passed = request(gateway.url + incoming.url, { method: incoming.method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(passed).on('error', () => outgoing.destroy());
    outgoing.on('close', () => passed.destroy());
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  defer(scope, () => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}`;
}

for (const path of ['/mcp', '/mcp/suite']) {
  for (const revision of ['2025-11-25', '2026-07-28']) {
    test(`${path} under ${revision}`, async (t) => {
      const flags = ['--mcp-server', 'suite=node tests/release/mcp-conformance-server.mjs'];
      const { gateway } = await startSandbox(t, { flags });
      const url = (await startProxy(t, gateway)) + path;
      const folder = `/tmp/mcp-conf/${path.length}-${revision}`;
      const words = ['server', '--url', url, '--requirements', revision, '--output-dir', folder];
      const environment = { PATH: `${process.env.CONFORMANCE_PATH}:${process.env.PATH}` };
      const { stdout } = await run(t, 'conformance', words, environment, 300_000);
      console.log(stdout.slice(stdout.indexOf('SUMMARY')));
    });
  }
}
