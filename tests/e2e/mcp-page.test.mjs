// The browser's page through MCP's tools, and through `porthole page`.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { connectMcp } from './lib/mcp.mjs';
import { numberOf, startBrowserDesktop, startSite } from './lib/pages.mjs';
import { temporaryFolder } from './lib/process.mjs';
import { Viewer } from './lib/rfb.mjs';
import { beginPrivateTurn } from './lib/turns.mjs';

const LINES = Array.from({ length: 1500 }, (_, i) => `This is line ${i} of many`);

const PAGES = {
  '/form': `<title>A form</title>
    <form onsubmit="note('sent', who.value); return false"><input id=who placeholder=Name value=Old></form>
    <select onchange="note('size', value)"><option>S<option>M<option>L</select>
    <input type=file aria-label=Attach onchange="note('file', files[0].name)">
    <button onclick="this.textContent = 'Clicked'" onpointerenter="note('hovered')">Go</button>
    <button onclick="this.remove()">Once</button><p style="margin-top:900px">Far below`,
  '/long': LINES.map((line) => `<p>${line}`).join(''),
};

test('the page', async (t) => {
  const root = temporaryFolder(t);
  for (const name of ['a.txt', 'b.txt']) writeFileSync(join(root, name), 'text');
  const gateway = await startBrowserDesktop(t, { flags: ['--files-root', root] });
  const site = await startSite(t, PAGES);
  const mcp = await connectMcp(t, gateway);

  await t.test('`porthole page` opens it, acts on it and prints it', async () => {
    const page = async (...words) => {
      const { status, stdout, stderr } = await gateway.command(['page', ...words]);
      assert.equal(status, 0, stderr);
      return stdout;
    };
    const form = await page('open', site.url('/form'));
    assert.match(form, /^Title: +A form\nURL: +http:.*\/form\n\n\[\d+\] textbox "Name"/);
    assert.doesNotMatch(await page(), /Far below/);
    assert.match(await page('--scope', 'page'), /Far below/);
    assert.match(JSON.parse(await page('--find', 'far below', '--json')).text, /Far below/);

    assert.match(await page('type', numberOf(form, 'Name'), 'Ada', '--clear'), /"Name".*"Ada"/);
    await page('select', numberOf(form, 'combobox'), 'M');
    await page('upload', numberOf(form, 'Attach'), 'a.txt');
    await page('hover', numberOf(form, 'Go'));
    await Promise.all(['size M', 'file a.txt', 'hovered'].map(site.untilNote));
    assert.match(await page('click', numberOf(form, 'Go')), /button "Clicked"/);
    assert.match(await page('go', 'reload'), /button "Go"/);

    for (const [words, expected, cause] of [
      [['click', numberOf(form, 'Go')], 1, /element/],
      [['click', 'Go'], 2, /by its number/],
      [['go', 'sideways'], 2, /back, forward/],
      [['open'], 2, /needs URL/],
    ]) {
      const { status, stderr } = await gateway.command(['page', ...words]);
      assert.match(stderr, cause);
      assert.equal(status, expected);
    }
    assert.match(await page('type', '--help'), /--clear/);
  });

  await t.test('act_on_page returns the page after each action', async () => {
    const form = await mcp.use('navigate', { url: site.url('/form') });
    const on = (action, words, rest) => ({ action, element: numberOf(form, words), ...rest });
    const act = (args) => mcp.use('act_on_page', args);
    assert.match(form, /^Title: A form\nURL: http/);
    await act(on('type', 'Name', { text: 'Bob', clear: true, submit: true }));
    await act(on('select', 'combobox', { option: 'L' }));
    await act(on('upload', 'Attach', { paths: ['b.txt'] }));
    await Promise.all(['sent Bob', 'size L', 'file b.txt'].map(site.untilNote));
    assert.doesNotMatch(await act(on('click', 'Once')), /Once/);
    for (const [args, words] of [
      [on('click', 'Once'), /^element_gone: .*Call read_page/],
      [on('type', 'Name'), /needs 'text'/],
      [on('press', 'Name', { keys: 'Enter' }), /takes no 'element'/],
    ])
      assert.match(await mcp.refused('act_on_page', args), words);
    assert.match(await act({ action: 'scroll', dy: 900 }), /Far below/);
  });

  await t.test('a long page comes in parts that miss no line', async () => {
    await mcp.use('navigate', { url: site.url('/long') });
    const parts = [];
    for (let offset = 0; offset >= 0;) {
      parts.push(await mcp.use('read_page', { scope: 'page', offset }));
      offset = Number(/offset (\d+)\]$/.exec(parts.at(-1))?.[1]);
    }
    assert.equal(parts.length, 2);
    assert.deepEqual(parts.join('\n').match(/^This is.*/gm), LINES);
  });

  await t.test('a private turn closes the tools, and the model must look again', async (t) => {
    const form = await mcp.use('navigate', { url: site.url('/form') });
    const click = { action: 'click', element: numberOf(form, 'Go') };
    await beginPrivateTurn(gateway, await Viewer.connect(t, gateway.socketUrl()));
    const calls = { read_page: {}, navigate: { go: 'back' }, act_on_page: click };
    for (const [name, args] of Object.entries(calls))
      assert.match(await mcp.refused(name, args), /^human_in_control/);
    await gateway.api('POST', '/control/release');

    assert.match(await mcp.refused('act_on_page', click), /^screen_stale: .*read_page/);
    assert.match(await mcp.use('read_page'), /button "Go"/);
    assert.match(await mcp.use('act_on_page', click), /button "Clicked"/);
    assert.match(await mcp.refused('computer', { action: 'left_click' }), /^screen_stale/);
  });
});
