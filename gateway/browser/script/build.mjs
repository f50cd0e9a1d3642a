// Bundles main.ts, and writes it as the string of gateway/browser/script.h.
// Usage: node gateway/browser/script/build.mjs OUTPUT.c
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

const output = process.argv[2];
if (!output) throw new Error('usage: node gateway/browser/script/build.mjs OUTPUT.c');

const { outputFiles } = buildSync({
  entryPoints: [fileURLToPath(new URL('main.ts', import.meta.url))],
  bundle: true,
  minify: true,
  target: 'es2022',
  write: false,
});
const bytes = Buffer.concat(outputFiles.map((file) => file.contents));
writeFileSync(
  output,
  `/* Written by gateway/browser/script/build.mjs. */
#include "browser/script.h"

const unsigned char page_script[] = {${bytes.join(',')},0};
`,
);
