// A stdio server of the official SDK, with the tools, resources and prompts that MCP's conformance
// suite asks for by name. It leaves out those that need a session with the client.
import { setTimeout as pause } from 'node:timers/promises';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as types from '@modelcontextprotocol/sdk/types.js';
import { PNG } from 'pngjs';

const PICTURE = PNG.sync.write(new PNG({ width: 1, height: 1 })).toString('base64');
const image = { type: 'image', mimeType: 'image/png', data: PICTURE };
const text = (words) => ({ type: 'text', text: words });
const plain = (uri) => ({ uri, mimeType: 'text/plain', text: `The text of ${uri}` });
const embedded = (uri) => ({ type: 'resource', resource: plain(uri) });

const TOOLS = {
  test_simple_text: () => [text('Some text')],
  test_image_content: () => [image],
  test_audio_content: () => [{ type: 'audio', mimeType: 'audio/wav', data: btoa('RIFF') }],
  test_embedded_resource: () => [embedded('test://embedded-resource')],
  test_multiple_content_types: () => [
    text('Both'),
    image,
    embedded('test://mixed-content-resource'),
  ],
  test_error_handling: () => [text('This tool always fails')],
  test_missing_capability() {
    throw new types.McpError(-32021, 'It needs sampling', {
      requiredCapabilities: { sampling: {} },
    });
  },
  async test_logging_tool() {
    await server.sendLoggingMessage({ level: 'info', data: 'Nobody asked for this' });
    return [text('Logged')];
  },
  async test_streaming_elicitation({ sendRequest }) {
    const params = { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } };
    const asking = sendRequest({ method: 'elicitation/create', params }, types.ElicitResultSchema);
    return [text(await asking.then(JSON.stringify, String))];
  },
  async test_tool_with_progress({ _meta, sendNotification }) {
    for (const progress of [0, 50, 100]) {
      const params = { progressToken: _meta.progressToken, progress, total: 100 };
      await sendNotification({ method: 'notifications/progress', params });
      await pause(50); // as the suite prescribes
    }
    return [text('Done')];
  },
};

const PROMPTS = {
  test_simple_prompt: () => [text('A prompt')],
  test_prompt_with_arguments: ({ arg1, arg2 }) => [text(`arg1='${arg1}', arg2='${arg2}'`)],
  test_prompt_with_embedded_resource: ({ resourceUri }) => [embedded(resourceUri), text('Read it')],
  test_prompt_with_image: () => [image, text('Look at it')],
};

const RESOURCES = [
  plain('test://static-text'),
  { uri: 'test://static-binary', mimeType: 'image/png', blob: PICTURE },
];

function read(uri) {
  const found = /^test:\/\/template\/\w+\/data$/.test(uri)
    ? plain(uri)
    : RESOURCES.find((each) => each.uri === uri);
  if (!found) throw new types.McpError(-32002, 'No such resource', { uri });
  return { contents: [found] };
}

function find(table, name) {
  if (!table[name]) throw new types.McpError(-32602, `There is no ${name}`);
  return table[name];
}

const named = (name) => ({ name, description: name });

const HANDLERS = {
  ListTools: () => ({
    tools: Object.keys(TOOLS).map((name) => ({ ...named(name), inputSchema: { type: 'object' } })),
  }),
  CallTool: async ({ name }, extra) => ({
    content: await find(TOOLS, name)(extra),
    isError: name === 'test_error_handling',
  }),
  ListPrompts: () => ({ prompts: Object.keys(PROMPTS).map(named) }),
  GetPrompt: ({ name, arguments: args }) => ({
    messages: find(PROMPTS, name)(args).map((content) => ({ role: 'user', content })),
  }),
  ListResources: () => ({ resources: RESOURCES.map(({ uri }) => ({ uri, ...named(uri) })) }),
  ListResourceTemplates: () => ({
    resourceTemplates: [{ uriTemplate: 'test://template/{id}/data', ...named('template') }],
  }),
  ReadResource: ({ uri }) => read(uri),
  Complete: () => ({ completion: { values: [] } }),
};

const capabilities = { tools: {}, prompts: {}, resources: {}, completions: {}, logging: {} };
const server = new Server({ name: 'conformance', version: '1' }, { capabilities });
for (const [name, handle] of Object.entries(HANDLERS))
  server.setRequestHandler(types[`${name}RequestSchema`], ({ params }, extra) =>
    handle(params, extra),
  );
await server.connect(new StdioServerTransport());
