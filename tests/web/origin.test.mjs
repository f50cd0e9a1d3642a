// The warnings that origins deserve, and what is shown while one is unknown for a moment.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { importWeb } from './lib.mjs';

const { judgeOrigins } = await importWeb('state/origin');

const [BANK, OTHER] = ['https://bank.example', 'https://other.example'];
const at = (page, field = page, first = page) => ({ page, field, first });

test('each danger has its warning, in the page and in the field', () => {
  for (const [origins, warnings] of [
    [at(BANK), []],
    [at('https://axn--b.example'), []],
    [at(`${BANK}:8443`, `${BANK}:8443`, BANK), ['changed']],
    [at(BANK, OTHER), ['other_frame']],
    [at('http://localhost'), ['not_https']],
    [at('file://'), ['not_https']],
    [at(BANK, 'http://bank.example'), ['other_frame', 'not_https']],
    [at('https://xn--bnk-6cd.example'), ['punycode']],
    [at(BANK, 'https://www.xn--bnk-6cd.example'), ['other_frame', 'punycode']],
    [at(BANK, null), ['unknown']],
    [at(null, null, BANK), ['unknown']],
  ])
    assert.deepEqual(judgeOrigins(origins), { ...origins, warnings });
});

test('during the grace, what was shown stays, with its warnings', () => {
  const held = at(BANK, OTHER);
  for (const told of [at(null, null, BANK), at(BANK, null)])
    assert.deepEqual(judgeOrigins(told, held), { ...held, warnings: ['other_frame'] });
});

test("the grace neither delays a new page nor gives it the old page's field", () => {
  const told = at(OTHER, null, BANK);
  assert.deepEqual(judgeOrigins(told, at(BANK)), { ...told, warnings: ['changed'] });
});
