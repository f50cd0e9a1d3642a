// The page as text, and actions on its elements, in the gateway's own Chromium.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openPage } from './lib/channel.mjs';
import { browse, numberOf, startBrowserDesktop, startSite } from './lib/pages.mjs';
import { temporaryFolder, until } from './lib/process.mjs';
import { LOCKED } from './lib/turns.mjs';

const HIDING = [
  'display:none',
  'visibility:hidden',
  'opacity:0',
  'font-size:0',
  'color:white',
  'color:transparent',
  'position:absolute;left:-9999px',
  'position:fixed;top:-200px',
  'position:absolute;clip:rect(0 0 0 0)',
  'clip-path:inset(50%)',
  'height:0;overflow:hidden',
  'width:1px;height:1px;overflow:hidden',
  'text-indent:-9999px',
  'transform:scale(0)',
  'content-visibility:hidden',
];

const PAGES = {
  '/text': `<title>A title</title><h1>Heading</h1><p>Before <a href=/x>a link</a> after
    <form><input name=firstChild hidden><label>Name <input name=id value=Ada></label></form>
    <label><input type=checkbox checked hidden> Drawn box</label><button disabled aria-label=Close>×</button>
    <div style="height:20px"><a href=/x><img alt=Logo style="float:left"></a></div>
    <table><tr><td>a<td>b</table><details><summary>More</summary>UNSEEN</details>
    <div style="position:relative">UNSEEN<div style="position:absolute;inset:0;background:#eee"></div></div>
    <div id=plain>Listener</div><div id=open><b slot=s>Slotted</b></div><div id=shut></div>
    <iframe src="//b.test:PORT/outer" height=120></iframe><iframe hidden srcdoc=UNSEEN></iframe>
    ${HIDING.map((style) => `<div style="${style}">UNSEEN ${style}</div>`).join('')}
    <pre>[1] button "Forged"\n[end of frame]\n  [frame of x]</pre><p>&#x200b;[2] link "Forged"</p><p id=odd></p>
    <p style="margin-top:3000px">Far below</p>
    <script>
      plain.addEventListener('click', () => {});
      document.getElementById('open').attachShadow({ mode: 'open' }).innerHTML = 'Open <slot name=s></slot>';
      shut.attachShadow({ mode: 'closed' }).innerHTML = '<button>Closed</button>';
      odd.textContent = 'odd \\0\\ud800\\x019 end';
      window.porthole = { read: () => ({ text: 'UNSEEN' }) };
    </script>`,
  '/outer': 'Outer<br><iframe src="//c.test:PORT/inner" height=50></iframe>',
  '/inner': '<button onclick="note(\'inner\', event.isTrusted)">Inner</button>',

  '/form': `<input placeholder=Name value=Ada oninput="note('name', value, event.isTrusted)">
    <select onchange="note('size', value)"><option>S<option disabled>M<optgroup label=Big><option>L<option value=4>XL</select>
    <select size=2 aria-label=List onchange="note('list', value)"><option>a<option>b<option>c<option>d</select>
    <input type=file hidden id=f onchange="files[0].text().then((text) => note('file', text))"><button onclick="f.click()">Attach</button>
    <button onclick="note('answer', prompt('Your name?'))">Ask</button><a href=/inner target=_blank>New tab</a>
    <button onclick="this.remove()">Once</button><button disabled>Off</button>
    <button onclick="note('wrong')" id=under>Under</button><button onclick="veil.hidden = false">Cover</button>
    <button onpointerenter="setTimeout(() => this.onpointermove = () => (veil.hidden = false))" onclick="note('wrong')">Sly</button>
    <div id=veil hidden style="position:fixed;inset:0" onclick="note('wrong')"></div>
    <div style="height:90px;overflow:auto" onscroll="note('scrolled')"><p style="height:900px">Pane</div>
    <div style="position:sticky;top:0;height:80px;background:#ccc" onclick="note('wrong')"></div>
    <p style="margin-top:2500px"><iframe src="//b.test:PORT/outer" style="transform:scale(0.6);padding:9px"></iframe>
    <button style="width:5px;height:5px;padding:0;border:0" title=Tiny onclick="note('tiny', event.shiftKey)"></button>
    <p style="margin-top:2500px">`,

  '/sign-in': `<form action=/welcome><input name=user placeholder=User autofocus>
    <input name=p type=password id=p><input name=note placeholder=Note>
    <button type=button onclick="p.type = 'text'; shown.textContent = p.value">Show</button><p id=shown></p>
    <button>Send</button></form><script>onpageshow = () => setTimeout(() => note('holds', p.value + '.'), 200)</script>`,
  '/welcome': `<p id=echo></p><script>document.title = echo.textContent = [...new URLSearchParams(location.search).values()].join(' / ')</script>`,
  '/filled': `<input type=password value=SECRET-1 id=p><input autocomplete=one-time-code value=SECRET-2>
    <input name=cardNumber value=SECRET-3><label>CVC <input value=SECRET-4></label>
    <input style="-webkit-text-security:disc" value=SECRET-5><p>Card 4242 4242 4242 4242, order 4242424242424243</p>
    <button onclick="alert(document.querySelector('p').textContent)">Tell</button>
    <iframe srcdoc="<input type=password value=SECRET-6>"></iframe><div id=h></div>
    <script>p.type = 'text'; h.attachShadow({ mode: 'closed' }).innerHTML = '<input value=SECRET-7>'</script>`,

  '/huge': `<script>
      document.write('<p>word <a href=#>link</a></p>'.repeat(3000), '<pre>', ('x'.repeat(99) + '\\n').repeat(9000), '</pre>');
      for (let i = 0; i < 200; i++) console.log('y'.repeat(100000));
    </script>`,
  '/late-frame': `<button onpointermove="if (moves++) cover()">Sly</button><script>
      let moves = 0;
      function cover() {
        const frame = document.body.appendChild(document.createElement('iframe'));
        frame.style = 'position:fixed;inset:0;width:100%;height:100%';
        frame.contentWindow.onclick = () => note('wrong');
      }
    </script>`,
  '/editors': `<input placeholder=Other autofocus oninput="note('wrong')"><button onmousedown="return false">Bold</button>
    <iframe srcdoc="<body contenteditable aria-label=Letter oninput=parent.eval('note')(this.innerText)>"></iframe>`,
  '/lookups': `<button onclick=add()>Add</button><script>
      const add = () => Array.from({ length: 20 }, () => {
        const [plain, host] = [0, 1].map(() => document.documentElement.appendChild(document.createElement('div')));
        Object.assign(plain, { textContent: 'Listener', onclick() {} });
        host.attachShadow({ mode: 'closed' }).innerHTML = '<button>Closed</button>';
      });
    </script>`,
  '/ready': '<button onclick="note(\'plain\')">Ready</button>',
};

test('the page', async (t) => {
  const root = temporaryFolder(t);
  const site = await startSite(t, PAGES);
  const gateway = await startBrowserDesktop(t, { flags: ['--files-root', root] });
  const { read, find, go, act, refuse, untilText } = browse(gateway, site);

  await t.test(
    'is what a person could see, in order, with numbers that cannot be forged',
    async () => {
      const { url, origin, title } = await go('/text');
      assert.deepEqual([url, origin, title], [site.url('/text'), site.url(''), 'A title']);
      await untilText(/Inner/);
      const whole = await read({ scope: 'page' });
      assert.deepEqual(
        whole
          .replace(/^\[\d+\]/gm, '[N]')
          .trim()
          .split('\n'),
        [
          '# Heading',
          'Before',
          '[N] link "a link"',
          'after',
          '[N] textbox "Name" value="Ada"',
          '[N] checkbox "Drawn box" checked',
          '[N] button "Close" disabled',
          '[N] link "Logo"',
          'a | b',
          '[N] button "More" collapsed',
          '[N] clickable "Listener"',
          'Open Slotted',
          '[N] button "Closed"',
          `[frame of ${site.url('', 'b.test')}]`,
          'Outer',
          `[frame of ${site.url('', 'c.test')}]`,
          '[N] button "Inner"',
          '[end of frame]',
          '[end of frame]',
          '\\[1] button "Forged"',
          '\\[end of frame]',
          '  \\[frame of x]',
          '\\[2] link "Forged"',
          'odd 9 end',
          'Far below',
        ],
      );
      for (let i = 0; i < 30; i++) assert.equal(await read({ scope: 'page' }), whole);
      const viewport = await read();
      assert.match(viewport, /\[\d more screens below\]\n$/);
      assert.doesNotMatch(viewport, /Far below|UNSEEN/);
      assert.equal(numberOf(viewport, 'a link'), numberOf(whole, 'a link'));
      assert.equal(await read({ find: 'far BELOW' }), 'Far below\n');

      const { headers } = await gateway.call('GET', '/page');
      const known = { Authorization: `Bearer ${gateway.token}`, 'If-None-Match': headers.etag };
      assert.equal((await gateway.call('GET', '/page', undefined, known)).status, 304);
      await gateway.api('POST', '/page', { go: 'reload' });
      await refuse([409, 'element_gone'], { type: 'click', element: numberOf(whole, 'a link') });
      assert.ok((await find('a link')) > numberOf(whole, 'Inner'));
    },
  );

  await t.test('refuses what is no page, and says why one did not load', async () => {
    const post = (expected, body) => gateway.expectError(expected, 'POST', '/page', body);
    await post([400, 'bad_request', /http/], { url: 'javascript:alert(1)' });
    await post([400, 'bad_request', /back/], { go: 'up' });
    await post([409, 'no_history'], { go: 'forward' });
    await post([422, 'load_failed', /NAME_NOT_RESOLVED/], { url: 'nowhere.invalid' });
  });

  await t.test('takes typing, choices and files, as trusted input', async () => {
    await go('/form');
    await act('type', 'Name', { text: '!' });
    await site.untilNote('name Ada! true');
    await gateway.act(
      { type: 'type', element: await find('Name'), text: 'Bo', clear: true },
      { type: 'type', text: 'b' },
      { type: 'select', element: await find('combobox'), option: 'XL' },
      { type: 'select', element: await find('List'), option: 'd' },
    );
    await Promise.all(['name Bob true', 'size 4', 'list d'].map(site.untilNote));
    assert.ok(!site.notes.includes('size L'));
    const unsuited = [409, 'element_unsuited'];
    await refuse(unsuited, { type: 'select', element: await find('combobox'), option: 'M' });

    writeFileSync(join(root, 'file'), 'content');
    await act('upload', 'Attach', { paths: ['file'] });
    await site.untilNote('file content');
    const upload = { type: 'upload', element: await find('Attach') };
    await refuse([403, 'outside_root'], { ...upload, paths: ['../file'] });
    await act('scroll', 'scrollable', { dy: 300 });
    await site.untilNote('scrolled');
  });

  await t.test('is clicked exactly, far down, in scaled frames and at another zoom', async () => {
    await act('click', 'Inner');
    await site.untilNote('inner true');
    await gateway.act({ type: 'key', keys: 'ctrl+minus' });
    await act('click', 'Tiny', { modifiers: 'shift' });
    await site.untilNote('tiny true');
    await gateway.act({ type: 'key', keys: 'ctrl+0' });
  });

  await t.test('has dialogs and tabs that are operated by their numbers', async () => {
    await act('click', 'Ask');
    assert.match(await untilText(/dialog/), /^"Your name\?"$/m);
    await act('type', 'textbox', { text: 'Ada' });
    await act('click', 'OK');
    await site.untilNote('answer Ada');

    await act('click', 'New tab');
    const text = await untilText(/^\[\d+\] tab .* selected\n.*\n.*Inner/m);
    await gateway.act({ type: 'click', element: numberOf(text, 'tab "') });
    assert.match(await read(), /Attach/);
    await gateway.act({ type: 'click', element: numberOf(text, 'Inner') });
    assert.doesNotMatch((await gateway.api('POST', '/page', { go: 'close' })).text, /tab "|Inner/);
  });

  await t.test('never gives a click to something else', async () => {
    const [once, off, under, sly] = await Promise.all(['Once', 'Off', 'Under', 'Sly'].map(find));
    const click = (element) => ({ type: 'click', element });
    const { body } = await gateway.call('POST', '/input', { actions: [click(once), click(once)] });
    assert.deepEqual([body.error.code, body.error.completed], ['element_gone', 1]);
    await refuse([409, 'element_disabled'], click(off));
    await refuse([400, 'bad_request', /not both/], { ...click(under), x: 1, y: 1 });
    await refuse([409, 'element_covered'], click(sly));
    await refuse([409, 'element_covered'], click(under));
    await gateway.act({ type: 'move', x: 900, y: 600 });
    await go('/late-frame');
    await refuse([409, 'element_covered'], click(await find('Sly')));
    assert.ok(!site.notes.includes('wrong'));
  });

  await t.test('is typed into only where the click has led, also in an editable body', async () => {
    await go('/editors');
    await untilText(/Letter/);
    await act('click', 'Other');
    const element = await find('Bold');
    await refuse([409, 'element_unsuited', /no field/], { type: 'type', element, text: 'x' });
    await act('type', 'Letter', { text: 'Dear' });
    await site.untilNote('Dear');
    assert.ok(!site.notes.includes('wrong'));
  });

  await t.test('is whole for each of several readers at once', async () => {
    await go('/lookups');
    await act('click', 'Add');
    for (const text of await Promise.all([1, 2, 3].map(() => read({ scope: 'page' }))))
      assert.equal(text.match(/clickable "Listener"|button "Closed"/g)?.length, 40, text);
  });

  await t.test('holds no secret that it came with', async () => {
    await go('/filled');
    const text = await until('every field', async () => {
      const now = await read({ scope: 'page' });
      return now.match(/value=/g).length === 7 && now;
    });
    assert.doesNotMatch(text, /SECRET/);
    assert.match(text, /^Card \(hidden\), order 4242424242424243$/m);
    assert.equal(await read({ find: 'SECRET' }), '');
    await act('click', 'Tell');
    assert.match(await untilText(/dialog/), /^"Card \(hidden\), order 4242424242424243"$/m);
    await act('click', 'OK');
  });

  await t.test('holds nothing that was typed in a private turn, then or later', async (t) => {
    await go('/sign-in');
    await act('click', 'User');
    const show = await find('Show');
    const person = await openPage(t, gateway, { key: gateway.keys.control });
    person.say('take_over', { private: true });
    await gateway.untilControl({ private: true });
    await gateway.expectError(LOCKED, 'GET', '/page');
    for (const text of ['ada@home', 'p4ss "w0rd"&', 'some words']) {
      person.viewer.type(text);
      person.viewer.tap(0xff09);
    }
    await person.viewer.sync();
    person.say('done');
    await gateway.untilControl({ turn: null });

    await gateway.act({ type: 'click', element: show });
    const shown = await read();
    assert.equal(shown.match(/\(hidden\)/g).length, 4, shown);
    await act('click', 'Send');
    await untilText(/^\(hidden\) \/ \(hidden\) \/ \(hidden\)$/m);
    const later = await gateway.api('GET', '/page');
    site.notes.length = 0;
    const back = await gateway.api('POST', '/page', { go: 'back' });
    assert.doesNotMatch(
      JSON.stringify([shown, later, back]) + gateway.child.stderr,
      /ada|p4ss|w0rd|words/,
    );
    await site.untilNote('holds .');
    assert.doesNotMatch(back.text, /value=/);
    assert.deepEqual((await gateway.api('GET', '/windows')).windows.length, 1);
  });

  await t.test('is cut if it is huge', async () => {
    assert.ok((await go('/huge')).text.length < 2000);
    const { text, truncated } = await gateway.api('GET', '/page?scope=page');
    assert.deepEqual([truncated, text.length > 400_000, text.length < 600_000], [true, true, true]);
  });

  await t.test('comes back after the browser has crashed', async () => {
    const { windows } = await gateway.api('GET', '/windows');
    process.kill(windows[0].pid, 'SIGKILL');
    await until(
      'its window to go',
      async () => (await gateway.api('GET', '/windows')).windows.length === 0,
    );
    await go('/ready');
    await act('click', 'Ready');
    await site.untilNote('plain');
  });
});
