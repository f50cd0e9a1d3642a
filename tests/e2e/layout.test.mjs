// The check that `make lint` keeps the layout of gateway/ with, on copies that break each rule.
import assert from 'node:assert/strict';
import { appendFileSync, cpSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { run, temporaryFolder } from './lib/process.mjs';

const including = (header) => `#include "${header}"\n`;
const heap = Object.fromEntries(Array.from({ length: 24 }, (_, i) => [`util/more${i}.h`, '']));

const FAULTS = {
  'a circle in one folder': [{ 'util/base.c': including('util/loop.h') }, /circle:[^]*util\/loop/],
  'an include of a higher row': [{ 'rfb/parser.c': including('display/input.h') }, /not in a row/],
  'an include of the same row': [{ 'agent/script.c': including('stream/meter.h') }, /not in a row/],
  'x11/ outside app/': [{ 'api/api.c': including('x11/core/atoms.h') }, /only app\/ may/],
  'a folder with no row': [{ 'extra/part.c': including('util/base.h') }, /has no row/],
  'too many modules': [heap, /util\/ has \d+ modules/],
  'a look at the turn': [{ 'api/api.c': 'situation->control.driver' }, /looks at the turn/],
};

async function check(t, additions) {
  const copy = temporaryFolder(t);
  cpSync('gateway', copy, { recursive: true });
  for (const [file, text] of Object.entries(additions)) {
    mkdirSync(dirname(join(copy, file)), { recursive: true });
    appendFileSync(join(copy, file), text);
  }
  return run(t, 'scripts/check-layout.sh', [copy]);
}

test('the layout as it is passes', async (t) => {
  const { status, stderr } = await check(t, {});
  assert.deepEqual([status, stderr], [0, '']);
});

for (const [name, [additions, message]] of Object.entries(FAULTS)) {
  test(`${name} fails`, async (t) => {
    const { status, stderr } = await check(t, additions);
    assert.equal(status, 1);
    assert.match(stderr, message);
  });
}
