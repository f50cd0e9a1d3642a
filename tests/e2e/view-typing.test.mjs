// From a person's keyboard and clipboard, through our page, into a real Chromium in the sandbox.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { PNG } from 'pngjs';
import { findColour } from './lib/desks.mjs';
import { imageOf } from './lib/images.mjs';
import { crop } from './lib/painter.mjs';
import { temporaryFolder, until } from './lib/process.mjs';
import { startBrowserSandbox } from './lib/sign-in.mjs';
import { MAC, openView } from './lib/view.mjs';
import { openNoVnc } from './lib/viewers.mjs';

const [ALT, CTRL, CMD] = [1, 2, 4];
const GREEN = 0x00c853;

test('keyboard and clipboard', async (t) => {
  const { x, gateway, inner, links, browser } = await startBrowserSandbox(
    t,
    '<textarea style="position: fixed; inset: 0"></textarea>',
  );
  const field = inner.locator('textarea');
  const expectText = (text) =>
    until(
      async () => `'${text}', not '${await field.inputValue()}'`,
      async () => (await field.inputValue()) === text,
    );

  async function drive(t, options) {
    await gateway.api('POST', '/control/release');
    await field.fill('');
    const view = await openView(t, browser, links.control.url, options);
    const devTools = await view.page.context().newCDPSession(view.page);
    const other = await view.page.context().newPage();
    await other.setContent('<textarea></textarea>');
    await view.click(300, 300);
    await view.says('You are driving');
    await inner.waitForFunction(() => document.hasFocus());
    return {
      view,
      devTools,
      keyboard: view.page.keyboard,
      /** A key as another layout or system reports it. */
      async pressRaw(key, code, modifiers, more) {
        for (const type of ['rawKeyDown', 'keyUp'])
          await devTools.send('Input.dispatchKeyEvent', { type, key, code, modifiers, ...more });
      },
      async copyLocally(text) {
        await other.locator('textarea').fill(text);
        for (const keys of ['Control+a', 'Control+x']) await other.keyboard.press(keys);
      },
      async pasteLocally() {
        await other.locator('textarea').fill('');
        await other.keyboard.press('Control+v');
        return other.locator('textarea').inputValue();
      },
    };
  }

  await t.test('keys, shortcuts on any layout, IME text and emoji arrive exact', async (t) => {
    const { keyboard, devTools, pressRaw } = await drive(t);
    await keyboard.type('gone');
    await pressRaw('ф', 'KeyA', CTRL);
    await keyboard.type('Ab <#\n');
    await pressRaw('ß', 'Minus', 0);
    for (const text of ['m', 'mi', "mi'ma"]) {
      await devTools.send('Input.imeSetComposition', {
        text,
        selectionStart: text.length,
        selectionEnd: text.length,
      });
    }
    await keyboard.insertText('密码');
    await keyboard.insertText('😀👩‍🚀');
    for (const keys of ['x', 'y', 'ArrowLeft', 'Backspace']) await keyboard.press(keys);
    await expectText('Ab <#\nß密码😀👩‍🚀y');
  });

  await t.test('Ctrl+V pastes the local clipboard, with no permission', async (t) => {
    const { keyboard, copyLocally } = await drive(t);
    let expected = '';
    for (const text of ['user1', 'pä€密😀x\ntwo', 'otp3']) {
      await copyLocally(text);
      await keyboard.press('Control+v');
      await keyboard.press('!');
      await expectText((expected += `${text}!`));
    }
  });

  await t.test(
    "the driver's copy reaches the local clipboard; the agent's waits for a button",
    async (t) => {
      const { view, keyboard, pasteLocally } = await drive(t, {
        permissions: ['clipboard-read', 'clipboard-write'],
      });
      await keyboard.insertText('côpied');
      for (const keys of ['Control+a', 'Control+c']) await keyboard.press(keys);
      await until('the copy', async () => (await pasteLocally()) === 'côpied');

      await view.button('Hand back').click();
      await view.says('The agent is driving');
      await gateway.act(
        { type: 'type', text: 'planted' },
        { type: 'key', keys: 'ctrl+a' },
        { type: 'key', keys: 'ctrl+c' },
      );
      await view.button('Copy from the sandbox').waitFor();
      assert.equal(await pasteLocally(), 'côpied');
      await view.button('Copy from the sandbox').click();
      assert.equal(await pasteLocally(), 'planted');
    },
  );

  await t.test(
    'where the browser refuses, there is a button, and Ctrl+V pastes the newer text',
    async (t) => {
      const prepare = (page) => page.addInitScript(() => delete Navigator.prototype.clipboard); // as without https
      const { view, keyboard, copyLocally, pasteLocally } = await drive(t, { prepare });
      await copyLocally('old');
      await keyboard.type('new');
      for (const keys of ['Control+a', 'Control+c', 'End']) await keyboard.press(keys);
      await view.button('Copy from the sandbox').waitFor();
      await keyboard.press('Control+v');
      await expectText('newnew');
      await view.button('Copy from the sandbox').click();
      assert.equal(await pasteLocally(), 'new');
    },
  );

  await t.test(
    'pastes in one breath each keep their text, and a toolbar button keeps the keyboard',
    async (t) => {
      const { view, keyboard } = await drive(t);
      const long = 'é'.repeat(40_000);
      await view.element.evaluate(
        (element, texts) => texts.forEach((text) => element.paste(text)),
        ['user', 'pass', long],
      );
      await view.button('Actual size').click();
      await keyboard.type(' x');
      await expectText(`userpass${long} x`);
    },
  );

  await t.test('images go both ways, and each is pasted in its place among the keys', async (t) => {
    const { view, keyboard, copyLocally } = await drive(t, {
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    // The form writes what it is pasted, and the image is noise, so that it takes several pieces.
    await inner.evaluate(() => {
      document.onpaste = ({ target, clipboardData: { files, types } }) => {
        window.pasted = files[0];
        if (files[0]) target.value += types.includes('text/html') ? '[rich]' : '[image]';
      };
    });
    t.after(() => inner.evaluate(() => (document.onpaste = null)));
    const noise = new PNG({ width: 500, height: 400 });
    noise.data = randomBytes(noise.data.length).map((byte, i) => (i % 4 === 3 ? 255 : byte));
    const dataUrl = `data:image/png;base64,${PNG.sync.write(noise).toString('base64')}`;
    const expectNoise = (base64) =>
      assert.ok(PNG.sync.read(Buffer.from(base64, 'base64')).data.equals(noise.data));
    const copyNoise = (text) =>
      view.page.evaluate(
        ([base64, text]) => {
          const png = new Blob([Uint8Array.fromBase64(base64)], { type: 'image/png' });
          const item = { 'image/png': png, ...(text && { 'text/plain': text }) };
          return navigator.clipboard.write([new ClipboardItem(item)]);
        },
        [dataUrl.split(',')[1], text],
      );

    await copyNoise('cell');
    await keyboard.press('Control+v');
    await copyNoise();
    for (const keys of ['a', 'Control+v', 'b']) await keyboard.press(keys);
    await expectText('cella[image]b');
    expectNoise(await inner.evaluate(async () => (await window.pasted.bytes()).toBase64()));

    await copyLocally('older');
    await inner.evaluate(async (src) => {
      const image = Object.assign(new Image(), { src, style: 'position: fixed; top: 100px' });
      await document.body.appendChild(image).decode();
    }, dataUrl);
    await view.click(200, 300, { button: 'right' });
    await until('the menu', async () => {
      const { rgb } = crop(await view.picture(), [204, 304, 8, 8]);
      return rgb.every((value, i) => value === rgb[i % 3]);
    });
    await keyboard.press('y'); // Copy image
    await view.says('The image is on your clipboard');
    expectNoise(
      await view.page.evaluate(async () => {
        const [item] = await navigator.clipboard.read();
        return (await (await item.getType('image/png')).bytes()).toBase64();
      }),
    );
    await inner.locator('img').evaluate((image) => image.remove());
    await field.fill('');
    await keyboard.press('Control+v');
    await expectText('[rich]');

    for (const [type, size, words] of [
      ['image/png', 17 << 20, 'too large to paste: the limit is 16 MiB'],
      ['image/jpeg', 100, 'cannot read that image'],
      ['application/pdf', 100, 'neither text nor an image'],
    ]) {
      await view.part('field').evaluate(
        (field, [type, size]) => {
          const clipboardData = new DataTransfer();
          clipboardData.items.add(new File([new Uint8Array(size)], 'file', { type }));
          field.dispatchEvent(new ClipboardEvent('paste', { clipboardData }));
        },
        [type, size],
      );
      await view.says(words);
    }
    await keyboard.press('!');
    await expectText('[rich]!');

    await view.part('field').evaluate(async (field) => {
      const canvas = new OffscreenCanvas(8, 8);
      canvas.getContext('2d');
      const type = 'image/jpeg';
      const clipboardData = new DataTransfer();
      clipboardData.items.add(new File([await canvas.convertToBlob({ type })], 'file', { type }));
      field.dispatchEvent(new ClipboardEvent('paste', { clipboardData }));
      await field.getRootNode().host.handBack();
    });
    await expectText('[rich]![image]');
    assert.doesNotMatch(
      await x.tool('xclip', '-o', '-selection', 'clipboard', '-t', 'TARGETS').catch(String),
      /png/,
    );
  });

  await t.test(
    'on a Mac, Cmd acts as Ctrl, and Option makes characters and moves by words',
    async (t) => {
      const { keyboard, pressRaw, copyLocally } = await drive(t, MAC);
      await keyboard.type('gone');
      await keyboard.press('Meta+a');
      await copyLocally('one two');
      await pressRaw('v', 'KeyV', CMD, { commands: ['paste'] });
      await keyboard.press('Alt+ArrowLeft');
      await pressRaw('@', 'KeyL', ALT);
      await expectText('one @two');
    },
  );

  await t.test(
    'a copy that cannot be carried stays in the sandbox, and older text does not replace it',
    async (t) => {
      const { view, keyboard, copyLocally, pasteLocally } = await drive(t);
      const file = join(temporaryFolder(t), 'copied');
      await gateway.api('PATCH', '/stream', { window: null }); // or only that window's copies would count
      await copyLocally('older');
      await keyboard.press('Control+v');
      await expectText('older');
      for (const [type, bytes, words] of [
        ['UTF8_STRING', 'x'.repeat(9 << 20), 'is over 8 MiB'],
        ['image/gif', 'GIF89a\0', 'is not text or a PNG image'],
        ['image/png', imageOf('damaged'), 'is damaged'],
      ]) {
        writeFileSync(file, bytes);
        x.start('xclip', '-quiet', '-selection', 'clipboard', '-t', type, file);
        await view.says(words);
      }
      await view.element.evaluate((element) => (element.blur(), element.focus()));
      for (const keys of ['Control+v', '!']) await keyboard.press(keys);
      await expectText('older!');
      assert.match(await x.tool('xclip', '-o', '-selection', 'clipboard', '-t', 'TARGETS'), /png/);
      assert.equal(await pasteLocally(), 'older');

      // The agent's image waits for the button, as its text does.
      await view.button('Hand back').click();
      await view.says('The agent is driving');
      writeFileSync(file, PNG.sync.write(new PNG({ width: 4, height: 4 })));
      x.start('xclip', '-quiet', '-selection', 'clipboard', '-t', 'image/png', file);
      await view.button('Copy from the sandbox').waitFor();
      assert.equal(await pasteLocally(), 'older');
      await view.button('Copy from the sandbox').click();
      await view.says('Copied.');
      assert.equal(await pasteLocally(), '');
    },
  );
});

test('the agent asks, a person signs in, observers see only the curtain, and the agent resumes', async (t) => {
  const { gateway, inner, links, browser } = await startBrowserSandbox(
    t,
    `<body style="background: #00c853"><form onsubmit="event.preventDefault(); document.title = window.got = user.value + ':' + secret.value; reset(); user.focus()">
     <input id="user" style="width: 95vw; height: 70vh"><input id="secret" type="password"><button></button></form>`,
  );
  const person = await openView(t, browser, links.control.url);
  const observer = await openView(t, browser, links.view.url);
  const stock = await openNoVnc(t, browser, 1.7, gateway.socketUrl(links.view.key));
  const untilFormSeen = (isSeen) =>
    Promise.all(
      [observer, stock].map((each) =>
        until(
          'the curtain to move',
          async () => !!findColour(await each.picture(), GREEN) === isSeen,
        ),
      ),
    );
  await untilFormSeen(true);

  const asking = gateway.command(['control', 'request', 'Please sign in']);
  await person.says('Please sign in');
  await person.button('Take over').click();
  await observer.says('A private turn is under way');
  await untilFormSeen(false);
  await gateway.expectError([423, 'human_in_control'], 'GET', '/screenshot');
  await gateway.expectError([423, 'human_in_control'], 'POST', '/input', {
    actions: [{ type: 'type', text: 'x' }],
  });

  await person.click(300, 250);
  await person.page.keyboard.type('ada\t');
  await person.element.evaluate((view) => view.paste('pä€密😀x'));
  await person.page.keyboard.press('Enter');
  await inner.waitForFunction(() => window.got === 'ada:pä€密😀x');
  await untilFormSeen(false);
  assert.equal(await observer.page.title(), 'Porthole');
  await person.button('Done').click();

  assert.equal((await asking).status, 0);
  await untilFormSeen(true);
  assert.deepEqual(await gateway.api('GET', '/clipboard'), { text: '' });
  await gateway.act({ type: 'type', text: 'agent\tagain\n' });
  await inner.waitForFunction(() => window.got === 'agent:again');
  assert.doesNotMatch(gateway.child.stderr, /pä€/);
});
