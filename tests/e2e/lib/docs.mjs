import { readFileSync } from 'node:fs';

/** The first block of code in that language on a page of the docs. */
export function example(page, language) {
  return new RegExp(`\`\`\`${language}\n(.+?)\`\`\``, 's').exec(
    readFileSync(`docs/${page}`, 'utf8'),
  )[1];
}
