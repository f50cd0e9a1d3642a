// Titles and clipboard text in the encodings that X programs used before UTF-8.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startSandbox } from './lib/gateway.mjs';
import { Child, output, temporaryFolder, until } from './lib/process.mjs';

const SCRIPTS = 'Grüße Łódź Ελληνικά Привет 日本語のかな 简体 한국어 עברית € 😀';

const latin1 = (text) => Buffer.from(text, 'latin1');

/** An extended segment of `length` bytes in Big5, which has two for each character. */
function big5Segment(length) {
  const body = Buffer.concat([latin1('big5-0\x02'), Buffer.alloc(length, '\xa4\x40', 'latin1')]);
  const size = Buffer.of(0x80 | (body.length >> 7), 0x80 | (body.length & 0x7f));
  return Buffer.concat([latin1('\x1b%/2'), size, body]);
}

test("an old program's title is read in any script", async (t) => {
  const { x, gateway } = await startSandbox(t);
  const environment = { DISPLAY: x.display, LC_ALL: 'C.UTF-8' };
  for (const [name, title, type] of [
    ['western', 'Grüße ½', 'STRING'],
    ['scripts', SCRIPTS, 'COMPOUND_TEXT'],
  ]) {
    new Child(t, 'xterm', ['-class', name, '-T', title, '-e', 'cat'], environment);
    const [window] = (await gateway.api('GET', `/windows?class=${name}&wait=20`)).windows;
    await x.tool('xprop', '-id', window.id, '-remove', '_NET_WM_NAME');
    assert.match(await x.tool('xprop', '-id', window.id, 'WM_NAME'), RegExp(`\\(${type}\\)`));
    assert.equal((await gateway.api('GET', `/windows?class=${name}`)).windows[0].title, title);
  }

  const { windows } = await gateway.api('GET', `/windows?title=${encodeURIComponent('привет')}`);
  assert.equal(windows.length, 1);

  // Only the first kilobyte is read, which here ends inside a character.
  const change = ['-f', 'WM_NAME', '8t', '-set', 'WM_NAME', `a${'日'.repeat(600)}`];
  await output(t, 'xprop', ['-id', windows[0].id, ...change], environment);
  const [cut] = (await gateway.api('GET', '/windows?class=scripts')).windows;
  assert.equal(cut.title, `a${'日'.repeat(509)}`);
});

test("an old program's clipboard text is read in any script", async (t) => {
  const { x, painter, gateway } = await startSandbox(t);
  const read = async () => (await gateway.api('GET', '/clipboard')).text;

  for (const [text, targets] of [
    [`${SCRIPTS}\n\tsecond line`, ['COMPOUND_TEXT']],
    [SCRIPTS, ['STRING', 'COMPOUND_TEXT']],
    ['Grüße ½', ['STRING']],
    ['Grüße ½ '.repeat(1000), ['STRING', 'COMPOUND_TEXT']],
  ]) {
    const owner = x.start('build/tests/old_owner', text, ...targets);
    await owner.untilOutput(/owned/);
    assert.equal(await read(), text);
  }

  // xclip answers with its one type, whatever it is asked for.
  const file = join(temporaryFolder(t), 'text');
  for (const [type, bytes, expected] of [
    ['STRING', latin1('Grüße'), 'Grüße'],
    ['COMPOUND_TEXT', big5Segment(4), '一一'],
    ['COMPOUND_TEXT', latin1('a\x1b%G\xed\xa0\x80\x1b%@'), 'a\ufffd\ufffd\ufffd'],
    ['COMPOUND_TEXT', latin1('an unknown set: \x1b$(Z!!'), ''],
    ['COMPOUND_TEXT', Buffer.concat([big5Segment(1), big5Segment(2100)]), ''],
  ]) {
    writeFileSync(file, bytes);
    const before = await painter.ask('owner');
    x.start('xclip', '-selection', 'clipboard', '-t', type, '-quiet', file);
    await until('xclip to own it', async () => ![before, '0'].includes(await painter.ask('owner')));
    assert.equal(await read(), expected);
  }
});
