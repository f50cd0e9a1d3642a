// The docs' loop for each vendor, with the vendor's own library, against a scripted model.
import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join, resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { INSTALLERS } from './lib/clients.mjs';
import { example } from './lib/docs.mjs';
import { startInputSandbox } from './lib/gateway.mjs';
import { readPng } from './lib/painter.mjs';
import { Viewer } from './lib/rfb.mjs';
import { listenOnLoopback } from './lib/viewers.mjs';

/** `answer` makes the model's answer from its calls. Each click is on the middle of the screen. */
const VENDORS = {
  Anthropic: {
    library: '@anthropic-ai/sdk',
    click: { name: 'left_click', input: { coordinate: [512, 320] } },
    type: (text) => ({ name: 'type', input: { text } }),
    answer: (calls) => ({
      content: calls.map((call, i) => ({
        type: 'tool_use',
        id: `c${i}`,
        toolset_name: 'computer',
        ...call,
      })),
    }),
  },
  OpenAI: {
    library: 'openai',
    click: { type: 'click', button: 'left', x: 512, y: 320 },
    type: (text) => ({ type: 'type', text }),
    answer: (actions) => ({
      id: 'r',
      output: actions.length ? [{ type: 'computer_call', call_id: 'c', actions }] : [],
    }),
  },
  Gemini: {
    library: '@google/genai',
    click: { name: 'click', args: { x: 500, y: 500 } },
    type: (text) => ({ name: 'type', args: { text } }),
    answer: (calls) => ({
      candidates: [
        {
          content: {
            role: 'model',
            parts: [{ text: 'Next.' }, ...calls.map((functionCall) => ({ functionCall }))],
          },
        },
      ],
    }),
  },
};

test("the docs' loops", async (t) => {
  const { painter, gateway } = await startInputSandbox(t);
  const sdk = await INSTALLERS.js(t);
  writeFileSync(join(sdk.folder, 'desktop.mjs'), example('agent.md', 'js', "A model's actions"));

  async function letPersonDrive() {
    (await Viewer.connect(t, gateway.socketUrl())).tap(0xff1b);
    await gateway.untilControl({ holder: 'human' });
    await gateway.api('POST', '/control/release');
  }

  for (const [name, { library, click, type, answer }] of Object.entries(VENDORS)) {
    await t.test(name, async (t) => {
      const link = join(sdk.folder, 'node_modules', library);
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(resolve('node_modules', library), link);
      const script = [[click, type('one')], [type('stale'), type('too')], [type('two')], []];
      const asked = [];
      const model = createServer(async (request, response) => {
        asked.push(JSON.stringify(await json(request)));
        if (asked.length === 2) await letPersonDrive();
        response.setHeader('Content-Type', 'application/json');
        response.end(JSON.stringify(answer(script.shift())));
      });
      const url = `http://127.0.0.1:${await listenOnLoopback(t, model)}`;
      const [typed, { presses }] = [painter.typed(), painter.followPresses()];

      const loop = sdk.start(t, example('agent.md', 'js', name), {
        ...{
          PORTHOLE_URL: gateway.url,
          PORTHOLE_TOKEN: gateway.token,
          MODEL: 'scripted',
          TASK: 'Type',
        },
        ...{ ANTHROPIC_BASE_URL: url, OPENAI_BASE_URL: url, GOOGLE_GEMINI_BASE_URL: url },
        ...{ ANTHROPIC_API_KEY: 'none', OPENAI_API_KEY: 'none', GEMINI_API_KEY: 'none' },
      });
      assert.equal(await loop.exited, 0, loop.stderr);
      await painter.expectTyped(`${typed}onetwo`);
      assert.deepEqual([presses()[0].x, presses()[0].y], [400, 300]);
      assert.deepEqual(
        asked.slice(1, 3).map((text) => /a person has driven/.test(text)),
        [false, true],
      );
      const { width, height } = readPng(Buffer.from(/iVBOR[^"]+/.exec(asked[1])[0], 'base64'));
      assert.deepEqual([width, height], [1024, 640]);
    });
  }

  await t.test('the Python client runs an action, and scales a screenshot', async (t) => {
    const call = (await INSTALLERS.python(t)).connect(t, {
      url: gateway.url,
      token: gateway.token,
    });
    const { epoch } = await call('capture', [], { width: 100, region: [0, 0, 200, 100] });
    const typed = painter.typed();
    const seen = await call('computer', ['openai', VENDORS.OpenAI.type('py')], {
      size: [80, 60],
      epoch,
    });
    assert.deepEqual([seen.epoch, readPng(Buffer.from(seen.image, 'base64')).width], [epoch, 80]);
    await painter.expectTyped(`${typed}py`);
    await letPersonDrive();
    await assert.rejects(call('act', [[{ type: 'type', text: 'x' }]], { epoch }), {
      code: 'screen_stale',
    });
  });
});
