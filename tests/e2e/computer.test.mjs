// POST /computer: every action of each vendor, against a page in a real Chromium.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { startSandboxChromium } from './lib/browser.mjs';
import { findColour, startDesk } from './lib/desks.mjs';
import { readPng } from './lib/painter.mjs';
import { until } from './lib/process.mjs';
import { startSite } from './lib/view.mjs';

const [SCREEN, SIZE] = [
  [1280, 900],
  [640, 450],
];
const RED = 0xd01020;

/** It notes what happens to it in `log`. Its parts are 100 px high, one under the other. */
const PAGE = `<!doctype html><title>Target</title>
  <style>body { margin: 0; width: 4000px; height: 4000px } [id] { display: block; position: fixed; left: 0; width: 600px; height: 100px; box-sizing: border-box }</style>
  <div id="pad" style="top: 0; background: #d01020"></div><textarea id="text" style="top: 100px"></textarea>
  <div id="source" style="top: 200px" draggable="true">Drag</div><div id="bin" style="top: 300px">Drop</div>
  <script>
    log = [];
    const held = (event) => ['ctrl', 'shift', 'alt'].filter((name) => event[name + 'Key']).map((name) => name + '+').join('');
    pad.onmousedown = (event) => log.push(held(event) + 'down' + event.button + 'x' + event.detail);
    pad.onmouseup = (event) => (event.preventDefault(), event.detail === 1 && log.push('up'));
    pad.oncontextmenu = bin.ondragover = (event) => event.preventDefault();
    source.ondragstart = (event) => event.dataTransfer.setData('text/plain', 'it');
    bin.ondrop = (event) => (event.preventDefault(), log.push('drop'));
    onmousemove = (event) => (window.at = event.target.id);
  </script>`;

const typesOf = (file) => readFileSync(`node_modules/${file}.d.ts`, 'utf8');
const quoted = (text) => [...text.matchAll(/'(\w+)'/g)].map(([, word]) => word);

/** The actions that each vendor has. Gemini's are in Google's reference agent, and in no package. */
const VENDORS_NAMES = {
  anthropic: quoted(
    /type BetaComputerMemberName = .*/.exec(
      typesOf('@anthropic-ai/sdk/resources/beta/messages/messages'),
    )[0],
  ),
  openai: quoted(
    /namespace ComputerAction \{.*?\n\}/s
      .exec(typesOf('openai/resources/responses/responses'))[0]
      .match(/^ +type: .*/gm)
      .join(),
  ),
  gemini:
    `open_web_browser click_at hover_at type_text_at scroll_document scroll_at wait_5_seconds go_back
    go_forward search navigate key_combination drag_and_drop click double_click triple_click middle_click
    right_click mouse_down mouse_up move type wait press_key key_down key_up hotkey take_screenshot scroll`.split(
      /\s+/,
    ),
};

const CLICKS = { 1: 'down0x1 up', 2: 'down0x1 up down0x2', 3: 'down0x1 up down0x2 down0x3' };

test("a model's actions", async (t) => {
  const { environment, gateway, untilWindow } = await startDesk(t, 'fluxbox');
  const site = await startSite(t, { '/': PAGE, '/next': '<title>Next</title>' });
  // No name but localhost resolves, so that `search` reaches nobody.
  const flags = [
    '--window-size=900,800',
    '--disable-smooth-scrolling',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost',
  ];
  const page = await (
    await startSandboxChromium(t, environment, ...flags)
  ).newPage({ viewport: null });
  await page.goto(site);
  await untilWindow({ title: 'Target' });
  const [left, top] = await until('the page', async () =>
    findColour(await gateway.screenshot(), RED),
  );
  const PARTS = ['pad', 'text', 'source', 'bin'];
  let sideways = 0;
  /** A point of the part, in a picture of that size. No two in a row are close enough for a double click. */
  const pointIn = (part, size) =>
    [
      left + 20 + (part === 'source' ? 0 : (sideways = (sideways + 40) % 400)),
      top + 10 + 100 * PARTS.indexOf(part),
    ].map((value, axis) => Math.round((value * size[axis]) / SCREEN[axis]));
  const at = (part) => pointIn(part, SIZE);
  const xy = ([x, y]) => ({ x, y });

  /** What the page is like. A case names the parts of this that it expects. */
  const look = () =>
    page.evaluate(() => ({
      log: window.log?.join(' '),
      at: window.at,
      text: window.text?.value,
      scroll: [scrollX, scrollY].join(),
      title: document.title,
    }));

  async function tryAll(t, dialect, nameOf, cases) {
    const tried = new Set();
    for (const [actions, expected, checkAnswer] of cases) {
      const list = [actions].flat();
      await t.test(JSON.stringify(list).slice(0, 150), async () => {
        // Chromium would carry a scroll on from where the one before was heading.
        if (page.url() !== `${site}/` || expected.scroll) {
          await page.goto(site);
          await gateway.screenshot({ settle_ms: 200 });
        }
        await page.evaluate(() => (scrollTo(0, 0), (window.log = []), (window.text.value = '')));
        let answer;
        const started = Date.now();
        for (const action of list)
          answer = await gateway.api('POST', '/computer', { dialect, action, size: SIZE });
        const picture = readPng(Buffer.from(answer.image, 'base64'));
        await checkAnswer?.({ ...answer, picture, tookMs: Date.now() - started });
        let got;
        await until(
          () => `${JSON.stringify(expected)}, not ${JSON.stringify(got)}`,
          async () => {
            got = await look().catch(() => ({}));
            return Object.entries(expected).every(([name, value]) =>
              value.test ? value.test(got[name]) : got[name] === value,
            );
          },
        );
      });
      for (const action of list) tried.add(nameOf(action));
    }
    assert.deepEqual(
      VENDORS_NAMES[dialect].filter((name) => !tried.has(name)),
      [],
    );
    const { status, body } = await gateway.call('POST', '/computer', {
      dialect,
      action: { action: 'fly', type: 'fly', name: 'fly' },
    });
    assert.equal(status, 400);
    assert.deepEqual(
      body.error.message.split("'fly'; there are ")[1].split(', ').sort(),
      VENDORS_NAMES[dialect].toSorted(),
    );
  }

  const isWhole = ({ picture, changed, settled }) => {
    assert.deepEqual([picture.width, picture.height, changed, settled], [...SIZE, false, true]);
    assert.ok(findColour(picture, RED));
  };
  const takes =
    (leastMs) =>
    ({ tookMs }) =>
      assert.ok(tookMs >= leastMs);

  await t.test('of Anthropic', (t) => {
    const focus = () => ({ action: 'left_click', coordinate: at('text') });
    const spot = at('bin');
    const [x, y] = at('pad');
    return tryAll(t, 'anthropic', (action) => action.action ?? action.input.action ?? action.name, [
      [{ action: 'screenshot' }, {}, isWhole],
      [
        { action: 'zoom', region: [x, y, x + 40, y + 10] },
        {},
        ({ picture }) => {
          assert.deepEqual([picture.width, picture.height], [640, 160]);
          assert.ok(picture.rgb.equals(Buffer.alloc(3 * 640 * 160, Buffer.from('d01020', 'hex'))));
        },
      ],
      [
        [{ action: 'mouse_move', coordinate: spot }, { action: 'cursor_position' }],
        { at: 'bin' },
        ({ text }) => assert.equal(text, `X=${spot[0]},Y=${spot[1]}`),
      ],
      [
        { action: 'left_click', coordinate: at('pad'), text: 'ctrl+shift' },
        { log: 'ctrl+shift+down0x1 up' },
      ],
      [
        [{ action: 'mouse_move', coordinate: at('pad') }, { action: 'right_click' }],
        { log: 'down2x1 up' },
      ],
      [{ action: 'middle_click', coordinate: at('pad') }, { log: 'down1x1 up' }],
      [{ action: 'double_click', coordinate: at('pad') }, { log: CLICKS[2] }],
      [
        { type: 'tool_use', name: 'triple_click', input: { coordinate: at('pad'), text: null } },
        { log: CLICKS[3] },
      ],
      [
        { action: 'left_click_drag', start_coordinate: at('source'), coordinate: at('bin') },
        { log: 'drop' },
      ],
      [
        [
          { action: 'mouse_move', coordinate: at('source') },
          { action: 'left_click_drag', coordinate: at('bin') },
        ],
        { log: 'drop' },
      ],
      [
        [
          { action: 'mouse_move', coordinate: at('source') },
          { action: 'left_mouse_down' },
          { action: 'mouse_move', coordinate: at('bin') },
          { action: 'left_mouse_up' },
        ],
        { log: 'drop' },
      ],
      [
        { action: 'scroll', coordinate: at('pad'), scroll_direction: 'down', scroll_amount: 3 },
        { scroll: '0,360' },
      ],
      [
        { action: 'scroll', scroll_direction: 'down', scroll_amount: 1, text: 'shift' },
        { scroll: '120,0' },
      ],
      [
        [
          focus(),
          { type: 'tool_use', name: 'computer', input: { action: 'type', text: 'Größe 密' } },
        ],
        { text: 'Größe 密' },
        ({ changed }) => assert.ok(changed),
      ],
      [
        [
          focus(),
          { action: 'key', text: 'a b shift+c' },
          { name: 'key', input: { text: 'x', repeat: 3 } },
        ],
        { text: 'abCxxx' },
      ],
      [[focus(), { action: 'hold_key', text: 'k', duration: 1 }], { text: /^kk+$/ }],
      [{ action: 'wait', duration: 0.5 }, {}, takes(500)],
    ]);
  });

  await t.test('of OpenAI', (t) => {
    const click = (part, button = 'left', more = {}) => ({
      type: 'click',
      button,
      ...xy(at(part)),
      ...more,
    });
    return tryAll(t, 'openai', ({ type }) => type, [
      [{ type: 'screenshot' }, {}, isWhole],
      [{ type: 'move', ...xy(at('bin')), keys: null }, { at: 'bin' }],
      [click('pad', 'left', { keys: ['SHIFT'] }), { log: 'shift+down0x1 up' }],
      [
        [
          click('pad', 'right'),
          click('pad', 'wheel'),
          click('pad', 'back'),
          click('pad', 'forward'),
        ],
        { log: 'down2x1 up down1x1 up down3x1 up down4x1 up' },
      ],
      [{ type: 'double_click', ...xy(at('pad')), keys: [] }, { log: CLICKS[2] }],
      [
        { type: 'drag', path: ['source', 'pad', 'bin'].map((part) => xy(at(part))) },
        { log: 'drop' },
      ],
      [{ type: 'scroll', ...xy(at('pad')), scroll_x: 0, scroll_y: 240 }, { scroll: '0,480' }],
      [
        {
          type: 'computer_call',
          action: { type: 'scroll', ...xy(at('pad')), scroll_x: 10, scroll_y: 0 },
        },
        { scroll: '120,0' },
      ],
      [
        [
          click('text'),
          { type: 'type', text: 'old' },
          { type: 'keypress', keys: ['CTRL', 'A'] },
          { type: 'keypress', keys: ['N'] },
        ],
        { text: 'n' },
      ],
      [
        {
          type: 'computer_call',
          actions: [
            click('text'),
            { type: 'type', text: 'a' },
            { type: 'keypress', keys: ['ENTER'] },
            { type: 'keypress', keys: ['SPACE'] },
          ],
        },
        { text: 'a\n ' },
      ],
      [{ type: 'wait' }, {}, takes(1000)],
    ]);
  });

  await t.test('of Gemini', (t) => {
    const call = (name, part, more) => ({
      name,
      args: { ...(part && xy(pointIn(part, [1000, 1000]))), ...more },
    });
    const [destination_x, destination_y] = pointIn('bin', [1000, 1000]);
    const next = call('navigate', null, { url: `${site}/next` });
    return tryAll(t, 'gemini', ({ name }) => name, [
      ...['take_screenshot', 'open_web_browser'].map((name) => [{ name }, {}, isWhole]),
      [call('move', 'bin'), { at: 'bin' }],
      [call('hover_at', 'source'), { at: 'source' }],
      ...Object.entries({
        click: CLICKS[1],
        click_at: CLICKS[1],
        double_click: CLICKS[2],
        triple_click: CLICKS[3],
        middle_click: 'down1x1 up',
        right_click: 'down2x1 up',
      }).map(([name, log]) => [call(name, 'pad', { intent: 'Press it' }), { log }]),
      [call('drag_and_drop', 'source', { destination_x, destination_y }), { log: 'drop' }],
      [[call('mouse_down', 'source'), call('mouse_up', 'bin')], { log: 'drop' }],
      [call('scroll', 'pad', { direction: 'down' }), { scroll: '0,720' }],
      [call('scroll_at', 'pad', { direction: 'right', magnitude: 200 }), { scroll: '240,0' }],
      [
        [call('click', 'pad'), call('scroll_document', null, { direction: 'down' })],
        { scroll: /^0,[4-7]\d\d$/ },
      ],
      [call('scroll_document', null, { direction: 'right' }), { scroll: '600,0' }],
      [
        [
          call('type_text_at', 'text', { text: 'old' }),
          call('type_text_at', 'text', { text: 'a' }),
          call('type_text_at', 'text', {
            text: 'b',
            clear_before_typing: false,
            press_enter: true,
          }),
        ],
        { text: 'ab\n' },
      ],
      [
        [
          call('click', 'text'),
          call('type', null, { text: 'old' }),
          call('hotkey', null, { keys: ['Control', 'A'] }),
          call('press_key', null, { key: 'x' }),
          call('key_combination', null, { keys: 'Shift+y' }),
        ],
        { text: 'xY' },
      ],
      [
        [
          call('key_down', null, { key: 'Shift' }),
          call('click', 'pad'),
          call('key_up', null, { key: 'Shift' }),
          call('click', 'pad'),
        ],
        { log: `shift+${CLICKS[1]} ${CLICKS[1]}` },
      ],
      [call('wait', null, { seconds: 1 }), {}, takes(1000)],
      [call('wait_5_seconds'), {}, takes(5000)],
      [next, { title: 'Next' }],
      [[next, call('go_back')], { title: 'Target' }],
      [[next, call('go_back'), call('go_forward')], { title: 'Next' }],
      [call('search'), { title: 'www.google.com' }],
    ]);
  });

  await t.test('that make no sense name the cause, and do nothing', async () => {
    for (const [body, message] of [
      [{ dialect: 'mistral', action: {} }, /must be anthropic, openai or gemini/],
      [{ dialect: 'anthropic', action: 'click' }, /names no action; there are screenshot/],
      [{ dialect: 'anthropic', action: { action: 'type' } }, /needs 'text', as a string/],
      [
        { dialect: 'anthropic', action: { action: 'left_click', coordinate: [1] } },
        /must be \[x, y\]/,
      ],
      [
        { dialect: 'anthropic', action: { action: 'zoom', region: [9, 9, 5, 5] } },
        /'region' must be/,
      ],
      [{ dialect: 'anthropic', action: { action: 'wait', duration: 1e300 } }, /'ms'/],
      [
        { dialect: 'openai', action: { type: 'click', x: 640, y: 0 }, size: SIZE },
        /off the picture, which is 640x450/,
      ],
      [{ dialect: 'openai', action: { type: 'drag', path: [{ x: 1 }, 2] } }, /needs two numbers/],
      [{ dialect: 'openai', action: { type: 'keypress', keys: ['WARP'] } }, /no key named 'WARP'/],
      [
        { dialect: 'gemini', action: { name: 'scroll', args: { direction: 'in' } } },
        /up, down, left or right/,
      ],
      [{ dialect: 'gemini', action: { name: 'wait' }, size: [0, 5] }, /'size' must be/],
    ])
      await gateway.expectError([400, 'bad_request', message], 'POST', '/computer', body);
  });
});
