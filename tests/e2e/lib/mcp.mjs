// The official MCP clients of both eras, connected to a gateway.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as modern from '@modelcontextprotocol/client';
import { StdioClientTransport as ModernStdio } from '@modelcontextprotocol/client/stdio';
import { Client as LegacyClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as LegacyStdio } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as LegacyHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { BINARY } from './gateway.mjs';
import { defer, temporaryFolder } from './process.mjs';

export const AGENT_TOKEN = 'an-agents-token-0123456789';

const IDENTITY = { name: 'porthole-tests', version: '1' };

const ERAS = {
  legacy: {
    newClient: () => new LegacyClient(IDENTITY),
    callTool: (client, params, options) => client.callTool(params, undefined, options),
    Http: LegacyHttp,
    Stdio: LegacyStdio,
  },
  modern: {
    newClient: () =>
      new modern.Client(IDENTITY, { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
    callTool: (client, params, options) => client.callTool(params, options),
    Http: modern.StreamableHTTPClientTransport,
    Stdio: ModernStdio,
  },
};

/** Each way in which a client can connect, as options of connectMcp. */
export const WAYS = Object.keys(ERAS).flatMap((era) =>
  ['http', 'stdio'].map((transport) => ({ era, transport })),
);

function makeTransport({ Http, Stdio }, gateway, { transport, token, server }) {
  if (transport === 'stdio') {
    const args = ['mcp', '--url', gateway.url, ...(server ? [server] : [])];
    return new Stdio({ command: BINARY, args, env: { PORTHOLE_TOKEN: token } });
  }
  const url = new URL(`${gateway.url}/mcp${server ? `/${server}` : ''}`);
  return new Http(url, { requestInit: { headers: { Authorization: `Bearer ${token}` } } });
}

export const textOf = ({ content }) =>
  content
    .filter(({ type }) => type === 'text')
    .map(({ text }) => text)
    .join('\n');

/**
 * Connects to the gateway's own tools, or to the `server` of that name. `received` has every message
 * that came after the greeting. `call` gives a tool's result, and `use` and `refused` give its text.
 */
export async function connectMcp(
  scope,
  gateway,
  { era = 'modern', transport = 'http', token = gateway.token, server } = {},
) {
  const client = ERAS[era].newClient();
  const link = makeTransport(ERAS[era], gateway, { transport, token, server });
  defer(scope, () => client.close());
  await client.connect(link);

  const received = [];
  const deliver = link.onmessage;
  link.onmessage = (message, ...rest) => {
    received.push(message);
    deliver(message, ...rest);
  };
  const call = (name, args = {}, options = {}) =>
    ERAS[era].callTool(client, { name, arguments: args }, options);
  const expect = async (isError, ...how) => {
    const result = await call(...how);
    assert.equal(Boolean(result.isError), isError, textOf(result));
    return textOf(result);
  };
  return {
    client,
    received,
    call,
    use: (...how) => expect(false, ...how),
    refused: (...how) => expect(true, ...how),
    toolNames: async () => (await client.listTools()).tools.map(({ name }) => name),
  };
}

/** Posts a message as it is, or the text of one. Gives `{ status, headers, body }`. */
export async function postMcp(gateway, message, { path = '/mcp', headers, method = 'POST' } = {}) {
  const answer = await gateway.request(path, {
    method,
    headers: { Authorization: `Bearer ${gateway.token}`, ...headers },
    body: typeof message === 'object' ? JSON.stringify({ jsonrpc: '2.0', ...message }) : message,
  });
  const hasJson = answer.headers['content-type'] === 'application/json';
  return { ...answer, body: hasJson ? JSON.parse(answer.text) : undefined };
}

/** The flags that give a gateway AGENT_TOKEN. */
export function agentTokenFlags(scope) {
  const file = join(temporaryFolder(scope), 'agent-token');
  writeFileSync(file, AGENT_TOKEN);
  return ['--agent-token-file', file];
}
