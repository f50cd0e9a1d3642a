import { readFileSync } from 'node:fs';

/** The first block of code in that language on a page of the docs, or the first after a heading. */
export function example(page, language, heading = '') {
  const text = readFileSync(`docs/${page}`, 'utf8');
  return new RegExp(`\`\`\`${language}\n(.+?)\`\`\``, 's').exec(
    text.slice(text.indexOf(`# ${heading}`)),
  )[1];
}

/** The text of a page of the docs from that heading to the next one. */
export function section(page, heading) {
  return readFileSync(`docs/${page}`, 'utf8').split(`# ${heading}\n`)[1].split(/^#+ /m)[0];
}
