// A stdio server of the official SDK, for --mcp-server. Some of its tools misbehave.
//   node mcp-server.mjs FILE     appends to FILE a line for each thing that happens to it
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as types from '@modelcontextprotocol/sdk/types.js';

const note = (line) => appendFileSync(process.argv[2], `${line}\n`);
const say = (text) => ({ content: [{ type: 'text', text: String(text) }] });
const held = new Map();

const TOOLS = {
  echo: (args) => ({ ...say('echo'), structuredContent: args }),
  pid: () => say(process.pid),
  repeat: ({ text, count }) => say(text.repeat(count)),
  halve: ({ text }) => say(text.slice(0, 1)),

  /** Reports progress, and answers once `release` is called, even if it was cancelled before. */
  async hold({ name }, { _meta, signal, sendNotification, requestId }) {
    const progress = (step) =>
      _meta?.progressToken !== undefined &&
      sendNotification({
        method: 'notifications/progress',
        params: { progressToken: _meta.progressToken, progress: step, total: 2, message: name },
      });
    signal.onabort = () => note(`cancelled ${name}`);
    await progress(1);
    note(`holds ${name}`);
    await new Promise((resolve) => held.set(name, resolve));
    if (signal.aborted) transport.send({ jsonrpc: '2.0', id: requestId, result: say('LATE') });
    return say(name);
  },
  release: ({ name }) => (held.get(name)(), say('released')),

  async child() {
    const child = spawn('sleep', ['1000'], { stdio: 'ignore' });
    await once(child, 'spawn');
    return say(child.pid);
  },
  ask: () => server.listRoots().catch((error) => say(error.message)),
  crash: () => (console.error('A-SECRET'), process.exit(3)),
  freeze: () => (note('frozen'), process.kill(process.pid, 'SIGSTOP')),
  chatter: () => new Promise(() => process.stdout.write('chatter\n'.repeat(300_000))),
};

const server = new Server(
  { name: 'sample', version: '1' },
  { capabilities: { tools: { listChanged: true }, logging: {} }, instructions: 'A sample.' },
);
server.oninitialized = () => note('initialized');
server.setRequestHandler(types.ListToolsRequestSchema, () => ({
  tools: Object.keys(TOOLS).map((name) => ({ name, inputSchema: { type: 'object' } })),
}));
server.setRequestHandler(types.CallToolRequestSchema, ({ params }, extra) =>
  TOOLS[params.name](params.arguments, extra),
);
console.log('A banner, which is no JSON');
const transport = new StdioServerTransport();
await server.connect(transport);
