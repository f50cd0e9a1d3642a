// What each tool of MCP answers each token, in each state of the turn.
//
// A cell is `ok`, or stands for the code that a refusal begins with, as in REFUSALS. A call that would
// change something has an argument that is found to be wrong only once the rights have been checked.
import { postMcp, textOf } from '../mcp.mjs';
import { AGENT_TOKEN } from './scene.mjs';

const REFUSALS = {
  human_in_control: 'wait',
  forbidden: 'never',
  bad_request: 'tried',
  command_not_found: 'tried',
};

async function play(scene, { title, row, caller }) {
  const { gateway } = scene;
  const headers = { Authorization: `Bearer ${caller === 'agent' ? AGENT_TOKEN : gateway.token}` };
  const params = { name: row.name ?? title, arguments: row.arguments };
  const { body } = await postMcp(
    gateway,
    { id: 1, method: 'tools/call', params },
    { headers, path: row.path },
  );
  const [code] = textOf(body.result).split(':');
  const change = await scene.turnChange();
  return {
    words: [body.result.isError ? (REFUSALS[code] ?? code) : 'ok', change],
    leavesScene: !change,
  };
}

const LOOKS = `
             | agent  asked  pasted  casual  held  private  away
  agent, app | ok     ok     ok      ok      ok    wait     wait`;

const TRIES_TO_LOOK = `
             | agent  asked  pasted  casual  held   private  away
  agent, app | tried  tried  tried   tried   tried  wait     wait`;

const TRIES_TO_ACT = `
             | agent  asked  pasted  casual  held  private  away
  agent, app | tried  tried  tried   wait    wait  wait     wait`;

export const MCP_TOOLS = {
  callers: ['agent', 'app'],
  besides: ['a server of --mcp-server'],
  play,
  rows: {
    screenshot: { grid: LOOKS },
    computer: { arguments: { action: 'dance' }, grid: TRIES_TO_ACT },
    read_page: { arguments: { scope: 'nowhere' }, grid: TRIES_TO_LOOK },
    navigate: { arguments: { go: 'nowhere' }, grid: TRIES_TO_ACT },
    act_on_page: { arguments: { action: 'dance' }, grid: TRIES_TO_ACT },
    run_command: { arguments: { command: 1 }, grid: TRIES_TO_ACT },
    follow_command: { arguments: { id: 'none' }, grid: TRIES_TO_LOOK },
    list_files: { grid: LOOKS },
    read_file: { arguments: { path: 1 }, grid: TRIES_TO_LOOK },
    write_file: { arguments: { path: 1 }, grid: TRIES_TO_ACT },
    ask_human: {
      arguments: { reason: ' ' },
      grid: `
                   | agent  asked  pasted  casual  held   private  away
        agent, app | tried  tried  tried   tried   tried  tried    tried`,
    },
    wait_for_human: {
      arguments: { wait_s: 0 },
      grid: `
                   | agent  asked  pasted  casual  held  private  away
        agent, app | ok     ok     ok      ok      ok    ok       ok`,
    },
    watch_link: {
      arguments: { ttl_s: 0 },
      grid: `
              | agent  asked  pasted  casual  held   private  away
        agent | never  never  never   never   never  never    never
        app   | tried  tried  tried   tried   tried  tried    tried`,
    },
    'a server of --mcp-server': {
      path: '/mcp/sample',
      name: 'pid',
      grid: `
                   | agent  asked  pasted  casual  held  private  away
        agent, app | ok     ok     ok      wait    wait  wait     wait`,
    },
  },
};
