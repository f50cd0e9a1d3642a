// Bundles the pages and the elements, and writes them, plain and gzipped, as the C table of gateway/net/assets.h.
// Usage: node web/build.mjs OUTPUT.c
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';

/** @typedef {{ name: string, bytes: Buffer, immutable: boolean }} Asset */

/** @type {Record<string, string>} */
const CONTENT_TYPES = {
  '.css': 'text/css; charset=utf-8',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.ts': 'text/plain; charset=utf-8',
};

const NOTICE =
  '/*! Porthole, Apache-2.0. Contains noVNC, MPL-2.0 (https://github.com/novnc/noVNC), and pako, MIT. */';

/** @param {string} name */
const source = (name) => fileURLToPath(new URL(name, import.meta.url));

/** @param {Buffer} bytes */
const fingerprint = (bytes) => createHash('sha256').update(bytes).digest('hex').slice(0, 16);

/**
 * @param {string} name
 * @param {import('esbuild').BuildOptions} options
 */
async function bundle(name, options = {}) {
  const { outputFiles = [] } = await build({
    entryPoints: [source(name)],
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2022',
    write: false,
    ...options,
  });
  return Buffer.concat(outputFiles.map((file) => file.contents));
}

/** @returns {Promise<Asset[]>} */
async function collectAssets() {
  const parts = {
    'page.js': await bundle('page/page.ts'),
    'replay-page.js': await bundle('page/replay-page.ts'),
    'page.css': await bundle('page/page.css'),
    'icon.svg': readFileSync(source('page/icon.svg')),
  };
  const fingerprinted = Object.entries(parts).map(([plainName, bytes]) => ({
    plainName,
    name: plainName.replace('.', `-${fingerprint(bytes)}.`),
    bytes,
    immutable: true,
  }));
  /** @param {string} path */
  const page = (path) =>
    Buffer.from(
      fingerprinted.reduce(
        (html, { plainName, name }) => html.replace(`"${plainName}"`, `"${name}"`),
        readFileSync(source(path), 'utf8'),
      ),
    );
  /**
   * @param {string} path
   * @param {string} notice
   */
  const element = (path, notice) =>
    bundle(path, { banner: { js: notice }, loader: { '.css': 'text', '.html': 'text' } });
  const underFixedNames = {
    'index.html': page('page/index.html'),
    'porthole-view.js': await element('element.ts', NOTICE),
    'porthole-view.d.ts': readFileSync(source('porthole-view.d.ts')),
    'replay.html': page('page/replay.html'),
    'porthole-replay.js': await element('replay/element.ts', '/*! Porthole, Apache-2.0. */'),
    'porthole-replay.d.ts': readFileSync(source('porthole-replay.d.ts')),
  };
  return [
    ...fingerprinted,
    ...Object.entries(underFixedNames).map(([name, bytes]) => ({ name, bytes, immutable: false })),
  ];
}

/** @param {Buffer} bytes */
const literal = (bytes) => `(const uint8_t[]){${bytes.join(',')}}, ${bytes.length}`;

/** @param {Asset} asset */
function row({ name, bytes, immutable }) {
  const texts = [`/${name}`, CONTENT_TYPES[extname(name)], `"${fingerprint(bytes)}"`];
  const fields = [...texts.map((text) => JSON.stringify(text)), immutable];
  return `{${fields.join(', ')},\n ${literal(bytes)},\n ${literal(gzipSync(bytes, { level: 9 }))}},`;
}

/** @param {Asset[]} assets */
const table = (assets) => `/* Written by web/build.mjs. */
#include "net/assets.h"

const struct asset assets[] = {
${assets.map(row).join('\n')}
};
const size_t asset_count = ARRAY_LENGTH(assets);
`;

const output = process.argv[2];
if (!output) throw new Error('usage: node web/build.mjs OUTPUT.c');
// Ubuntu 22.04 has Node.js 12, which knows no top-level await and outlives an unhandled rejection.
collectAssets()
  .then((assets) => writeFileSync(output, table(assets)))
  .catch((error) => {
    console.error(error);
    process.exitCode = 1;
  });
